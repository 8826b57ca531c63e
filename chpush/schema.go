// Package chpush keeps the day tables in ClickHouse: it creates and loads one,
// proves it complete against its source, repairs it and its copies, and archives and drops old ones.
//
// What goes into a table is the job of package widetable, and when it is
// served, of package nightly.
package chpush

import (
	"context"
	"fmt"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// Begin makes the generation's empty day table, for Load and Reconcile. On a
// cluster that is a table on each of the source's writers, under a Distributed one.
// The other copies get theirs only when it is complete, and until then reads pass them over.
func Begin(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, source Source) error {
	return create(ctx, db, gen, func(*clickhouse.Topology) []clickhouse.Node { return source.Writers() })
}

// Create makes the generation's empty day table on every server, for rows that
// are inserted through its name. Seal must follow them.
func Create(ctx context.Context, db *clickhouse.DB, gen *generation.Generation) error {
	return create(ctx, db, gen, (*clickhouse.Topology).Nodes)
}

func create(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, choose func(*clickhouse.Topology) []clickhouse.Node) error {
	topology, err := db.Topology(ctx)
	if err != nil {
		return err
	}
	table, nodes := Table(gen), choose(topology)
	for _, node := range nodes {
		if err := node.Exec(ctx, node.LocalSQL(table, node.Local(table.Name))); err != nil {
			return fmt.Errorf("create table %s: %w", table.Name, node.Wrap(err))
		}
	}
	if err := topology.Distribute(ctx, table, int(nodes[len(nodes)-1].Shard)); err != nil {
		return fmt.Errorf("create table %s: %w", table.Name, err)
	}
	return nil
}

// Table describes the generation's day table, or its archive.
func Table(gen *generation.Generation) clickhouse.Table {
	columns := []string{
		generation.NumberColumn + " UInt32 CODEC(Delta, ZSTD(1))",
		generation.LeafColumn + " UInt32 CODEC(ZSTD(1))",
		generation.StampColumn + " UInt64 CODEC(NONE)",
	}
	for _, tag := range gen.Catalogue.Tags {
		columns = append(columns, fmt.Sprintf("%s %s COMMENT %s CODEC(%s)", tag.Storage.Column, tag.ColumnType(), sqltext.String(tag.Name), codec(tag)))
	}
	return dayTable(gen.Table(), columns)
}

func dayTable(name string, columns []string) clickhouse.Table {
	return clickhouse.Table{
		Name: name, Columns: columns, Engine: "ReplacingMergeTree", Keys: "ORDER BY " + generation.NumberColumn,
		Settings: []string{tableSettings}, ShardBy: "cityHash64(" + generation.KeyColumn + ")",
	}
}

// A day table is written once, in large parts, so merging them would cost as
// much as the load and gain little. Parts that a repair replaces go at once.
const tableSettings = "max_bytes_to_merge_at_max_space_in_pool = 0, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000, " +
	"ratio_of_defaults_for_sparse_serialization = 1, old_parts_lifetime = 0"

// codec packs codes into the bits that they use, which leaves little for a general compressor to do.
func codec(tag *tags.Tag) string {
	if tag.Storage.Coded() && tag.Storage.Form != tags.FloatBits && tag.Type != tags.List {
		return "T64, ZSTD(1)"
	}
	return "ZSTD(1)"
}
