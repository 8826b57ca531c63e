package chpush

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// Source gives the rows of a day table.
type Source interface {
	// Select returns a query for the columns number, leaf and those of the tags,
	// and the context to run it under. With leaves it gives only their rows.
	Select(ctx context.Context, leaves []uint32) (context.Context, string)
}

// blockRows is the size of a part as it is written: large enough to keep files
// few, and small enough that hundreds of columns fit in memory.
const blockRows = 1 << 17

// Load fills the day table.
func Load(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, source Source) error {
	return push(ctx, db, gen, source, nil)
}

func push(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, source Source, leaves []uint32) error {
	ctx, rows := source.Select(ctx, leaves)
	return insert(ctx, db, gen, fmt.Sprintf("SELECT %s, %s FROM (%s)", stampedColumns(gen), stampSQL(gen), rows))
}

// insert adds the rows of a query for stampedColumns and then the stamp.
func insert(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, rows string) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"optimize_on_insert":            0,
		"max_insert_threads":            2,
		"min_insert_block_size_rows":    blockRows,
		"distributed_foreground_insert": 1,
		// A replicated table must not take a category pushed again for a repeat of the first push.
		"insert_deduplication_token": rand.Text(),
	})
	statement := fmt.Sprintf("INSERT INTO %s (%s, %s) %s", gen.Table(), stampedColumns(gen), generation.StampColumn, rows)
	if err := db.Exec(ctx, statement); err != nil {
		return fmt.Errorf("load table %s: %w", gen.Table(), err)
	}
	return db.EachNode(ctx, func(node clickhouse.Node) error {
		if !node.Replicated {
			return nil
		}
		return node.Exec(ctx, "SYSTEM SYNC REPLICA "+localTable(gen, db.Cluster()))
	})
}

func stampedColumns(gen *generation.Generation) string {
	return generation.NumberColumn + ", " + generation.LeafColumn + ", " +
		sqltext.Join(gen.Catalogue.Tags, func(tag *tags.Tag) string { return tag.Storage.Column })
}

// stampSQL hashes a whole row. Taken as the row leaves the source and again
// from the table, it shows whether the table holds what the source gave.
func stampSQL(gen *generation.Generation) string {
	return "cityHash64(" + stampedColumns(gen) + ")"
}
