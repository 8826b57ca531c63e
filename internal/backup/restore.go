package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Restore fills an unused store, and a database that has none of the backup's tables.
// The metadata comes last and whole, so a restore that breaks off serves nothing.
func (f *File) Restore(ctx context.Context, store *meta.Store, db *clickhouse.DB) error {
	if err := f.checkTarget(ctx, store, db); err != nil {
		return err
	}
	// The tables that are not sharded go to one server of the first group, and the others are caught up from it.
	nodes, err := db.Nodes(ctx)
	if err != nil {
		return err
	}
	err = f.restoreTables(ctx, nodes[0].DB)
	if err == nil {
		err = store.Load(ctx, f.metadata(db.Database()))
	}
	if err == nil || errors.Is(err, fault.ErrUnavailable) { // after an outage, the metadata may be there
		return err
	}
	ctx = context.WithoutCancel(ctx)
	return errors.Join(err, db.EachNode(ctx, func(node clickhouse.Node) error { return dropAll(ctx, node.DB, f.Instance, "") }))
}

// metadata returns the rows for a store whose tables are in this database of ClickHouse.
func (f *File) metadata(database string) iter.Seq2[*meta.Rows, error] {
	before, after := lookupCall(f.Database), lookupCall(database)
	return func(yield func(*meta.Rows, error) bool) {
		for next, err := range f.entries() {
			if rows := next.Rows; rows != nil && rows.Table == "generations" {
				at := slices.Index(rows.Columns, "definition")
				for _, row := range rows.Values {
					row[at] = strings.ReplaceAll(fmt.Sprintf("%s", row[at]), before, after)
				}
			}
			if next.Table != nil || next.Header == nil && !yield(next.Rows, err) {
				return
			}
		}
	}
}

// lookupCall is how a generation's JSON begins to read a lookup, which is the one place where it names its database.
func lookupCall(database string) string {
	quoted, _ := json.Marshal("dictGet(" + strings.TrimSuffix(sqltext.String(database+"."), "'")) // text always encodes
	return string(quoted[1 : len(quoted)-1])
}

func (f *File) checkTarget(ctx context.Context, store *meta.Store, db *clickhouse.DB) error {
	schema, _, err := store.Schema(ctx)
	if err != nil {
		return err
	}
	if schema != f.Schema {
		return fault.Invalid("the backup has schema %d, and this assort has %d; restore it with assort %s, and upgrade afterwards", f.Schema, schema, f.Version)
	}
	if unused, err := store.Unused(ctx); err != nil {
		return err
	} else if !unused {
		return fault.Conflict("the metadata database holds data; restore into a new one")
	}
	// Another cluster's later builds would be taken for those that are made after the restore.
	for _, cluster := range db.Clusters() {
		err = errors.Join(err, cluster.EachNode(ctx, func(node clickhouse.Node) error {
			found, err := list(ctx, node.DB, f.Instance)
			if len(found) > 0 {
				return fault.Conflict("ClickHouse's database %s already has tables of this backup, such as %s; name a new one as clickhouse.database", db.Database(), found[0].name)
			}
			return err
		}))
	}
	return err
}

func (f *File) restoreTables(ctx context.Context, db *clickhouse.DB) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"distributed_foreground_insert": 1})
	var (
		current *table
		rows    uint64
	)
	for next, err := range f.entries() {
		switch {
		case err != nil:
			return fmt.Errorf("read the backup: %w", err)
		case next.Table != nil:
			if err := current.verify(ctx, db, rows); err != nil {
				return err
			}
			current, rows = next.Table, 0
			err = current.create(ctx, db)
		case next.Chunk != nil:
			rows += next.Chunk.Rows
			err = db.InsertRaw(ctx, current.Name, current.Columns, next.Chunk.Data)
		}
		if err != nil {
			return fmt.Errorf("restore table %s: %w", current.Name, err)
		}
	}
	return current.verify(ctx, db, rows)
}

func (t *table) create(ctx context.Context, db *clickhouse.DB) error {
	if t.Generation == nil {
		return copies.Create(ctx, db, t.Name, t.Definition)
	}
	gen := &generation.Generation{}
	if err := json.Unmarshal(t.Generation, gen); err != nil {
		return err
	}
	return chpush.Create(ctx, db, gen)
}

// verify passes over a table that lets old rows go by itself.
func (t *table) verify(ctx context.Context, db *clickhouse.DB, want uint64) error {
	if t == nil || t.Definition.IsDictionary() || strings.Contains(string(t.Definition), " TTL ") {
		return nil
	}
	var got uint64
	err := db.Row(ctx, "SELECT count() FROM "+t.Name, &got)
	if err == nil && got != want {
		return fmt.Errorf("table %s was given %d rows, and has %d", t.Name, want, got)
	}
	if err != nil || t.Generation == nil {
		return err
	}
	gen := &generation.Generation{}
	if err := json.Unmarshal(t.Generation, gen); err != nil {
		return err
	}
	return chpush.Seal(ctx, db, gen) // so that a copy that is lost later is made again
}
