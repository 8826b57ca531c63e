package chpush

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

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
			doomed      = map[string][]string{}
		)
		const query = "SELECT name, if(engine = 'Dictionary', 'DICTIONARY', 'TABLE') AS kind FROM system.tables WHERE database = currentDatabase()"
		err := node.Each(ctx, query, func() error {
			build, role, ours := generation.ParseTable(instance, table)
			if strings.HasPrefix(role, liveRole) {
				role = generation.DayRole
			}
			if ours && !keep(build, strings.TrimSuffix(role, shardSuffix)) {
				doomed[kind] = append(doomed[kind], table)
			}
			return nil
		}, &table, &kind)
		// A dictionary goes before the table that it reads.
		for _, kind := range []string{"DICTIONARY", "TABLE"} {
			if err == nil {
				err = dropAll(ctx, node, kind, doomed[kind])
			}
		}
		if err != nil {
			return fmt.Errorf("drop old tables: %w", err)
		}
		return nil
	})
}

// dropAll has several drops under way, as each mostly waits for the server's background work and the disk.
func dropAll(ctx context.Context, node clickhouse.Node, kind string, names []string) error {
	const atOnce = 6
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, name := range names {
		group.Go(func() error { return node.Exec(ctx, "DROP "+kind+" IF EXISTS "+name+" SYNC") })
	}
	return group.Wait()
}
