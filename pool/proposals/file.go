package proposals

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/records"
)

// maxCellBytes bounds what a compressed file can unpack to.
const maxCellBytes = 64 << 20

// FileOptions say how to read an upload.
type FileOptions struct {
	Sheet    string `query:"sheet" doc:"By default the first sheet with a key column."`
	Encoding string `query:"encoding" doc:"Such as gbk or windows-1252. By default UTF-8."`
}

// Template returns what writes an empty file for a merchant to fill in.
func (s *Service) Template(ctx context.Context, name string, format export.Format) (func(io.Writer) error, error) {
	d, err := s.desk(ctx, name, "")
	if err != nil {
		return nil, err
	}
	columns, text := []string{keyColumn}, []int{0}
	for i, field := range d.Proposals.Fields {
		if columns = append(columns, field.Name); field.Type == tags.String {
			text = append(text, i+1)
		}
	}
	return func(w io.Writer) error {
		return export.WriteTemplate(w, format, columns, text)
	}, nil
}

func readFile(file io.Reader, o FileOptions, fields []snapshot.Field, gen *generation.Generation) (*batch, error) {
	path, err := records.Receive("", "assort-upload-", file)
	if err != nil {
		return nil, err
	}
	defer os.Remove(path)
	rows, key, err := records.OpenByKey(path, records.Options{Sheet: o.Sheet, Encoding: o.Encoding}, keyColumn, gen.Catalogue.Key)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	b, err := readRows(rows, append(fieldNames(fields), key))
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		if field.Required && columnOf(rows.Columns(), field.Name) < 0 {
			return nil, fault.Invalid("the file has no column %q, which is required; begin from the pool's template", field.Name)
		}
	}
	decisions, err := b.decide(fields, rows.Delimiter())
	if err != nil {
		return nil, err
	}
	return b, b.parse(fields, decisions, gen)
}

func columnOf(columns []string, name string) int {
	return slices.IndexFunc(columns, func(column string) bool { return tags.Key(column) == tags.Key(name) })
}

// readRows takes the fields' headings, and last the key's.
func readRows(rows *records.Reader, headings []string) (*batch, error) {
	b, places, columns, size := &batch{}, make([]int, len(headings)), 0, 0
	for read := 1; ; read++ {
		record, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF):
			b.ignored = slices.DeleteFunc(slices.Clone(rows.Columns()), func(column string) bool { return columnOf(headings, column) >= 0 })
			return b, nil
		case err != nil:
			return nil, err
		case read > MaxBatch:
			return nil, tooMany()
		case record.Aside():
			continue
		}
		if now := rows.Columns(); len(now) != columns { // those of JSON grow
			for i, heading := range headings {
				places[i] = columnOf(now, heading)
			}
			columns = len(now)
		}
		picked := make([]string, len(headings))
		for i, at := range places {
			if at >= 0 && at < len(record.Cells) {
				picked[i] = record.Cells[at]
			}
		}
		for _, cell := range record.Cells {
			size += len(cell)
		}
		if size += len(record.Raw); size > maxCellBytes {
			return nil, fault.Invalid("line %d: the file holds too much text; leave out the columns that are no fields, or send it in parts", record.Line)
		}
		last := len(picked) - 1
		b.lines = append(b.lines, &line{candidate: candidate{key: picked[last]}, place: record.Line, cells: picked[:last], problem: record.Problem})
	}
}

// decide finds each column's decimal mark or order of day and month, from all of its cells.
func (b *batch) decide(fields []snapshot.Field, delimiter rune) (decisions []cells.Decision, err error) {
	censuses := make([]*cells.Census, len(fields))
	for i := range fields {
		censuses[i] = &cells.Census{}
		for _, l := range b.lines {
			censuses[i].Add(l.cells[i], cells.Place{Line: l.place})
		}
	}
	for i, field := range fields {
		decision, err := censuses[i].Decide(cells.Hints{Declared: cells.Reading{Type: field.Type}, Delimiter: delimiter, Others: censuses})
		if err != nil {
			return nil, fault.Invalid("column %q: %s", field.Name, advised(err))
		}
		decisions = append(decisions, decision)
	}
	return decisions, nil
}

// advised puts advice that a merchant can follow in the place of that about settings.
func advised(err error) string {
	return cells.Advised(err, "write numbers like 1234.5 and dates like 2026-03-31")
}
