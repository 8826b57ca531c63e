package widetable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/records"
)

// rowSource reads an input's files as rows of text cells. The files may differ
// in their columns, which it matches by name.
type rowSource struct {
	db     *clickhouse.DB
	files  []*sourceFile
	input  Input
	drop   dropList
	shaper shaper

	columns   []textColumn // of all files, so far
	byKey     map[string]int
	delimiter rune

	asides     int    // rows of totals and the like, which the last reading passed over
	firstAside string // where it is, and what
}

type textColumn struct {
	name   string
	folder bool
	native cells.Reading // what a columnar file says of it, if all its files agree
	mixed  bool          // they do not
	heard  bool          // some file has had its say
}

// textRow is a row whose cells are in the order of rowSource.columns. It may
// be shorter than they are.
type textRow struct {
	records.Row
	file *sourceFile
}

// each visits every row of every file. A row is valid only during its visit.
func (s *rowSource) each(ctx context.Context, visit func(*textRow) error) error {
	s.asides = 0
	for _, file := range s.files {
		arranger := &arranger{source: s, row: textRow{file: file}, visit: visit}
		read := s.eachTextRow
		if file.columnar != nil {
			read = s.eachColumnarRow
		}
		if err := read(ctx, file, arranger); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

func (s *rowSource) eachTextRow(ctx context.Context, file *sourceFile, out *arranger) error {
	const rowsBetweenChecks = 4096
	key := s.input.Key
	for _, partition := range file.Partitions {
		if tags.Key(partition.Name) == tags.Key(key) {
			key = ""
		}
	}
	key = s.shaper.original(key)
	reader, err := records.Open(file.path, records.Options{Encoding: s.input.Encoding, Delimiter: s.input.Delimiter, Sheet: s.input.Sheet, Key: key})
	if errors.Is(err, records.ErrEmpty) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }() // it was only read
	if s.delimiter == 0 {
		s.delimiter = reader.Delimiter()
	}
	for count := 0; ; count++ {
		row, err := reader.Next()
		for _, name := range reader.Columns()[len(out.places):] {
			s.hear(out.addColumn(name), cells.Reading{})
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case count%rowsBetweenChecks == 0 && ctx.Err() != nil:
			return context.Cause(ctx)
		case row.Aside():
			if s.asides++; s.asides == 1 {
				s.firstAside = fmt.Sprintf("%s line %d, as %s", file.Name, row.Line, row.Problem)
			}
			continue
		}
		if err := out.add(row); err != nil {
			return err
		}
	}
}

// place returns the position of a column among all files', or -1 if it is dropped.
func (s *rowSource) place(column textColumn) int {
	if s.drop.skips(column.name) {
		return -1
	}
	key := tags.Key(column.name)
	i, known := s.byKey[key]
	if !known {
		if s.byKey == nil {
			s.byKey = map[string]int{}
		}
		i, s.byKey[key], s.columns = len(s.columns), len(s.columns), append(s.columns, column)
	}
	return i
}

// hear notes what a file says of the column at a place. A text file says nothing.
func (s *rowSource) hear(place int, native cells.Reading) {
	if place >= 0 {
		c := &s.columns[place]
		c.mixed = c.mixed || c.heard && c.native != native
		c.native, c.heard = native, true
	}
}

// arranger puts one file's cells, and its folders' values, in the source's order.
type arranger struct {
	source  *rowSource
	places  []int // of the file's columns
	folders []int // of its partitions
	row     textRow
	cells   []string
	visit   func(*textRow) error
	clash   error // two of the file's columns have come to one name
}

func (a *arranger) addColumn(name string) (place int) {
	name = a.source.shaper.renamed(name)
	if place = a.source.place(textColumn{name: name}); len(a.source.shaper.rename) > 0 && place >= 0 && slices.Contains(a.places, place) {
		a.clash = fault.Invalid("rename: the file has a column %q already", name)
	}
	a.places = append(a.places, place)
	return place
}

func (a *arranger) add(row records.Row) error {
	partitions := a.row.file.Partitions
	for _, partition := range partitions[len(a.folders):] {
		a.folders = append(a.folders, a.source.place(textColumn{name: partition.Name, folder: true}))
	}
	if err := cmp.Or(a.clash, a.source.shaper.locate(a.source)); err != nil {
		return err
	}
	a.row.Row = row
	if row.Problem != "" {
		return a.visit(&a.row)
	}
	if len(a.cells) < len(a.source.columns) {
		a.cells = make([]string, len(a.source.columns))
	}
	clear(a.cells)
	for i, place := range a.folders {
		if place >= 0 {
			a.cells[place] = partitions[i].Value
		}
	}
	for i, cell := range row.Cells {
		if place := a.places[i]; place >= 0 {
			a.cells[place] = cell
		}
	}
	a.source.shaper.apply(a.cells)
	a.row.Cells = a.cells
	return a.visit(&a.row)
}
