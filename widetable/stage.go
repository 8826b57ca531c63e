package widetable

import (
	"context"
	"fmt"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// blockBytes bounds the rows that are held before they are sent, by the size of their text.
const blockBytes = 4 << 20

// stageText reads rows of text into a staging table, in two passes: the first
// finds each column's type from all its cells, and the second parses them.
func (b *build) stageText(ctx context.Context, t *table, source *rowSource, w wishes) error {
	censuses, rows, err := takeCensus(ctx, source, func(*textRow) error { return nil })
	if err != nil {
		return err
	}
	if more := source.asides - 1; more > 0 {
		b.warn("%s: passed over %s, and %d more such rows", t.name, source.firstAside, more)
	} else if more == 0 {
		b.warn("%s: passed over %s", t.name, source.firstAside)
	}
	block := newBlock()
	for i, found := range source.columns {
		decision, err := w.decide(found, censuses[i], cells.Hints{Delimiter: source.delimiter, Others: censuses})
		if err != nil {
			return fmt.Errorf("column %s: %w", found.name, err)
		}
		c, err := block.addColumn(found.name, decision, b.Zone)
		if err != nil {
			return fmt.Errorf("column %s: %w", found.name, err)
		}
		key := tags.Key(found.name)
		c.folder, c.untyped = found.folder, decision.Empty && !decision.Declared && w.published[key].Type == ""
		if !c.untyped {
			b.remember(t.name, found.name, decision.Reading)
		}
		if decision.Warning != "" {
			b.warn("%s, column %s: %s", t.name, found.name, decision.Warning)
		}
		t.columns = append(t.columns, c)
	}
	if source.delimiter == 0 {
		t.columns = withoutNullObjects(t.columns)
	}
	t.position, t.reason, t.text, t.rowless = "position", "reason", "text", rows == 0
	key := b.routeKey(t, w)
	from, local, err := b.stage(ctx, "rows", sqltext.Join(block.input, func(c proto.InputColumn) string { return c.Name + " " + c.Data.Type().String() }), key)
	if err != nil {
		return err
	}
	t.from, t.share = from, share{local: local, from: from, key: key}
	return b.writeRows(ctx, t.from, source, block, rows)
}

// withoutNullObjects leaves out the columns that are only a null in place of an
// object, met before its fields were.
func withoutNullObjects(columns []*column) []*column {
	parents := map[string]bool{}
	for _, c := range columns {
		for _, parent := range nestedIn(c.Name) {
			parents[parent] = true
		}
	}
	return slices.DeleteFunc(columns, func(c *column) bool { return c.untyped && parents[tags.Key(c.Name)] })
}

// takeCensus gathers the evidence on each column, and shows each row to also.
func takeCensus(ctx context.Context, source *rowSource, also func(*textRow) error) (censuses []*cells.Census, rows int, err error) {
	grow := func() {
		for len(censuses) < len(source.columns) {
			censuses = append(censuses, &cells.Census{})
		}
	}
	err = source.each(ctx, func(row *textRow) error {
		grow()
		rows++
		at := cells.Place{File: row.file.Name, Line: row.Line}
		for i, cell := range row.Cells {
			censuses[i].Add(cell, at)
		}
		return also(row)
	})
	grow()
	return censuses, rows, err
}

// decide settles how a column of text is read.
func (w wishes) decide(found textColumn, census *cells.Census, hints cells.Hints) (cells.Decision, error) {
	key := tags.Key(found.name)
	hints.Declared, hints.Published = w.declared[key], w.published[key]
	hints.Labels = slices.Contains(w.allowed[key], tags.String)
	if w.allowed[key] == nil { // otherwise its part says what it is
		hints.Name = found.name
	}
	if found.native.Type != "" && !found.mixed && hints.Declared.Layout == "" {
		hints.Declared.Type = w.target(key, found.native.Type)
		if hints.Declared.Type.Numeric() {
			hints.Declared.Layout = found.native.Layout
		}
		if hints.Declared.Type == tags.Int && hints.Published.Type == tags.Int {
			hints.Declared.Type = w.declared[key].Type // unless the config insists, it may widen
		}
	}
	decision, err := census.Decide(hints)
	if corrected := w.correction(key, decision.Type); corrected != "" && (err == nil || corrected == tags.String) {
		hints.Declared.Type = corrected
		return census.Decide(hints)
	}
	return decision, err
}

func (b *build) writeRows(ctx context.Context, name string, source *rowSource, block *block, expected int) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"min_insert_block_size_bytes": 128 << 20})
	rows := 0
	err := b.db.Write(ctx, name, block.input, func(send func() error) error {
		size := 0
		return source.each(ctx, func(row *textRow) error {
			rows++
			block.add(row)
			if size += len(row.Raw) + 2*len(block.input); size < blockBytes {
				return nil
			}
			size = 0
			return send()
		})
	})
	if err == nil && (rows != expected || len(source.columns) != len(block.cells)) {
		return fault.Conflict("the files changed while they were read; build again once they are complete, or use a `ready` marker")
	}
	return err
}

// block holds parsed rows, column by column, on their way to a staging table.
type block struct {
	input    proto.Input
	position proto.ColUInt64
	reason   proto.ColStr
	text     proto.ColStr
	names    []string
	cells    []func(cell string) error // each appends a cell, as missing if it cannot be read
}

func newBlock() *block {
	b := &block{}
	b.input = proto.Input{{Name: "position", Data: &b.position}, {Name: "reason", Data: &b.reason}, {Name: "text", Data: &b.text}}
	return b
}

func (b *block) add(row *textRow) {
	reason := row.Problem
	for i, add := range b.cells {
		cell := ""
		if i < len(row.Cells) {
			cell = row.Cells[i]
		}
		if err := add(cell); err != nil && reason == "" {
			reason = b.names[i] + ": " + err.Error()
		}
	}
	b.position.Append(uint64(row.file.index)<<lineBits | uint64(row.Line))
	b.reason.Append(reason)
	b.text.Append(row.Raw)
}
