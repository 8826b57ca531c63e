package config

import (
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// Faults is everything that is wrong with one file, in the order of its lines.
type Faults struct {
	File string
	List []Fault
}

// Fault is one thing wrong. Line is 0 where no one line is to blame.
type Fault struct {
	Line    int
	Problem string
}

func (f *Faults) add(line int, format string, args ...any) {
	f.List = append(f.List, Fault{line, fmt.Sprintf(format, args...)})
}

func (f *Faults) Error() string {
	lines := make([]string, len(f.List))
	for i, one := range f.List {
		place := f.File
		if one.Line > 0 {
			place += fmt.Sprintf(", line %d", one.Line)
		}
		lines[i] = place + ": " + one.Problem
	}
	return strings.Join(lines, "\n")
}

// Unwrap marks the faults as the user's to mend.
func (f *Faults) Unwrap() error { return fault.ErrInvalid }
