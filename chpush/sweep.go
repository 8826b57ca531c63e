package chpush

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/discard"
	"github.com/assort-dev/assort/internal/generation"
)

// Sweep gets rid of each table of the instance's builds that keep does not claim, on every
// server that answers. The shards of a table have its role, and so do the live tables of a day table.
func Sweep(ctx context.Context, db *clickhouse.DB, instance string, keep func(build int64, role string) bool) error {
	return db.EachNode(ctx, func(node clickhouse.Node) error {
		var (
			table, engine                  string
			dictionaries, archives, tables []string
		)
		err := node.Each(ctx, "SELECT name, engine FROM system.tables WHERE database = currentDatabase()", func() error {
			build, role, ours := generation.ParseTable(instance, table)
			if role, _, _ = strings.Cut(role, clickhouse.ShardSuffix); strings.HasPrefix(role, liveRole) {
				role = generation.DayRole
			}
			switch {
			case !ours || keep(build, role):
			case engine == "Dictionary":
				dictionaries = append(dictionaries, table)
			case role == generation.KeptRole && strings.HasPrefix(engine, "Replicated"): // may be copied again
				archives = append(archives, table)
			default:
				tables = append(tables, table)
			}
			return nil
		}, &table, &engine)
		// A dictionary goes before the table that it reads.
		if err == nil {
			err = dropDictionaries(ctx, node, dictionaries)
		}
		if err == nil {
			err = errors.Join(discard.Now(ctx, node.DB, archives...), discard.Tables(ctx, node.DB, tables...))
		}
		if err != nil {
			return fmt.Errorf("drop old tables: %w", err)
		}
		return nil
	})
}

// dropDictionaries has several drops under way, as each mostly waits for the server's background work.
func dropDictionaries(ctx context.Context, node clickhouse.Node, names []string) error {
	const atOnce = 6
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, name := range names {
		group.Go(func() error { return node.Exec(ctx, "DROP DICTIONARY IF EXISTS "+name+" SYNC") })
	}
	return group.Wait()
}
