package selection_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/tags"
)

var benchProducts = flag.Int("products", 1_000_000, "how many products to benchmark on")

// loadRandom makes a day table with keys in no order, and two tags: sales, from
// 0 to 59,999, and brand, from 0 to 999.
func loadRandom(t testing.TB, products int) (*clickhouse.DB, *generation.Generation) {
	t.Helper()
	whole := func(name string, top uint64) *tags.Tag {
		return &tags.Tag{
			Name: name, Type: tags.Int, Stats: tags.Stats{MinCode: 1, MaxCode: top},
			Storage: tags.Storage{Column: name, Form: tags.Steps, Bits: 16, Step: 1, Top: top},
		}
	}
	key := &tags.Tag{Name: "sku", Type: tags.String, Storage: tags.Storage{Column: generation.KeyColumn, Form: tags.Text}}
	db, gen := buildtest.Open(t), &generation.Generation{
		Names: generation.Names{Instance: "test", Build: 1}, Zone: generation.Zone{Location: time.UTC},
		Products: uint64(products), Catalogue: tags.NewCatalogue(key, whole("sales", 60_000), whole("brand", 1000)),
	}
	gen.Catalogue.Key = key.Name
	must(t, db.Exec(t.Context(), fmt.Sprintf(`CREATE TABLE %s ENGINE = MergeTree ORDER BY number AS
		SELECT toUInt32(n) AS number, concat('P', toString(n * 7919 %% 1000000007)) AS key,
		toUInt16(cityHash64(n, 1) %% 60000 + 1) AS sales, toUInt16(cityHash64(n, 2) %% 1000 + 1) AS brand
		FROM (SELECT number AS n FROM numbers(1, %d))`, gen.Table(), products)))
	must(t, db.Exec(t.Context(), fmt.Sprintf("CREATE VIEW %s AS SELECT key, number FROM %s", gen.Names.NumbersTable(), gen.Table())))
	return db, gen
}

func warmCache(t testing.TB, db *clickhouse.DB, gen *generation.Generation) *columns.Cache {
	t.Helper()
	cache := columns.New(columns.DefaultConfig(), db)
	t.Cleanup(cache.Close)
	cache.Warm(gen)
	must(t, cache.Wait(t.Context()))
	return cache
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// BenchmarkPools times what pools ask of the engines, where half of all products match.
func BenchmarkPools(b *testing.B) {
	ctx := b.Context()
	db, gen := loadRandom(b, *benchProducts)
	cache := warmCache(b, db, gen)
	half, err := selection.Compile(gen, "brand < 500", nil)
	must(b, err)
	order, err := selection.ResolveSort(gen.Catalogue, []string{"-sales"})
	must(b, err)
	run := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, work())
			}
		})
	}
	run("read the keys", func() error { _, err := selection.NewReader(db, nil).Keys(ctx, gen); return err })
	for _, route := range []struct {
		name   string
		reader *selection.Reader
		engine selection.Engine
	}{
		{"clickhouse", selection.NewReader(db, nil), selection.DayTable{DB: db}},
		{"cache", selection.NewReader(db, cache), cache},
	} {
		_, err := route.reader.Keys(ctx, gen)
		must(b, err)
		matched, err := route.reader.Matching(ctx, gen, half.Cond)
		must(b, err)
		others, err := selection.Compile(gen, "not in pool 'half' and sales > 100", func(string, *tags.Date) (*members.Set, error) { return members.NewSet(matched), nil })
		must(b, err)
		run(route.name+"/count outside a pool", func() error {
			_, err := route.engine.Counts(ctx, gen, []rule.Cond{rule.Lower(others.Cond)})
			return err
		})
		run(route.name+"/bitmap", func() error { _, err := route.reader.Matching(ctx, gen, half.Cond); return err })
		scan := func(name string, query selection.ScanQuery, stopAt int) {
			query.Cond, query.Order = half.Cond, order
			run(route.name+"/"+name, func() error {
				left := stopAt
				return route.reader.Scan(ctx, gen, query, func(uint32, [][]selection.Stored) bool { left--; return left != 0 })
			})
		}
		brand := []*tags.Tag{gen.Catalogue.Lookup("brand")}
		scan("best 500", selection.ScanQuery{Limit: 500}, 0)
		scan("best 500 and the bitmap", selection.ScanQuery{Limit: 500, Matched: roaring.New()}, 0)
		scan("best 2,000 with a cap", selection.ScanQuery{Tags: brand}, 2000)
		scan("all with a cap", selection.ScanQuery{Tags: brand}, 0)
	}
}
