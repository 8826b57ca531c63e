// Package chpush keeps the day tables in ClickHouse: it creates and loads one,
// proves it complete against its source, repairs it, and archives and drops old ones.
//
// What goes into a table is the job of package widetable, and when it is
// served, of package nightly.
package chpush

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// shardSuffix names the table that holds a server's share of a cluster's table.
const shardSuffix = "_shard"

// Create makes the generation's empty day table. On a cluster that is a table
// on every server, and a Distributed one over them that shards by key hash.
func Create(ctx context.Context, db *clickhouse.DB, gen *generation.Generation) error {
	err := db.EachNode(ctx, func(node clickhouse.Node) error {
		for _, statement := range createSQL(gen, db.Cluster(), db.Database(), node) {
			if err := node.Exec(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("create table %s: %w", gen.Table(), err)
	}
	return nil
}

// localTable returns the name of the table that holds rows on each server.
func localTable(gen *generation.Generation, cluster string) string {
	if cluster == "" {
		return gen.Table()
	}
	return gen.Table() + shardSuffix
}

func createSQL(gen *generation.Generation, cluster, database string, node clickhouse.Node) []string {
	local := localTable(gen, cluster)
	columns := []string{
		generation.NumberColumn + " UInt32 CODEC(Delta, ZSTD(1))",
		generation.LeafColumn + " UInt32 CODEC(ZSTD(1))",
		generation.StampColumn + " UInt64 CODEC(NONE)",
	}
	for _, tag := range gen.Catalogue.Tags {
		columns = append(columns, fmt.Sprintf("%s %s COMMENT %s CODEC(%s)", tag.Storage.Column, tag.ColumnType(), sqltext.String(tag.Name), codec(tag)))
	}
	engine := "ReplacingMergeTree"
	if node.Replicated {
		path := fmt.Sprintf("/assort/%s/%s/%d", database, local, node.Shard)
		engine = fmt.Sprintf("ReplicatedReplacingMergeTree(%s, 'replica%d')", sqltext.String(path), node.Replica)
	}
	statements := []string{fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = %s ORDER BY %s SETTINGS %s",
		local, strings.Join(columns, ", "), engine, generation.NumberColumn, tableSettings)}
	if cluster != "" {
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s AS %s ENGINE = Distributed(%s, %s, %[2]s, cityHash64(%[5]s))",
			gen.Table(), local, sqltext.String(cluster), sqltext.String(database), generation.KeyColumn))
	}
	return statements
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
