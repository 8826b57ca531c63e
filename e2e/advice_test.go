package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestScoresExamplesAndTargetsFromTheCommandLine(t *testing.T) {
	products, examples := "sku,aisle,sales,returns\n", "sku\n"
	for i := range 400 {
		products += fmt.Sprintf("p%d,%s,%d,%d\n", i, []string{"tea", "jam", "soap", "rice"}[i%4], i, i*37%101)
		if i >= 200 && i%8 == 0 {
			examples += fmt.Sprintf("p%d\n", i)
		}
	}
	config := object{"products": object{"path": "products.csv", "key": "sku"}, "search": object{"enabled": false}}
	shop := newShop(t, config, map[string]string{"products.csv": products, "examples.csv": examples})
	server := shop.serve("serve")
	server.build("2026-03-01")

	wantFields(t, "a score", shop.json("select", "--score", "sales=50%", "--within", "aisle", "--shares", "--limit", "1"),
		`{items: [{key: p396, tags: {_score: 0.5}, shares: [{tag: sales, value: 396, rank: 1, share: 0.5}]}]}`)
	wantFields(t, "a target", shop.json("target", "10", "aisle = 'tea' and sales > 1"),
		`{rule: "aisle = 'tea' and sales >= 360", threshold: 360, count: 10, before: 99}`)

	server.call("PUT /pools/tea", object{"rule": "aisle = 'tea' and sales >= 200", "limit": 45})
	server.call("POST /pools/tea/publish", object{"force": true})
	for _, given := range [][]string{{"--file", "examples.csv"}, {"--pool", "tea"}} {
		found := shop.json(append([]string{"similar", "--limit", "1"}, given...)...)
		wantFields(t, given, found, `{count: 50, coverage: 1, lift: 8, tentative: false, items: [{matches: true, tags: {aisle: tea}}]}`)
		if rule := fmt.Sprint(found["rule"]); !strings.Contains(rule, "aisle = 'tea'") || !strings.Contains(rule, "sales >= 200") {
			t.Errorf("%v gave %s", given, rule)
		}
	}
}
