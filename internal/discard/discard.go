// Package discard gets rid of tables and partitions on one ClickHouse server.
//
// Deleting gigabytes of files holds up the disk, so what is large is only
// detached, under a name that says when, and Purge drops it later. What is small
// is dropped at once, and counted afterwards. Which are no longer needed is the
// caller's business.
package discard

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/sqltext"
)

const (
	// prefix starts the name of a table that waits for Purge. The time follows.
	prefix = "discarded_"
	// atOnce is how many drops are under way, as each mostly waits for the server's background work.
	atOnce = 6
)

// policy is a variable for tests, which cannot write gigabytes.
var policy = struct {
	large uint64        // bytes
	delay time.Duration // from detaching to dropping
	// Nothing waits on a server with a disk that has less than this share free.
	leastFree float64
}{large: 1 << 30, delay: 10 * time.Minute, leastFree: 0.2}

// unlimited lifts the server's guard against large drops, 50 GB by default, for these statements alone.
func unlimited(ctx context.Context) context.Context {
	return clickhouse.WithSettings(ctx, clickhouse.Settings{"max_table_size_to_drop": 0, "max_partition_size_to_drop": 0})
}

// Tables gets rid of tables, which need not exist. Their names are free at once.
func Tables(ctx context.Context, db *clickhouse.DB, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	ctx = unlimited(ctx)
	large, err := toDetach(ctx, db, "table", "table IN ("+sqltext.Strings(names)+")")
	if err != nil {
		return err
	}
	return remove(ctx, db, names, large)
}

// Now is Tables without waiting, for a replicated table that is to be made
// again: a detached one would keep its place in Keeper.
func Now(ctx context.Context, db *clickhouse.DB, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	return remove(unlimited(ctx), db, names, nil)
}

func remove(ctx context.Context, db *clickhouse.DB, names, large []string) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, name := range names {
		group.Go(func() error {
			if !slices.Contains(large, name) {
				return db.Exec(ctx, "DROP TABLE IF EXISTS "+name+" SYNC")
			}
			aside := asideName()
			return run(ctx, db, "RENAME TABLE "+name+" TO "+aside, detach(aside))
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return noneLeft(ctx, db, "tables", "system.tables WHERE database = currentDatabase() AND name IN ("+sqltext.Strings(names)+")")
}

// Partitions gets rid of some partitions, by their ids, of a table that is not replicated.
func Partitions(ctx context.Context, db *clickhouse.DB, table string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	ctx = unlimited(ctx)
	among := " IN (" + sqltext.Strings(ids) + ")"
	large, err := toDetach(ctx, db, "partition_id", "table = "+sqltext.String(table)+" AND partition_id"+among)
	if err != nil {
		return err
	}
	var statements []string
	if small := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(large, id) }); len(small) > 0 {
		statements = append(statements, "ALTER TABLE "+table+" "+sqltext.Join(small, func(id string) string { return "DROP PARTITION ID " + sqltext.String(id) }))
	}
	if len(large) > 0 {
		// In the table's own folder of detached parts, they could not be told from those that a person has put there.
		aside := asideName()
		statements = append(statements, "CREATE TABLE "+aside+" AS "+table)
		for _, id := range large {
			statements = append(statements, fmt.Sprintf("ALTER TABLE %s MOVE PARTITION ID %s TO TABLE %s", table, sqltext.String(id), aside))
		}
		statements = append(statements, detach(aside))
	}
	if err := run(ctx, db, statements...); err != nil {
		return err
	}
	return noneLeft(ctx, db, "rows of "+table, table+" WHERE _partition_id"+among)
}

// Purge drops what was detached ten minutes ago or more, or all of it if told to or a disk is filling up.
func Purge(ctx context.Context, db *clickhouse.DB, all bool) error {
	var detached, attached []string
	const list = "SELECT groupArray(table) FROM system.%s WHERE database = currentDatabase() AND startsWith(table, '" + prefix + "')"
	err := db.Row(ctx, fmt.Sprintf("SELECT ("+list+"), ("+list+")", "detached_tables", "tables"), &detached, &attached)
	if err != nil || len(detached)+len(attached) == 0 {
		return err
	}
	all = all || shortOfRoom(ctx, db)
	for _, name := range slices.Concat(detached, attached) {
		when, _, _ := strings.Cut(strings.TrimPrefix(name, prefix), "_")
		if second, err := strconv.ParseInt(when, 10, 64); err != nil || !all && time.Since(time.Unix(second, 0)) < policy.delay {
			continue
		}
		// Only an attached table can be dropped.
		if err := run(unlimited(ctx), db, "ATTACH TABLE IF NOT EXISTS "+name, "DROP TABLE IF EXISTS "+name+" SYNC"); err != nil {
			return fmt.Errorf("drop table %s: %w", name, err)
		}
	}
	return nil
}

func asideName() string {
	return fmt.Sprintf("%s%d_%s", prefix, time.Now().Unix(), strings.ToLower(rand.Text()))
}

func detach(table string) string { return "DETACH TABLE " + table + " PERMANENTLY SYNC" }

// toDetach groups the parts that meet a condition by a column, and returns the values of the large groups.
func toDetach(ctx context.Context, db *clickhouse.DB, by, where string) (large []string, err error) {
	err = db.Row(ctx, fmt.Sprintf(`SELECT groupArray(%s) FROM (SELECT %[1]s FROM system.parts WHERE database = currentDatabase() AND active AND %s
		GROUP BY %[1]s HAVING sum(bytes_on_disk) > %[3]d)`, by, where, policy.large), &large)
	if len(large) > 0 && shortOfRoom(ctx, db) {
		return nil, nil
	}
	return large, err
}

// shortOfRoom is also true where the disks cannot be seen, as dropping at once is the safer mistake.
func shortOfRoom(ctx context.Context, db *clickhouse.DB) bool {
	var free float64
	return db.Row(ctx, "SELECT min(free_space / total_space) FROM system.disks", &free) != nil || free < policy.leastFree
}

func run(ctx context.Context, db *clickhouse.DB, statements ...string) error {
	for _, statement := range statements {
		if err := db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func noneLeft(ctx context.Context, db *clickhouse.DB, what, from string) error {
	var left uint64
	if err := db.Row(ctx, "SELECT count() FROM "+from, &left); err != nil || left == 0 {
		return err
	}
	return fmt.Errorf("%d %s are still there after being dropped", left, what)
}
