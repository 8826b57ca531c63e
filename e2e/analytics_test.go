package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/enginetest"
)

// The wanted values were computed from the Complete Journey files without assort.
func TestGrocersSalesGiveTheKnownValuesFromRollupsAndRawRows(t *testing.T) {
	t.Parallel()
	data := enginetest.Data(t, "completejourney")
	text, err := os.ReadFile(filepath.Join(data, "assort.yaml"))
	must(t, err)
	var config object
	must(t, yaml.Unmarshal(text, &config))
	config["rollups"] = object{"sources": object{"sales": [][]string{{"department", "product_category"}, {"department"}, {"aisle"}}}}
	shop := newShop(t, config, nil)
	for _, name := range []string{"products.csv", "transactions.csv", "households.csv"} {
		must(t, os.Symlink(filepath.Join(data, name), filepath.Join(shop.dir, name)))
	}
	shop.run("build", "--day", "2018-01-01")
	wantText(t, fmt.Sprint(shop.json("rollups")["problems"]), `"aisle" is neither a column nor a tag`)
	shop.serve("serve")

	soup := []string{"query", "--source", "sales", "--rule", "product_category = 'SOUP'", "--by", "time:quarter", "--to", "2017-12-31", "--measure", "homes=count_distinct:household_id"}
	sold := []string{"query", "--source", "sales", "--rule", "not department is missing or department is missing", "--by", "department", "--to", "2017-12-31", "--measure", "sold=sum:sales_value", "--top", "3"}
	for _, q := range []struct {
		command      []string
		rollup, want string
	}{
		{soup, "sales by department, product_category, day", `{rows: [{"time:quarter": "2017-01-01", homes: 289}, {homes: 206}, {homes: 224}, {homes: 336}], total: {homes: 764}}`},
		{sold, "sales by department, day", `{rows: [{department: GROCERY, sold: 118661.98}, {department: DRUG GM, sold: 29563.43}, {department: PRODUCE, sold: 16686.42}],
			other: [{sold: 69018.74}], total: {sold: 233930.57}}`},
	} {
		rolled, raw := shop.json(q.command...), shop.json(append(q.command, "--engine", "clickhouse")...)
		wantFields(t, "from a rollup", rolled, q.want)
		if wantFields(t, "from raw rows", raw, q.want); rolled["rollup"] != q.rollup || raw["rollup"] != nil {
			t.Errorf("%v was answered from %v, and then from %v", q.command, rolled["rollup"], raw["rollup"])
		}
	}
	wantFields(t, "all lines", shop.json("query", "--source", "sales"), `{total: {count: 75000}}`)

	shop.run(append(sold, "--save", "Best departments")...)
	wantText(t, shop.run("views"), "Best departments")
	wantText(t, shop.run("views", "run", "best departments"), "(other)", "69018.74")
	shop.run("views", "delete", "Best departments")
	wantText(t, shop.refuse("views", "run", "Best departments"), "0 views")
}

func TestAPoolIsMeasuredByEachDaysSnapshot(t *testing.T) {
	t.Parallel()
	const head = "sku,aisle,price\n"
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku", "category": []string{"aisle"}},
		"sources":  []object{{"name": "sales", "path": "sales.csv", "key": "sku", "time": "day", "features": object{"buyers": object{"fn": "count_distinct", "of": "buyer"}}}},
	}, map[string]string{
		"products.csv": head + "a,tea,1\nb,tea,9\nc,pans,9\n",
		"sales.csv":    "sku,day,buyer,paid\na,2026-03-01,u1,1.5\nb,2026-03-01,u2,9\nc,2026-03-01,u3,7\na,2026-03-02,u2,8\nb,2026-03-02,u1,2.25\n",
	})
	server := shop.serve("serve")
	server.build("2026-03-01")
	server.call("PUT /pools/cheap", object{"rule": "price < 5"})
	server.call("POST /pools/cheap/publish", object{"force": true})
	shop.write(map[string]string{"products.csv": head + "a,tea,8\nb,tea,2\nc,pans,9\n"})
	server.build("2026-03-02")
	server.build("2026-03-03")
	wantFields(t, "the pool", shop.json("pools", "performance", "cheap"), `{days: [
		{day: "2026-03-01", members: 1, pool: {sum_paid: 1.5}, rest: {sum_paid: 9}},
		{day: "2026-03-02", pool: {sum_paid: 2.25}, rest: {sum_paid: 8}},
		{day: "2026-03-03", pool: {count: 0}}],
		total: {pool: {sum_paid: 3.75, count_distinct_buyer: 1}, rest: {sum_paid: 17, count_distinct_buyer: 1}}}`)
}
