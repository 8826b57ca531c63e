package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// objects flattens JSON objects into rows. encoding/json vouches for each text
// first, so the walk over it need not check, and can slice instead of decode.
type objects struct {
	source func() (line, error)
	key    string
	first  *Row // read by Open, so that Columns has something to show

	names   []string
	byPath  map[string]int // dotted path as written
	byKey   map[string]int // the same, as names are matched
	parents map[string]bool

	row     int   // counts objects
	setIn   []int // for each column, the last row that gave it a value
	cells   []string
	path    []byte
	scratch []byte
	problem string
}

func openJSON(source func() (line, error), key string) (*objects, error) {
	o := &objects{source: source, key: key, byPath: map[string]int{}, byKey: map[string]int{}, parents: map[string]bool{}}
	first, err := o.next()
	if errors.Is(err, io.EOF) {
		return o, nil
	}
	o.first = &first
	return o, err
}

// jsonLines returns the lines that are not blank.
func jsonLines(in *lines) func() (line, error) {
	started := false
	return func() (line, error) {
		l, err := in.next()
		for err == nil && isBlank(l.text) {
			l, err = in.next()
		}
		if !started && strings.TrimSpace(l.text) == "{" {
			return l, fault.Invalid("line %d: a JSON object is spread over several lines; write one object a line, or one array of objects", l.number)
		}
		started = true
		return l, err
	}
}

func (o *objects) columns() []string { return o.names }

func (o *objects) next() (Row, error) {
	if row := o.first; row != nil {
		o.first = nil
		return *row, nil
	}
	l, err := o.source()
	if err != nil {
		if _, ok := o.byKey[tags.Key(o.key)]; errors.Is(err, io.EOF) && !ok && o.key != "" && len(o.names) > 0 {
			err = missingKey(o.key, o.names)
		}
		return Row{}, err
	}
	row := Row{Line: l.number, Raw: l.text}
	if l.tooLong {
		return row.malformed(rowTooLong), nil
	}
	if o.scratch = append(o.scratch[:0], l.text...); !json.Valid(o.scratch) {
		return row.malformed(fmt.Sprint("not valid JSON: ", json.Unmarshal(o.scratch, new(json.RawMessage)))), nil
	}
	text := skipSpace(l.text)
	if text[0] != '{' {
		return row.malformed("not a JSON object"), nil
	}
	clear(o.cells)
	o.row, o.path, o.problem = o.row+1, o.path[:0], ""
	o.walk(text, 1)
	switch {
	case len(o.names) > MaxColumns:
		return Row{}, tooManyColumns(l.number)
	case o.problem != "":
		return row.malformed(o.problem), nil
	}
	row.Cells = o.cells
	return row, nil
}

// walk stores the fields of the object that text starts with, and returns what follows it.
func (o *objects) walk(text string, depth int) string {
	if depth > MaxDepth {
		o.problem = fmt.Sprintf("objects are nested more than %d deep", MaxDepth)
		return text[valueLength(text):]
	}
	prefix := len(o.path)
	for text = skipSpace(text[1:]); text[0] != '}'; text = skipSeparator(text) {
		n := valueLength(text)
		o.path = append(o.path[:prefix], unquote(text[:n])...)
		if text = skipSeparator(text[n:]); text[0] == '{' {
			if !o.parents[string(o.path)] && len(o.parents) < MaxColumns {
				o.parents[string(o.path)] = true
			}
			o.path = append(o.path, '.')
			text = o.walk(text, depth+1)
			continue
		}
		n = valueLength(text)
		// A null in place of an object leaves its fields empty, and is no column itself.
		if cell := cellOf(text[:n]); cell != "" || !o.parents[string(o.path)] {
			o.store(cell)
		}
		text = text[n:]
	}
	return text[1:]
}

func (o *objects) store(cell string) {
	column, ok := o.byPath[string(o.path)]
	if !ok {
		name := cleanName(string(o.path))
		if name == "" {
			name = "unnamed"
		}
		if column, ok = o.byKey[tags.Key(name)]; !ok {
			if column = len(o.names); column > MaxColumns {
				return
			}
			o.byKey[tags.Key(name)] = column
			o.names, o.cells, o.setIn = append(o.names, name), append(o.cells, ""), append(o.setIn, 0)
		}
		if len(o.byPath) < 2*MaxColumns {
			o.byPath[string(o.path)] = column
		}
	}
	if o.setIn[column] == o.row && o.cells[column] != cell {
		o.problem = fmt.Sprintf("the field %q is given twice (letter case does not count)", o.names[column])
	} else if len(cell) > MaxCellBytes {
		o.problem = cellTooLong
	}
	o.cells[column], o.setIn[column] = cell, o.row
}
