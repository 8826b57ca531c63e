package chpush

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
)

// Sweep drops, on every server, each table of the instance's builds that keep
// does not claim. The shards of a table have its role, and so do the live tables of a day table.
func Sweep(ctx context.Context, db *clickhouse.DB, instance string, keep func(build int64, role string) bool) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_table_size_to_drop": 0})
	return db.EachNode(ctx, func(node clickhouse.Node) error {
		var (
			table, kind string
			doomed      []string
		)
		// A dictionary goes before the table that it reads.
		const query = "SELECT name, if(engine = 'Dictionary', 'DICTIONARY', 'TABLE') AS kind FROM system.tables WHERE database = currentDatabase() ORDER BY kind"
		err := node.Each(ctx, query, func() error {
			build, role, ours := generation.ParseTable(instance, table)
			if strings.HasPrefix(role, liveRole) {
				role = generation.DayRole
			}
			if ours && !keep(build, strings.TrimSuffix(role, shardSuffix)) {
				doomed = append(doomed, kind+" IF EXISTS "+table)
			}
			return nil
		}, &table, &kind)
		for i := 0; i < len(doomed) && err == nil; i++ {
			err = node.Exec(ctx, "DROP "+doomed[i]+" SYNC")
		}
		if err != nil {
			return fmt.Errorf("drop old tables: %w", err)
		}
		return nil
	})
}
