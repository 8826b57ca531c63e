package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/enginetest"
)

// The Complete Journey data set: a year of a grocer's sales. The wanted values
// were computed from its files without assort.
func TestGrocerGivesTheKnownValuesEveryWay(t *testing.T) {
	data := enginetest.Data(t, "completejourney")
	text, err := os.ReadFile(filepath.Join(data, "assort.yaml"))
	must(t, err)
	var config object
	must(t, yaml.Unmarshal(text, &config))
	shop := newShop(t, config, nil)
	for _, name := range []string{"products.csv", "transactions.csv", "households.csv"} {
		must(t, os.Symlink(filepath.Join(data, name), filepath.Join(shop.dir, name)))
	}

	built := shop.json("build", "--day", "2018-01-01")
	server := shop.serve("serve")
	server.awaitCache()
	for _, report := range []object{built, server.call("GET /builds/1", nil)} {
		wantFields(t, "the build", report, `{state: published, day: "2018-01-01", products: 92331, sources: [
			{name: products, rows: 92331, loaded: 92331, rejected: 0},
			{name: sales, rows: 75000, loaded: 75000, rejected: 0, unmatched: 222}]}`)
		leaves := report["categories"].([]any)
		if len(leaves) != 350 {
			t.Errorf("got %d leaves; want 350", len(leaves))
		}
		for _, leaf := range leaves {
			wantFields(t, leaf, leaf.(object), fmt.Sprintf("{clickhouse: %v, search: %[1]v}", leaf.(object)["source"]))
		}
	}

	type question struct {
		command []string
		body    object
		want    string
	}
	const funnel = "department = 'GROCERY' and brand = 'Private' and revenue_30d >= 5"
	questions := []question{
		{[]string{"select", funnel, "--funnel"}, object{"rule": funnel, "funnel": true},
			`{count: 134, funnel: [{count: 39023}, {count: 8863}, {count: 134}]}`},
		{[]string{"select", "--sort", "-revenue_30d", "--limit", "3"}, object{"sort": []string{"-revenue_30d"}, "limit": 3},
			`{count: 92331, items: [{key: "6534178", tags: {revenue_30d: 1189.47}}, {key: "6533765", tags: {revenue_30d: 157.00}},
			{key: "1106523", tags: {revenue_30d: 106.28}}]}`},
		{[]string{"query", "--by", "department", "--measure", "sold=sum:revenue", "--sort", "-sold", "--limit", "3"},
			object{
				"dimensions": []string{"department"}, "measures": []object{{"name": "sold", "fn": "sum", "of": "revenue"}},
				"sort": []string{"-sold"}, "limit": 3,
			},
			`{rows: [{department: GROCERY, sold: 118661.98}, {department: DRUG GM, sold: 29563.43}, {department: PRODUCE, sold: 16686.42}],
			total: {sold: 233930.57}}`},
	}
	for rule, count := range map[string]int{
		"product_category != 'SOUP'":        91353,
		"package_size is missing":           30586,
		"product_type contains 'choc'":      2053,
		"revenue = 0":                       71527,
		"revenue = 5.97":                    40,
		"last_sold within 7 days":           1079,
		"senior_units > 0 and buyers >= 10": 541,
		"lines_90d >= 3":                    1575,
	} {
		questions = append(questions, question{[]string{"select", rule}, object{"rule": rule}, fmt.Sprintf("{count: %d}", count)})
	}
	for _, engine := range engines {
		for _, q := range questions {
			q.body["engine"] = engine
			for way, answer := range map[string]object{
				"command": shop.json(append(q.command, "--engine", engine)...),
				"API":     server.call("POST /"+q.command[0], q.body),
			} {
				wantFields(t, fmt.Sprint(way, q.body), answer, q.want)
				if answer["engine"] != cmp.Or(engine, "cache") {
					t.Errorf("%s %v was answered by %v", way, q.body, answer["engine"])
				}
			}
		}
	}

	shop.run("select", "product_category != 'SOUP'", "--sort", "-revenue", "--columns", "revenue", "--out", "all.csv")
	keys := map[string]bool{}
	lines := strings.Split(strings.TrimSpace(shop.read("all.csv")), "\n")[1:]
	for _, line := range lines {
		key, _, _ := strings.Cut(line, ",")
		keys[key] = true
	}
	if len(lines) != 91353 || len(keys) != len(lines) {
		t.Errorf("the file has %d rows of %d products; want 91353 of each", len(lines), len(keys))
	}
}
