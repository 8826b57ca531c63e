package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/chschema"
	"github.com/assort-dev/assort/internal/copies"
)

// fixedColumns are those that every stream's table starts with.
var fixedColumns = []string{
	"day Int32 CODEC(ZSTD(1))", "key String CODEC(ZSTD(1))", "time Int64 CODEC(Delta, ZSTD(1))", "id UInt64", "revision UInt64 CODEC(ZSTD(1))",
}

// schema says what the stream's table should be under a layout.
func (s *stream) schema(l layout) chschema.Table {
	table := chschema.Table{Name: s.table, Columns: slices.Clone(fixedColumns), ByName: true}
	for _, c := range l.Columns {
		for _, slot := range slices.Backward(c.Slots) {
			names := []string{slot.Name}
			if slot.Counter {
				names = append(names, slot.Name+increaseSuffix)
			}
			for _, name := range names {
				table.Columns = append(table.Columns, fmt.Sprintf("%s %s CODEC(ZSTD(1))", name, slot.sqlType()))
			}
		}
	}
	return table
}

// align gives every copy of the table the columns of a layout.
func (s *stream) align(ctx context.Context, l layout) error {
	if err := s.home.Each(ctx, func(ctx context.Context, on copies.Copy) error { return chschema.Align(ctx, on.DB, s.schema(l)) }); err != nil {
		return fmt.Errorf("alter the table of stream %s: %w", s.Name, err)
	}
	return nil
}

// Tables says what the tables of the streams that have been used should be.
func (v *Service) Tables(ctx context.Context) (tables []chschema.Table) {
	for _, s := range v.streams {
		if r, unused := s.load(ctx); unused == nil {
			tables = append(tables, s.schema(r.Layout))
		}
	}
	return tables
}
