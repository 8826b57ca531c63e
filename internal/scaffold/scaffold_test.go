package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/demo"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
)

// save writes files into a new folder, and returns it and their paths in name order.
func save(t *testing.T, files map[string]string) (dir string, paths []string) {
	t.Helper()
	dir = t.TempDir()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		paths = append(paths, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), []byte(files[name]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir, paths
}

func inputs(paths []string) (all []widetable.Input) {
	for _, path := range paths {
		all = append(all, widetable.Input{Path: path})
	}
	return all
}

// load saves a draft and reads it as the commands do.
func load(t *testing.T, dir, text string) widetable.Config {
	t.Helper()
	path := filepath.Join(dir, "drafted.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := config.Load(path)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return loaded.Table
}

// outline puts each file's part on a line.
func outline(c widetable.Config) []string {
	describe := func(in widetable.Input) string {
		text := filepath.Base(in.Path) + " by " + in.Key
		if in.Sheet != "" {
			text += " on " + in.Sheet
		}
		if in.Where != "" {
			text += " where " + in.Where
		}
		if len(in.Drop) > 0 {
			text += fmt.Sprint(" drop ", in.Drop)
		}
		for _, name := range slices.Sorted(maps.Keys(in.Columns)) {
			if column := in.Columns[name]; column.Separator != "" {
				text += fmt.Sprintf(" split %s at %s", name, column.Separator)
			} else {
				text += fmt.Sprintf(" with %s as %s", name, column.Type)
			}
		}
		return text
	}
	lines := []string{fmt.Sprintf("%s: tree %v, title %s", describe(c.Products.Input), c.Products.Category, c.Products.Title)}
	if path := c.Products.CategoryPath.Column; path != "" {
		lines[0] += ", paths in " + path
	}
	if c.Products.Parent != "" {
		lines[0] += fmt.Sprintf(", parent %s gives %v", c.Products.Parent, c.Products.Inherit)
	}
	for _, s := range c.Sources {
		line := describe(s.Input)
		if len(s.Features) > 0 {
			line += fmt.Sprintf(" at %s: %s", s.Time, strings.Join(slices.Sorted(maps.Keys(s.Features)), " "))
		}
		lines = append(lines, line)
		for _, lookup := range s.Lookup {
			lines = append(lines, "  "+describe(lookup))
		}
	}
	return lines
}

// check drafts a config in dir, compares its outline, and builds it.
func check(t *testing.T, db *clickhouse.DB, dir string, paths, want []string) {
	t.Helper()
	draft, err := Config(t.Context(), inputs(paths), dir, func() (*clickhouse.DB, error) { return db, nil })
	if err != nil {
		t.Fatal(err)
	}
	text := draft.Text
	drafted := load(t, dir, text)
	if diff := cmp.Diff(want, outline(drafted)); diff != "" || len(draft.Questions) > 0 {
		t.Errorf("-want +got:\n%s\nfrom:\n%s", diff, text)
	}
	merge, err := buildtest.Prepare(t, db, buildtest.Shop{Config: drafted, Dir: dir, Day: synthetic.Day})
	if err != nil {
		t.Fatalf("%v from:\n%s", err, text)
	}
	for _, source := range merge.Sources {
		if source.Rejected > source.Rows/100 || source.Unmatched > source.Rows/2 {
			t.Errorf("%+v from:\n%s", source, text)
		}
	}
}

func TestDraftBuilds(t *testing.T) {
	db := buildtest.Open(t)
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"a lone file needs no telling names": {
			map[string]string{"export.csv": "ref,price\nA1,1.50\nA2,2\n"},
			[]string{"export.csv by ref: tree [], title "},
		},
		"levels go top first, whatever their order in the file": {
			map[string]string{"a.csv": "Name,Sub Category,Category,Category ID,SKU\nx,Tea,Drinks,1,01\ny,Coffee,Drinks,1,02\nz,Bread,Food,2,03\n"},
			[]string{"a.csv by SKU: tree [Category Sub Category], title Name"},
		},
		"a key is found by its values, and a clashing column is dropped": {
			map[string]string{
				"inventory.jsonl": `{"what": "B-2", "Price": 1, "left": 3}` + "\n" + `{"what": "B-1", "Price": 2, "left": 0}`,
				"range.csv":       "sku,title,price\nB-1,Mug,3\nB-2,Cup,4\n",
			},
			[]string{"range.csv by sku: tree [], title title", "inventory.jsonl by what drop [Price]"},
		},
		"an order's own id is not taken for the product's": {
			map[string]string{
				"orders.csv":   "id,qty,product_id,created_at\n1,1,3,2026-02-01 10:00:00\n2,2,1,2026-02-02 10:00:00\n",
				"products.csv": "id,name,qty\n1,Mug,5\n2,Cup,5\n3,Jug,5\n",
			},
			[]string{"products.csv by id: tree [], title name", "orders.csv by product_id at created_at: orders_count orders_count_30d orders_latest orders_qty qty_30d"},
		},
		"repeats without a time get no windows, and a lookup gives way in a clash": {
			map[string]string{
				"catalogue.csv": "sku\nA\nB\n",
				"lines.csv":     "sku,store,amount\nA,s1,1\nA,s2,2\nA,s1,3\nB,s1,4\n",
				"stores.csv":    "store,region,amount\ns1,East,9\ns2,West,9\n",
			},
			[]string{"catalogue.csv by sku: tree [], title ", "lines.csv by sku at : amount lines_count", "  stores.csv by store drop [amount]"},
		},
		"a lookup's id takes the name that the orders have for it": {
			map[string]string{
				"products.csv": "id,name\n1,Mug\n2,Cup\n3,Jug\n", "customers.csv": "id,segment\n1,VIP\n2,New\n", "orders.csv": "product_id,customer_id\n1,1\n1,2\n",
			},
			[]string{"products.csv by id: tree [], title name", "orders.csv by product_id at : distinct_customers orders_count", "  customers.csv by customer_id"},
		},
		"lists are split, and prose is not": {
			map[string]string{"p.csv": "sku,title,colour,sizes,address\n1,\"Mug, red\",red|blue,\"S, M\",\"1 High St, Ely\"\n2,\"Cup, red\",red,\"M, L\",\"2 Low St, Ely\"\n"},
			[]string{"p.csv by sku split colour at | split sizes at ,: tree [], title title"},
		},
		"names that mean something to YAML stay names": {
			map[string]string{"my: [shop] #1.csv": "no,商品名称,\"category: \"\"main\"\" # ${HOME}\",null\n1,奶,a,x|y\n2,茶,a,x\n"},
			[]string{`my: [shop] #1.csv by no split null at |: tree [category: "main" # ${HOME}], title 商品名称`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, paths := save(t, c.files)
			check(t, db, dir, paths, c.want)
		})
	}
}

func TestRealGrocerIsUnderstoodFromAnotherFolder(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(enginetest.Data(t, "completejourney"), "*.csv"))
	check(t, buildtest.Open(t), t.TempDir(), paths, []string{
		"products.csv by product_id: tree [department product_category], title product_type",
		"transactions.csv by product_id at transaction_timestamp: distinct_households quantity quantity_30d " +
			"sales_value sales_value_30d transactions_count transactions_count_30d transactions_latest",
		"  households.csv by household_id",
	})
}

func TestDemoShopIsUnderstood(t *testing.T) {
	dir := t.TempDir()
	if err := demo.Write(dir, synthetic.Day); err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, name := range []string{"customers.csv", "orders", "products.csv", "reviews.jsonl", "stock/dt=2026-02-28"} {
		paths = append(paths, filepath.Join(dir, name))
	}
	check(t, buildtest.Open(t), dir, paths, []string{
		"products.csv by sku split colours at |: tree [department category product_type], title title",
		"orders by sku at ordered_at: amount amount_30d distinct_customers orders_count orders_count_30d orders_latest quantity quantity_30d",
		"  customers.csv by customer_id",
		"reviews.jsonl by sku",
		"dt=2026-02-28 by sku",
	})
}

func TestParquetIsUnderstood(t *testing.T) {
	db, dir := buildtest.Open(t), t.TempDir()
	catalogue, err := synthetic.New(synthetic.Spec{Seed: 1, Products: 2000, Tags: 30})
	if err == nil {
		err = catalogue.Write(t.Context(), db, dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.parquet"))
	check(t, db, dir, paths, []string{
		"products.parquet by product_id: tree [department category], title title",
		"attributes.parquet by product_id",
		"metrics.parquet by product_id",
		"orders.parquet by product_id at ordered_at: amount amount_30d distinct_customers orders_count orders_count_30d orders_latest quantity quantity_30d",
	})
}

func TestAmbiguousDateIsAskedAndNotGuessed(t *testing.T) {
	db := buildtest.Open(t)
	dir, paths := save(t, map[string]string{"p.csv": "sku,listed\nA,01/02/2026\nB,03/04/2026\n"})
	draft, err := Config(t.Context(), inputs(paths), dir, nil)
	text := draft.Text
	if questions := draft.Questions; err != nil || len(questions) != 1 || !strings.Contains(questions[0], "format: DD/MM/YYYY") {
		t.Fatalf("got %v and:\n%s", err, text)
	}
	if _, err := buildtest.Prepare(t, db, buildtest.Shop{Config: load(t, dir, text), Dir: dir}); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("with the question open, the build gave %v", err)
	}
	answered := strings.Replace(text, "listed: {}", "listed: {format: DD/MM/YYYY}", 1)
	if _, err := buildtest.Prepare(t, db, buildtest.Shop{Config: load(t, dir, answered), Dir: dir}); err != nil {
		t.Errorf("with the question answered, the build gave %v", err)
	}
}

func TestFileWithNoPartIsRefused(t *testing.T) {
	const products = "id,name\n1,Mug\n2,Cup\n3,Jug\n"
	for want, files := range map[string]map[string]string{
		"has a different value in each row": {"a.csv": "x,y\n1,a\n1,a\n1,a\n1,a\n"},
		"is empty":                          {"a.csv": ""},
		"a header, but no rows":             {"a.csv": "sku,name\n"},
		"line 1: not valid JSON":            {"a.jsonl": "{oops}\n"},
		"nothing joins":                     {"products.csv": products, "weather.csv": "city,degrees\nEly,1\nRye,2\n"},
		"have the same columns":             {"products1.csv": products, "products2.csv": products},
	} {
		dir, paths := save(t, files)
		if _, err := Config(t.Context(), inputs(paths), dir, nil); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
