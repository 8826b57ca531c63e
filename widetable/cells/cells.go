// Package cells decides a column's type from all of its cells, and parses them.
//
// A Census takes the evidence in one pass, its Decision says how the column is
// to be read, and a Parser reads it so. Where the evidence allows two readings
// the census asks instead of guessing. Framing a file into cells is the job of
// package records.
package cells

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/assort-dev/assort/tags"
)

// Reading is how a column is read. It is stored between builds.
type Reading struct {
	Type         tags.Type `json:"type,omitempty"`
	Layout       string    `json:"layout,omitempty"` // of dates and times, such as DD/MM/YYYY HH:mm; "" for ISO
	DecimalComma bool      `json:"decimal_comma,omitempty"`
	Separator    string    `json:"separator,omitempty"` // between the items of a list
}

// Hints is what is known of a column besides its cells.
type Hints struct {
	// Declared comes from the config, and wins. Each field is optional. For
	// numbers, Layout may be 1,234.5 or 1.234,5.
	Declared Reading
	// Published is the last build's reading. Its type is kept, except that int widens to decimal.
	Published Reading
	// Labels says that any text is a fair value, so that no cell is a stray among numbers.
	Labels bool
	// Name is the column's. Without one, numbers are never suspected of being dates.
	Name string
	// Delimiter is the file's, or 0 if it is not CSV.
	Delimiter rune
	// Others are the file's columns, this one allowed among them. They may show
	// which decimal mark the file uses when this column does not. Optional.
	Others []*Census
}

// Decision is what a column turned out to be.
type Decision struct {
	Reading
	Scale  int  // decimal places needed, at most tags.MaxScale
	Digits int  // the most digits before the point, for int and decimal
	Empty  bool // no value at all: Type is the hinted one, or else string
	// Declared says that the config gave the type, which allows spellings that
	// prove nothing alone: 007 as a number, Unix time, YYYYMMDD, a spreadsheet's count of days.
	Declared bool
	Warning  string
}

// Place is where a cell is.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s line %d", p.File, p.Line))
}

// trim is strings.TrimSpace, cheap enough for the usual cell to be inlined.
func trim(cell string) string {
	if n := len(cell); n > 0 && cell[0]-'!' <= '~'-'!' && cell[n-1]-'!' <= '~'-'!' {
		return cell
	}
	return strings.TrimSpace(cell)
}

// shorten cuts a cell to a length that a message can show.
func shorten(cell string) string {
	const shown = 60
	if len(cell) <= shown {
		return cell
	}
	end := shown
	for end > 0 && !utf8.RuneStart(cell[end]) {
		end--
	}
	return cell[:end] + "…"
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return (b|0x20)-'a' <= 'z'-'a' }
