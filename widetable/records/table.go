package records

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// table fits the rows of a CSV file or a sheet to its header.
type table struct {
	source func() (Row, error)
	header []string // as written
	names  []string
	kept   []int // the position of each name; nil if they are all of the header
	unused []int // positions with no name and, in the sample, no values
	// Rows may end in empty cells that the header lacks, or the reverse. Only
	// the file's habit is allowed, since one odd row has its cells shifted.
	headerWidth, usualWidth int

	units int  // the line of a row of units; 0 if there is none
	ahead *Row // read to learn that the row before it was not the last
}

func newTable(s sample, at int, key string) (*table, error) {
	if len(s) == 0 {
		return nil, fault.Invalid("%w", ErrEmpty)
	}
	header, body := s[at], s[at+1:]
	if header.Problem != "" {
		return nil, fault.Invalid("line %d: the header cannot be read: %s", header.Line, header.Problem)
	}
	if extent(header.Cells) > MaxColumns {
		return nil, tooManyColumns(header.Line)
	}
	t := &table{header: header.Cells, headerWidth: len(header.Cells), usualWidth: body.usualWidth()}
	if t.usualWidth < extent(header.Cells) {
		t.usualWidth = t.headerWidth
	}
	positions := map[string]int{}
	for i, cell := range header.Cells {
		name := cleanName(cell)
		if name == "" {
			if !slices.ContainsFunc(body, func(r Row) bool { return len(r.Cells) == t.headerWidth && !isBlank(r.Cells[i]) }) {
				t.unused = append(t.unused, i)
				continue
			}
			name = fmt.Sprintf("column_%d", i+1)
		}
		if earlier, ok := positions[tags.Key(name)]; ok {
			return nil, fault.Invalid("line %d: columns %d and %d are both named %q (letter case does not count); rename one",
				header.Line, earlier+1, i+1, name)
		}
		positions[tags.Key(name)] = i
		t.names, t.kept = append(t.names, name), append(t.kept, i)
	}
	if _, ok := positions[tags.Key(key)]; key != "" && !ok {
		return nil, fmt.Errorf("line %d: %w", header.Line, missingKey(key, t.names))
	}
	t.units = unitsLine(body, positions[tags.Key(key)])
	for i := t.headerWidth; i < t.usualWidth; i++ {
		t.unused = append(t.unused, i)
	}
	if len(t.unused) == 0 {
		t.kept = nil
	}
	return t, nil
}

func (t *table) columns() []string { return t.names }

func (t *table) next() (Row, error) {
	row, err := t.nextFilled()
	if err != nil || row.Problem != "" {
		return row, err
	}
	if row.Line == t.units {
		return row.malformed(unitsRow), nil
	}
	if problem := t.check(row.Cells); problem != "" {
		return row.malformed(problem), nil
	}
	if t.kept != nil {
		for to, from := range t.kept {
			row.Cells[to] = row.Cells[from]
		}
		row.Cells = row.Cells[:len(t.kept)]
	}
	if !isTotals(row.Cells) {
		return row, nil
	}
	row.Cells = slices.Clone(row.Cells)
	ahead, err := t.nextFilled()
	if errors.Is(err, io.EOF) {
		return row.malformed(totalsRow), nil
	}
	t.ahead = &ahead
	if isFootnote := filled(ahead.Cells) == 1 && len(t.names) > 2; isFootnote {
		return row.malformed(totalsRow), err
	}
	return row, err
}

func (t *table) nextFilled() (Row, error) {
	if row := t.ahead; row != nil {
		t.ahead = nil
		return *row, nil
	}
	for {
		row, err := t.source()
		if err != nil || row.Problem != "" || extent(row.Cells) > 0 {
			return row, err
		}
	}
}

func (t *table) check(cells []string) (problem string) {
	miscounted := len(cells) != t.headerWidth && len(cells) != t.usualWidth ||
		t.kept != nil && len(cells) <= t.kept[len(t.kept)-1] ||
		len(cells) > t.headerWidth && extent(cells) > t.headerWidth
	if miscounted {
		return fmt.Sprintf("the row has %d cells where the header has %d", len(cells), t.headerWidth)
	}
	for _, i := range t.unused {
		if i < len(cells) && !isBlank(cells[i]) {
			return fmt.Sprintf("cell %d has a value, but its column has no name", i+1)
		}
	}
	if slices.Equal(cells, t.header) {
		return repeatedHeader
	}
	return ""
}
