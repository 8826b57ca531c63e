package daystore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/discard"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Sweep drops, on every server, the days, and the tables, that none of the kept generations
// reads. It spares what builds after the newest wrote, as they may be running.
func Sweep(ctx context.Context, db *clickhouse.DB, instance string, kept []*generation.Generation, newest int64) (err error) {
	read := partitionsRead(kept)
	for _, cluster := range db.Clusters() {
		err = errors.Join(err, cluster.EachNode(ctx, func(node clickhouse.Node) error { return sweepServer(ctx, node.DB, instance, read, newest) }))
	}
	return err
}

func sweepServer(ctx context.Context, db *clickhouse.DB, instance string, read map[string]map[string]bool, newest int64) error {
	var tables []string
	query := "SELECT groupArray(name) FROM system.tables WHERE database = currentDatabase() AND startsWith(name, " + sqltext.String(prefix(instance)) + ")"
	if err := db.Row(ctx, query, &tables); err != nil {
		return fmt.Errorf("list the tables of events: %w", err)
	}
	for _, table := range tables {
		started, _, _ := strings.Cut(strings.TrimPrefix(table, prefix(instance)), "_")
		if build, err := strconv.ParseInt(started, 10, 64); err != nil || build > newest {
			continue
		}
		if err := sweepTable(ctx, db, table, read[table], newest); err != nil {
			return fmt.Errorf("drop old days of %s: %w", table, err)
		}
	}
	return nil
}

func sweepTable(ctx context.Context, db *clickhouse.DB, table string, read map[string]bool, newest int64) error {
	if read == nil {
		return discard.Tables(ctx, db, table)
	}
	days, err := list(ctx, db, table)
	if err != nil {
		return err
	}
	return drop(ctx, db, table, slices.DeleteFunc(days, func(d Day) bool { return d.Version > newest || read[partition(d)] }))
}

// partitionsRead returns a set of partitions for each table that is in use.
func partitionsRead(generations []*generation.Generation) map[string]map[string]bool {
	read := map[string]map[string]bool{}
	add := func(table string, days []Day) {
		if read[table] == nil {
			read[table] = map[string]bool{}
		}
		for _, d := range days {
			read[table][partition(d)] = true
		}
	}
	for _, gen := range generations {
		for _, source := range gen.Sources {
			if load := source.Loaded; load != nil {
				add(load.Table, source.Days)
				add(load.Daily.Table, load.Daily.Days)
			}
		}
	}
	return read
}
