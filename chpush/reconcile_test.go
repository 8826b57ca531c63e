package chpush_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/widetable"
)

const products = 300

// shop has 100 products in each of three categories: p0, p3, ... are in c0.
func shop() buildtest.Shop {
	csv := "sku,cat,price\n"
	for i := range products {
		csv += fmt.Sprintf("p%d,c%d,%d\n", i, i%3, i)
	}
	config := widetable.Config{Products: widetable.Products{Input: widetable.Input{Path: "p.csv", Key: "sku"}, Category: []string{"cat"}}}
	return buildtest.Shop{Config: config, Files: map[string]string{"p.csv": csv}}
}

func load(t *testing.T, db *clickhouse.DB) *widetable.Merge {
	t.Helper()
	merge, err := buildtest.Prepare(t, db, shop())
	if err != nil {
		t.Fatal(err)
	}
	buildtest.Load(t, db, merge)
	return merge
}

// damage runs statements, in which TABLE is the table that holds rows, on every server.
func damage(t *testing.T, db *clickhouse.DB, gen *generation.Generation, statements []string) {
	t.Helper()
	table := gen.Table()
	if db.Cluster() != "" {
		table += "_shard"
	}
	ctx := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"mutations_sync": 2, "optimize_on_insert": 0})
	err := db.EachNode(ctx, func(node clickhouse.Node) error {
		for _, statement := range statements {
			if err := node.Exec(ctx, strings.ReplaceAll(statement, "TABLE ", table+" ")); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestReconcileRepairs(t *testing.T) {
	const lose = "DELETE FROM TABLE WHERE key = 'p1'"
	cases := []struct {
		name   string
		damage []string
		want   []string
	}{
		{"lost rows are pushed again", []string{"DELETE FROM TABLE WHERE key IN ('p1', 'p4', 'p5')"}, []string{"c1 98 pushed again", "c2 99 pushed again"}},
		{"a lost category is pushed again", []string{"DELETE FROM TABLE WHERE leaf = 0"}, []string{"c0 0 pushed again"}},
		{"doubled rows are merged away", []string{"INSERT INTO TABLE SELECT * FROM TABLE WHERE key IN ('p0', 'p3')"}, []string{"c0 102 optimized"}},
		{
			"a row lost and another doubled are found though the count is right",
			[]string{lose, "INSERT INTO TABLE SELECT * FROM TABLE WHERE key = 'p4'"}, []string{"c1 100 pushed again"},
		},
		{
			"a row with another value is found though count and keys are right",
			[]string{"INSERT INTO TABLE SELECT * REPLACE (t2 + 1000 AS t2) FROM TABLE WHERE key = 'p1'", "DELETE FROM TABLE WHERE key = 'p1' AND t2 < 1000"},
			[]string{"c1 100 pushed again"},
		},
		{
			"a row that no source gave is deleted",
			[]string{"INSERT INTO TABLE SELECT * REPLACE (9999 AS number, 77 AS leaf) FROM TABLE WHERE key = 'p1'"},
			[]string{"(unknown) 1 optimized", "(unknown) 1 pushed again"},
		},
	}
	for name, config := range map[string]clickhouse.Config{"one server": enginetest.ClickHouse(t), "two shards": enginetest.Shards(t, 2)} {
		db := buildtest.Connect(t, config)
		for _, c := range cases {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				merge := load(t, db)
				gen := merge.Generation
				whole := buildtest.Rows(t, db, gen)
				damage(t, db, gen, c.damage)
				result, err := chpush.Reconcile(t.Context(), db, gen, merge)
				if err != nil {
					t.Fatal(err)
				}
				var repairs []string
				for _, repair := range result.Repairs {
					repairs = append(repairs, fmt.Sprintf("%s %d %s", repair.Category, repair.Found, repair.Action))
				}
				if !slices.Equal(repairs, c.want) || !slices.Equal(result.Counts, []uint64{100, 100, 100}) {
					t.Errorf("got repairs %q and counts %v, want %q and 100 each", repairs, result.Counts, c.want)
				}
				if diff := cmp.Diff(whole, buildtest.Rows(t, db, gen)); diff != "" || len(whole) != products {
					t.Errorf("%d rows before the damage; after the repair (-want +got):\n%s", len(whole), diff)
				}
			})
		}
	}
}

// leaky is a source whose query always loses a product.
type leaky struct{ chpush.Source }

func (l leaky) Select(ctx context.Context, leaves []uint32) (context.Context, string) {
	ctx, query := l.Source.Select(ctx, leaves)
	return ctx, "SELECT * FROM (" + query + ") WHERE key != 'p2'"
}

func TestReconcileFailsWhenPushingAgainDoesNotHelp(t *testing.T) {
	db := buildtest.Open(t)
	merge := load(t, db)
	damage(t, db, merge.Generation, []string{"DELETE FROM TABLE WHERE key = 'p2'"})
	_, err := chpush.Reconcile(t.Context(), db, merge.Generation, leaky{merge})
	if want := "c2, with 99 rows for the source's 100"; err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func TestReconcileMeasuresEachTag(t *testing.T) {
	s := shop()
	s.Files["p.csv"] = "sku,cat,price\na,,5\nb,x,\nc,x,-2\nd,x,\n"
	catalogue := buildtest.Build(t, buildtest.Open(t), s).Catalogue
	price := catalogue.Lookup("price")
	got := []any{catalogue.Lookup("cat").Stats.Missing, price.Stats.Missing, price.Decode(price.Stats.MinCode), price.Decode(price.Stats.MaxCode)}
	if diff := cmp.Diff([]any{uint64(1), uint64(2), int64(-2), int64(5)}, got); diff != "" {
		t.Error(diff)
	}
}

func TestShardsShareTheRowsAndAreAllSwept(t *testing.T) {
	db := buildtest.Connect(t, enginetest.Shards(t, 2))
	old, served := load(t, db).Generation, load(t, db).Generation
	stranger := generation.Names{Instance: "other", Build: old.Names.Build}.Table(generation.DayRole)
	if err := db.Exec(t.Context(), "CREATE TABLE "+stranger+" (n UInt8) ENGINE = Memory"); err != nil {
		t.Fatal(err)
	}
	err := chpush.Sweep(t.Context(), db, served.Names.Instance, func(build int64, role string) bool {
		return build == served.Names.Build && role == generation.DayRole
	})
	if err != nil {
		t.Fatal(err)
	}
	err = db.EachNode(t.Context(), func(node clickhouse.Node) error {
		want := []string{served.Table(), served.Table() + "_shard"}
		if node.Shard == 1 {
			want = append(want, stranger, served.Names.NumbersTable())
		}
		var (
			tables []string
			rows   uint64
		)
		query := "SELECT arraySort(groupArray(name)), assumeNotNull((SELECT count() FROM " + want[1] + ")) FROM system.tables WHERE database = currentDatabase()"
		err := node.Row(t.Context(), query, &tables, &rows)
		if slices.Sort(want); !slices.Equal(tables, want) || rows < products/3 || rows > 2*products/3 {
			t.Errorf("shard %d has %d rows and tables %q, want about half the rows and %q", node.Shard, rows, tables, want)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
