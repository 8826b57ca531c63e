package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestAHundredThousandKeysWorkInARuleAndAsPins(t *testing.T) {
	t.Parallel()
	// They are as long as a hash in hex, and one in a hundred is a product's.
	keys := make([]string, 100_000)
	catalogue := []string{"sku,price", "other,1"}
	for i := range keys {
		if keys[i] = fmt.Sprintf("%064d", i); i%100 == 0 {
			catalogue = append(catalogue, keys[i]+",2")
		}
	}
	rule := "sku in ('" + strings.Join(keys, "', '") + "')"
	shop := newShop(t, object{"products": object{"path": "products.csv", "key": "sku"}}, map[string]string{
		"products.csv": strings.Join(catalogue, "\n"), "rule.txt": "\uFEFF" + rule + "\r\n", "keys.txt": strings.Join(keys, "\n"), "empty.txt": "\n",
	})
	srv := shop.serve("serve")
	srv.build("2026-03-01")
	for _, engine := range engines {
		got := srv.call("POST /select", object{"rule": rule, "engine": engine})
		wantFields(t, engine, got, "{count: 1000, engine: "+map[string]string{"": "cache"}[engine]+engine+"}")
	}
	wantFields(t, "select", shop.json("select", "@rule.txt"), "{count: 1000}")
	wantText(t, shop.refuse("select", "@empty.txt"), "file is empty")

	shop.run("pools", "save", "listed", "--rule", "@rule.txt")
	shop.run("pools", "save", "pinned", "--rule", "price < 2")
	shop.run("pools", "pin", "pinned", "--file", "keys.txt")
	wantFields(t, "by a rule", srv.call("POST /pools/listed/publish", nil), "{count: 1000}")
	wantFields(t, "by pins", srv.call("POST /pools/pinned/publish", nil), "{count: 1001}")
}
