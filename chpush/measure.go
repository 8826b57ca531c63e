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
		return fmt.Sprintf("[countIf(%s), minIf(%s, %[2]s != 0), max(%[2]s)]", tag.MissingSQL(), tag.Storage.Column)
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
