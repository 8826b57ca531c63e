// Package daystore keeps rows by day in tables that many generations share.
//
// A partition holds one day as one build wrote it, and is never changed. A
// generation lists the partitions that it reads, so a day is replaced in the
// step that publishes the list, and a build that fails or is held changes
// nothing. What the rows are is the business of package widetable.
package daystore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/discard"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// Day is one partition.
type Day = generation.EventDay

const buildColumn = "build"

// Name returns a name for a table that a build starts.
func Name(names generation.Names, serial int64) string {
	return fmt.Sprintf("%s%d_%d", prefix(names.Instance), names.Build, serial)
}

func prefix(instance string) string { return "rows_" + instance + "_" }

// Columns returns all the definitions of a table that was created with these.
func Columns(definitions []string) []string {
	return append([]string{buildColumn + " UInt32", generation.DayColumn + " Int32"}, definitions...)
}

// Create makes a table with a day, and then these definitions of columns and indices.
func Create(ctx context.Context, db *clickhouse.DB, table string, definitions, orderBy []string) error {
	if err := discard.Now(ctx, db, table); err != nil {
		return err
	}
	return copies.Create(ctx, db, table, copies.Definition(fmt.Sprintf(`(%s) ENGINE = MergeTree PARTITION BY (%s, %s) ORDER BY (%s)
		SETTINGS allow_nullable_key = 1, ratio_of_defaults_for_sparse_serialization = 1, old_parts_lifetime = 10`,
		strings.Join(Columns(definitions), ", "), generation.DayColumn, buildColumn, strings.Join(orderBy, ", "))))
}

// From returns what to select the rows of these days from.
func From(table string, days []Day) string {
	if len(days) == 0 {
		return "(SELECT * FROM " + table + " WHERE 0)"
	}
	return fmt.Sprintf("(SELECT * FROM %s WHERE _partition_id IN (%s))", table, sqltext.Join(days, func(d Day) string { return "'" + partition(d) + "'" }))
}

func partition(d Day) string { return fmt.Sprintf("%d-%d", int32(d.Day), d.Version) }

// Write stores a query's rows, which start with their day, as a build's. It returns the days written, in order.
func Write(ctx context.Context, db *clickhouse.DB, table string, build int64, query string) ([]Day, error) {
	ofBuild := func() ([]Day, error) {
		days, err := list(ctx, db, table)
		return slices.DeleteFunc(days, func(d Day) bool { return d.Version != build }), err
	}
	// Builds are numbered again once the metadata has been restored from a backup.
	stale, err := ofBuild()
	if err == nil {
		err = drop(ctx, db, table, stale)
	}
	if err != nil {
		return nil, err
	}
	inserting := clickhouse.WithSettings(ctx, clickhouse.Settings{"max_partitions_per_insert_block": 0, "optimize_on_insert": 0, "insert_deduplicate": 0})
	if err := db.Exec(inserting, fmt.Sprintf("INSERT INTO %s SELECT %d, * FROM (%s)", table, build, query)); err != nil {
		return nil, err
	}
	return ofBuild()
}

// Intact reports whether the table still holds just these rows for these days.
func Intact(ctx context.Context, db *clickhouse.DB, table string, days []Day) (bool, error) {
	var exists uint8
	if err := db.Row(ctx, "EXISTS TABLE "+table, &exists); err != nil || exists == 0 {
		return false, err
	}
	found, err := list(ctx, db, table)
	rows := map[string]uint64{}
	for _, d := range found {
		rows[partition(d)] = d.Rows
	}
	return !slices.ContainsFunc(days, func(d Day) bool { return rows[partition(d)] != d.Rows }), err
}

// Sort puts days in order.
func Sort(days []Day) []Day {
	slices.SortFunc(days, func(a, b Day) int { return cmp.Compare(a.Day, b.Day) })
	return days
}

// Where returns those of the days that pass a test.
func Where(days []Day, test func(tags.Date) bool) []Day {
	return slices.DeleteFunc(slices.Clone(days), func(d Day) bool { return !test(d.Day) })
}

// list returns every partition of a table.
func list(ctx context.Context, db *clickhouse.DB, table string) ([]Day, error) {
	var (
		days []Day
		id   string
		rows uint64
	)
	query := "SELECT partition_id, sum(rows) FROM system.parts WHERE database = currentDatabase() AND active AND table = " + sqltext.String(table) + " GROUP BY partition_id"
	err := db.Each(ctx, query, func() error {
		split := strings.LastIndexByte(id, '-')
		day, err := strconv.ParseInt(id[:max(split, 0)], 10, 32)
		if err != nil {
			return fmt.Errorf("table %s has a partition %q: %w", table, id, err)
		}
		build, err := strconv.ParseInt(id[split+1:], 10, 64)
		days = append(days, Day{Day: tags.Date(day), Version: build, Rows: rows})
		return err
	}, &id, &rows)
	return Sort(days), err
}

func drop(ctx context.Context, db *clickhouse.DB, table string, days []Day) error {
	if len(days) == 0 {
		return nil
	}
	var replicated bool
	err := db.Row(ctx, "SELECT toBool(countIf(startsWith(engine, 'Replicated'))) FROM system.tables WHERE database = currentDatabase() AND name = "+sqltext.String(table), &replicated)
	if err != nil {
		return err
	}
	if replicated { // its partitions cannot be set aside on one server alone
		ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_partition_size_to_drop": 0})
		return db.Exec(ctx, "ALTER TABLE "+table+" "+sqltext.Join(days, func(d Day) string { return "DROP PARTITION ID '" + partition(d) + "'" }))
	}
	ids := make([]string, len(days))
	for i, day := range days {
		ids[i] = partition(day)
	}
	return discard.Partitions(ctx, db, table, ids)
}
