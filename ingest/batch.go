package ingest

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/records"
)

// The limits of a stream. Past one, a request is refused.
const (
	MaxBody    = 64 << 20
	MaxRows    = 1_000_000 // in one request
	MaxColumns = 500
	maxCells   = 20_000_000 // rows times columns, in one request
)

// batch is rows as text, by column.
type batch struct {
	names []string
	cells [][]string // by column, then row; a column may stop short
	rows  []origin

	delimiter rune
}

// origin is where a row came from.
type origin struct {
	id      uint64 // the same whenever this very row is delivered again
	line    int
	raw     string
	arrived time.Time
	problem string // why the row is rejected, if it is
}

// readBatch frames a file. place gives each row, counted from 0, its id and time of arrival.
func readBatch(path string, options records.Options, place func(row int) (uint64, time.Time)) (*batch, error) {
	reader, err := records.Open(path, options)
	if errors.Is(err, records.ErrEmpty) {
		return &batch{}, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }() // it was only read
	b := &batch{delimiter: reader.Delimiter()}
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			b.names = slices.Clone(reader.Columns())
			b.cells = append(b.cells, make([][]string, len(b.names)-len(b.cells))...)
			return b, nil
		}
		if err != nil {
			return nil, err
		}
		for column, cell := range row.Cells {
			if column == len(b.cells) {
				b.cells = append(b.cells, nil)
			}
			b.cells[column] = append(padded(b.cells[column], len(b.rows)), cell)
		}
		id, arrived := place(len(b.rows))
		b.rows = append(b.rows, origin{id: id, line: row.Line, raw: row.Raw, arrived: arrived, problem: row.Problem})
		if len(b.rows) > MaxRows || len(b.rows)*len(b.cells) > maxCells {
			return nil, fault.Invalid("line %d: there are more than %d rows or %d cells; send them in parts", row.Line, MaxRows, maxCells)
		}
	}
}

func padded(cells []string, rows int) []string {
	return append(cells, make([]string, rows-len(cells))...)
}

func (b *batch) find(name string) int {
	key := tags.Key(name)
	return slices.IndexFunc(b.names, func(own string) bool { return tags.Key(own) == key })
}

// column returns a cell for every row, whether or not the batch has the column.
func (b *batch) column(name string) []string {
	at := b.find(name)
	if at < 0 {
		return make([]string, len(b.rows))
	}
	b.cells[at] = padded(b.cells[at], len(b.rows))
	return b.cells[at]
}

// reject keeps the first reason for which a row fails.
func (b *batch) reject(row int, reason string) {
	if b.rows[row].problem == "" {
		b.rows[row].problem = reason
	}
}

// sound returns the rows that have not been rejected.
func (b *batch) sound() (rows []int) {
	for row := range b.rows {
		if b.rows[row].problem == "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// joined returns the rows of several batches as one, which shares nothing that it changes.
func joined(parts []*batch) *batch {
	all := &batch{delimiter: parts[0].delimiter}
	for _, part := range parts {
		for i, name := range part.names {
			at := all.find(name)
			if at < 0 {
				at, all.names, all.cells = len(all.names), append(all.names, name), append(all.cells, nil)
			}
			all.cells[at] = append(padded(all.cells[at], len(all.rows)), part.cells[i]...)
		}
		all.rows = append(all.rows, part.rows...)
	}
	return all
}
