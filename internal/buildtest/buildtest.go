// Package buildtest makes real day tables for the tests of packages that read them.
package buildtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// Shop is what to build.
type Shop struct {
	Config   widetable.Config
	Files    map[string]string // contents by relative path
	Dir      string            // where the files are; a new folder by default
	Day      tags.Date
	Zone     *time.Location // UTC by default
	Previous *generation.Generation

	Build        int64 // one that no other test has, by default
	LivePosition uint64
}

var builds atomic.Int64

// Open connects to a database that is dropped when the test ends.
func Open(t testing.TB) *clickhouse.DB {
	t.Helper()
	return Connect(t, enginetest.ClickHouse(t))
}

// Connect opens a connection that is closed when the test ends.
func Connect(t testing.TB, config clickhouse.Config) *clickhouse.DB {
	t.Helper()
	db, err := clickhouse.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

// Prepare writes the shop's files and reads them, as a new build.
func Prepare(t testing.TB, db *clickhouse.DB, shop Shop) (*widetable.Merge, error) {
	t.Helper()
	dir := cmp.Or(shop.Dir, t.TempDir())
	for name, contents := range shop.Files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return widetable.Prepare(t.Context(), db, widetable.Job{
		Config: shop.Config, Base: dir, Scratch: t.TempDir(), Names: generation.Names{Instance: "test", Build: cmp.Or(shop.Build, builds.Add(1))},
		Day: shop.Day, Zone: cmp.Or(shop.Zone, time.UTC), Previous: shop.Previous, LivePosition: shop.LivePosition,
	})
}

// Load makes a merge's day table, which must need no repair.
func Load(t testing.TB, db *clickhouse.DB, merge *widetable.Merge) {
	t.Helper()
	gen := merge.Generation
	if err := chpush.Begin(t.Context(), db, gen, merge); err != nil {
		t.Fatal(err)
	}
	if err := chpush.Load(t.Context(), gen, merge); err != nil {
		t.Fatal(err)
	}
	if result, err := chpush.Reconcile(t.Context(), db, gen, merge); err != nil || len(result.Repairs) > 0 {
		t.Fatalf("reconcile: repairs %+v, error %v", result.Repairs, err)
	}
}

// Build is Prepare and Load.
func Build(t testing.TB, db *clickhouse.DB, shop Shop) *generation.Generation {
	t.Helper()
	merge, err := Prepare(t, db, shop)
	if err != nil {
		t.Fatal(err)
	}
	Load(t, db, merge)
	return merge.Generation
}

// Rows reads a whole day table: each product's values by tag, as the API would
// print them, with no entry for a missing one.
func Rows(t testing.TB, db *clickhouse.DB, gen *generation.Generation) map[string]map[string]string {
	t.Helper()
	all := gen.Catalogue.Tags
	query := fmt.Sprintf("SELECT %s, %s FROM %s", generation.KeyColumn, sqltext.Join(all, func(tag *tags.Tag) string { return tag.Storage.Column }), gen.Table())
	rows := map[string]map[string]string{}
	err := db.Read(t.Context(), query, func(block []vector.Vector) error {
		for i := range block[0].Rows() {
			row := map[string]string{}
			for j, tag := range all {
				if value := tag.Value(&block[j+1], i); value != nil && tag.Name != gen.Catalogue.Key {
					row[tag.Name] = fmt.Sprint(tags.JSON(value, gen.Zone.Location))
				}
			}
			rows[string(block[0].Text(i))] = row
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
