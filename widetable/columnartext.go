package widetable

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/records"
)

// eachColumnarRow reads a Parquet or ORC file as if it were text.
func (s *rowSource) eachColumnarRow(ctx context.Context, file *sourceFile, out *arranger) error {
	const cellsPerBlock = 500_000
	fields := slices.DeleteFunc(slices.Clone(file.columnar.fields), func(f field) bool { return s.drop.skips(s.shaper.renamed(f.name)) })
	unproven := make([]bool, len(fields))
	for j, f := range fields {
		place := out.addColumn(tags.Clean(f.name))
		if unproven[j] = f.mayBeUntyped(); !unproven[j] {
			s.hear(place, f.reading())
		}
	}
	blockRows := cellsPerBlock/len(file.columnar.fields) + 1
	ctx, from := file.columnar.from(ctx, fields)
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"max_block_size": blockRows, "input_format_parquet_max_block_size": blockRows,
		"max_threads": 1, "input_format_parquet_preserve_order": 1, // a sample is the first rows, and variants follow their parent
	})
	query := fmt.Sprintf("SELECT toUInt64(%s) + 1, %s FROM %s", rowNumberSQL, sqltext.Join(fields, field.cellSQL), from)
	row := records.Row{Cells: make([]string, len(fields))}
	err := s.db.Read(ctx, query, func(block []vector.Vector) error {
		for i, line := range block[0].U64 {
			for j, f := range fields {
				row.Cells[j] = f.finishCell(string(block[j+1].Text(i)))
				if unproven[j] && row.Cells[j] != "" {
					unproven[j] = false
					s.hear(out.places[j], f.reading())
				}
			}
			row.Line, row.Raw = int(line), strings.Join(row.Cells, ",")
			if err := out.add(row); err != nil {
				return err
			}
		}
		return nil
	})
	return unreadable(err)
}

// reading says how the field's cells are to be read.
func (f field) reading() cells.Reading {
	if f.kind.Numeric() {
		return cells.Reading{Type: f.kind, Layout: pointLayout}
	}
	return cells.Reading{Type: f.kind}
}

// cellSQL spells the field as a text file would, but for what finishCell does.
func (f field) cellSQL() string {
	switch f.kind {
	case tags.List:
		return fmt.Sprintf("arrayStringConcat(arrayMap(item -> %s || item, %s))", sqltext.String(records.ListMark), f.rawText())
	case tags.Float:
		return fmt.Sprintf("if(ifNull(isFinite(%s), 0), %s, '')", f.value, f.rawText())
	case tags.Time:
		return "ifNull(toString(toUnixTimestamp64Micro(" + f.value + ")), '')"
	}
	return f.rawText()
}

// finishCell spells dates and times, which come as numbers because ClickHouse's
// calendar has too few years.
func (f field) finishCell(cell string) string {
	if f.kind != tags.Day && f.kind != tags.Time || cell == "" {
		return cell
	}
	units, _ := strconv.ParseInt(cell, 10, 64)
	switch {
	case f.kind == tags.Day:
		return tags.Date(units).String()
	case f.zoneless:
		return time.UnixMicro(units).UTC().Format("2006-01-02 15:04:05.999999")
	}
	return time.UnixMicro(units).UTC().Format(time.RFC3339Nano)
}
