package chpush

import (
	"context"
	"fmt"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// Measure fills in each tag's Stats from the loaded table.
func Measure(ctx context.Context, db *clickhouse.DB, gen *generation.Generation) error {
	measures := sqltext.Join(gen.Catalogue.Tags, func(tag *tags.Tag) string {
		if !tag.Storage.Coded() || tag.Type == tags.List {
			return fmt.Sprintf("[countIf(%s), 0, 0]", tag.MissingSQL())
		}
		// Less one, the 0 of a missing value wraps round to the top, and so needs no test.
		return fmt.Sprintf("[countIf(%s), toUInt%d(min(toUInt%[2]d(%s - 1)) + 1), max(%[3]s)]", tag.MissingSQL(), tag.Storage.Bits, tag.Storage.Column)
	})
	var figures [][]uint64
	if err := db.Row(withScanSettings(ctx), fmt.Sprintf("SELECT [%s] FROM %s", measures, gen.Table()), &figures); err != nil {
		return fmt.Errorf("measure the tags: %w", err)
	}
	for i, tag := range gen.Catalogue.Tags {
		tag.Stats = tags.Stats{Missing: figures[i][0], MinCode: figures[i][1], MaxCode: figures[i][2]}
	}
	return nil
}
