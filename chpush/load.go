package chpush

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// Source gives the rows of a day table.
type Source interface {
	// Writers returns the server of each group, in order, that can select the group's rows.
	Writers() []clickhouse.Node
	// Select returns a query, for any writer, of the columns number, leaf and those of
	// the tags, and the context to run it under. With leaves it gives only their rows.
	Select(ctx context.Context, leaves []uint32) (context.Context, string)
}

const (
	// blockRows is the size of a part as it is written: large enough to keep files
	// few, and small enough that hundreds of columns fit in memory.
	blockRows = 1 << 17

	// A broken load is carried on after each of these pauses, which double: half a minute in all.
	firstPause, lastPause = 250 * time.Millisecond, 16 * time.Second

	// tokenSetting keeps a replicated table from taking rows that are pushed
	// again for a repeat of the first push. It also tells one attempt from another.
	tokenSetting = "insert_deduplication_token"
)

// Load fills the day table that Begin made. Each shard merges and writes its own rows.
func Load(ctx context.Context, gen *generation.Generation, source Source) error {
	return push(ctx, gen, source, nil)
}

func push(ctx context.Context, gen *generation.Generation, source Source, leaves []uint32) error {
	ctx, rows := source.Select(ctx, leaves)
	writers := source.Writers()
	staged := make([]uint64, len(writers))
	err := clickhouse.Together(ctx, writers, len(writers), func(ctx context.Context, node clickhouse.Node) (err error) {
		staged[node.Shard-1], err = stagedRows(ctx, node, gen)
		return err
	})
	if err == nil {
		err = inTurns(ctx, writers, func(ctx context.Context, node clickhouse.Node) error {
			failure := loadShard(ctx, node, gen, rows)
			// Staged rows are not synced, so a power cut may take some. Those of a joined source would only be missing values.
			left, err := stagedRows(ctx, node, gen)
			if err == nil && left < staged[node.Shard-1] {
				return fault.Unavailable("it has restarted without all the rows that this build gave it; build again")
			}
			return cmp.Or(failure, err)
		})
	}
	if err != nil {
		return fmt.Errorf("load table %s: %w", gen.Table(), err)
	}
	return nil
}

// inTurns does heavy work on one server of each shard, only so many at a time, and each when it has room.
func inTurns(ctx context.Context, nodes []clickhouse.Node, work func(context.Context, clickhouse.Node) error) error {
	return clickhouse.Together(ctx, nodes, nodes[0].ShardsAtOnce(len(nodes)), func(ctx context.Context, node clickhouse.Node) error {
		if err := headroom.Wait(ctx, node.Address); err != nil {
			return err
		}
		return work(ctx, node)
	})
}

// loadShard carries on after an insert that broke off. It first makes sure that
// the insert has ended on the server too, and then adds only the rows that are not there.
func loadShard(ctx context.Context, node clickhouse.Node, gen *generation.Generation, rows string) error {
	table, token := node.Local(gen.Table()), ""
	insert := func(where string) error {
		token = rand.Text()
		return node.Exec(clickhouse.WithSettings(withInsertSettings(ctx, node), clickhouse.Settings{tokenSetting: token}),
			fmt.Sprintf("INSERT INTO %s (%s, %s) SELECT %[2]s, %[4]s FROM (%s)%s", table, stampedColumns(gen), generation.StampColumn, stampSQL(gen), rows, where))
	}
	err := insert("")
	// Another try would only keep a full disk full, which the metadata may share.
	for pause := firstPause; passing(err) && !errors.Is(err, fault.ErrNoRoom) && pause <= lastPause; pause *= 2 {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err = node.Exec(ctx, fmt.Sprintf("KILL QUERY WHERE user = currentUser() AND Settings['%s'] = '%s' SYNC", tokenSetting, token)); err == nil {
			err = insert(fmt.Sprintf(" WHERE %s NOT IN (SELECT %[1]s FROM %s)", generation.NumberColumn, table))
		}
	}
	return err
}

// stagedRows counts what a writer holds for the build, apart from the day table.
func stagedRows(ctx context.Context, node clickhouse.Node, gen *generation.Generation) (rows uint64, err error) {
	err = node.Row(ctx, "SELECT sum(ifNull(total_rows, 0)) FROM system.tables WHERE database = currentDatabase() AND engine = 'MergeTree' AND startsWith(name, "+
		sqltext.String(gen.Names.Table(""))+")", &rows)
	if clickhouse.Code(err) == clickhouse.UnknownDatabase {
		return 0, nil
	}
	return rows, err
}

// passing reports whether the cause of an error may be gone in a moment.
func passing(err error) bool {
	const tooManyQueries, socketTimeout, networkError, readOnly, tooManyParts, unknownOutcome, keeperError = 202, 209, 210, 242, 252, 319, 999
	switch clickhouse.Code(err) {
	case tooManyQueries, socketTimeout, networkError, readOnly, tooManyParts, unknownOutcome, keeperError:
		return true
	}
	return errors.Is(err, fault.ErrUnavailable)
}

func withInsertSettings(ctx context.Context, node clickhouse.Node) context.Context {
	return clickhouse.WithSettings(ctx, clickhouse.Settings{
		"calculate_text_stack_trace":         0, // another server's would be part of its error
		"optimize_on_insert":                 0,
		"max_insert_threads":                 node.Writers(),
		"min_insert_block_size_rows":         blockRows,
		"parallel_distributed_insert_select": 0,
		tokenSetting:                         rand.Text(),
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
