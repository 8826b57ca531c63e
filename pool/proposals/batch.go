package proposals

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// line is one proposal of a submission.
type line struct {
	candidate
	place    int      // in a file; 0 for JSON
	cells    []string // by field
	problem  string   // why it cannot be checked
	repeated bool     // a later line has its key
}

// batch is a submission, read.
type batch struct {
	lines   []*line
	ignored []string // columns
}

func tooMany() error {
	return fault.Invalid("a submission holds at most %s proposals; send the rest in another", count(MaxBatch))
}

func readEntries(entries []Entry, fields []snapshot.Field, gen *generation.Generation) (*batch, error) {
	if len(entries) > MaxBatch {
		return nil, tooMany()
	}
	names, places, decisions := fieldNames(fields), map[string]int{}, make([]cells.Decision, len(fields))
	for i, field := range fields {
		places[tags.Key(field.Name)], decisions[i] = i, cells.Decision{Reading: cells.Reading{Type: field.Type}, Declared: true}
	}
	b := &batch{lines: make([]*line, len(entries))}
	for i, entry := range entries {
		l := &line{candidate: candidate{key: entry.Key}, cells: make([]string, len(fields))}
		for _, name := range slices.Sorted(maps.Keys(entry.Fields)) {
			at, known := places[tags.Key(name)]
			switch cell, plain := cellOf(entry.Fields[name]); {
			case !known:
				l.problem = fmt.Sprintf("the pool has no field %.80q%s", name, suggest.Hint(name, names))
			case !plain:
				l.problem = fmt.Sprintf("%s: give one value, not a list or an object", names[at])
			case l.cells[at] != "":
				l.problem = fmt.Sprintf("%s is given twice", names[at])
			default:
				l.cells[at] = cell
			}
		}
		b.lines[i] = l
	}
	return b, b.parse(fields, decisions, gen)
}

func fieldNames(fields []snapshot.Field) (names []string) {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return names
}

// cellOf keeps a number's digits as they were sent.
func cellOf(value json.RawMessage) (cell string, plain bool) {
	if len(value) == 0 || value[0] == '"' || value[0] == 'n' {
		return cell, len(value) == 0 || json.Unmarshal(value, &cell) == nil
	}
	return string(value), value[0] != '[' && value[0] != '{'
}

// parse turns each line's cells into values, or gives it its problem.
func (b *batch) parse(fields []snapshot.Field, decisions []cells.Decision, gen *generation.Generation) (err error) {
	parsers := make([]*cells.Parser, len(fields))
	for i, decision := range decisions {
		if parsers[i], err = cells.NewParser(decision, gen.Zone.Location); err != nil {
			return err
		}
	}
	seen := make(map[string]bool, len(b.lines))
	for _, l := range slices.Backward(b.lines) {
		l.key = tags.Clean(l.key)
		l.repeated, seen[l.key] = seen[l.key], true
		switch err := checkText("the key", l.key, maxValue); {
		case l.problem != "":
		case l.key == "":
			l.problem = "the key is empty"
		case err != nil:
			l.problem = err.Error()
		case l.repeated:
			l.problem = "the key comes again further on, and the last counts"
		default:
			l.problem = l.parse(fields, parsers)
		}
	}
	return nil
}

func (l *line) parse(fields []snapshot.Field, parsers []*cells.Parser) (problem string) {
	l.values = make([]tags.Value, len(fields))
	for i, field := range fields {
		err := checkText("the value", l.cells[i], maxValue)
		if err == nil {
			l.values[i], err = parsers[i].Value(l.cells[i])
		}
		if err != nil {
			return fmt.Sprintf("%s: %s", field.Name, advised(err))
		}
		if l.values[i] == nil && field.Required {
			return field.Name + " is required"
		}
	}
	return ""
}

// candidates returns the lines that can be checked.
func (b *batch) candidates(merchant string) (candidates []*candidate) {
	for _, l := range b.lines {
		if l.merchant = merchant; l.problem == "" {
			candidates = append(candidates, &l.candidate)
		}
	}
	return candidates
}
