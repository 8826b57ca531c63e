package live

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A build from files that hold the updated values is the reference.
func TestDerivedTagsAreWhatABuildWouldGive(t *testing.T) {
	const config = `
products:
  path: products.csv
  key: sku
  columns: {double: {formula: stock * 2}}
  parent: style
  siblings:
    sizes: {fn: count, where: "stock > 0 or (cost < 2 and not price in (0, 0.07))"}
    units: {fn: sum, of: stock, where: "rate is not missing"}
    value: {fn: sum, of: price}
    mean: {fn: avg, of: price}
    cheapest: {fn: min, of: cost, where: "stock > 0"}
    best: {fn: max, of: margin}
    last: {fn: max, of: sku, where: "stock > 0 and sku contains '1'"}
    prices: {fn: count_distinct, of: price}
tags:
  price: {type: decimal, live: true}
  stock: {type: int, live: true}
  rate: {type: float, live: true}
  share: {formula: stock / units}
  margin: {formula: (price - cost) / price}
  worth: {formula: -margin * stock + rate * rate + double, default: 0.5}`
	random := rand.New(rand.NewPCG(1, 2))
	choices := map[string][]string{
		"price": {"", "0", "19.99", "0.07", "-3", "123456.654321"}, "stock": {"", "0", "3", "-7", "9007199254740993"}, "rate": {"", "0.1", "1e200", "-2.5"},
	}
	names, rows := []string{"price", "stock", "rate"}, make([]map[string]string, 60)
	draw := func(name string) string { return choices[name][random.IntN(len(choices[name]))] }
	for i := range rows {
		rows[i] = map[string]string{"price": draw("price"), "stock": draw("stock"), "rate": draw("rate")}
	}
	file := func() string {
		text := "sku,style,cost,price,stock,rate\n"
		for i, row := range rows {
			text += fmt.Sprintf("p%d,%s,%s,%s,%s,%s\n", i, []string{"", "x", "y", "z", fmt.Sprint(i / 15)}[i%5], []string{"", "1.1", "7.35"}[i%3], row["price"], row["stock"], row["rate"])
		}
		return text
	}
	s := newShop(t, Config{})
	s.build("2026-03-01", config, "products.csv", file())
	for range 20 {
		updates := make([]string, 10)
		for j := range updates {
			i, name := random.IntN(len(rows)), names[random.IntN(len(names))]
			rows[i][name] = draw(name)
			updates[j] = update(fmt.Sprint("p", i), "", strings.Replace(fmt.Sprintf("%q: %s ", name, rows[i][name]), ":  ", ": null", 1))
		}
		s.send(len(updates), 0, updates...)
	}
	rebuilt := newShop(t, Config{})
	rebuilt.build("2026-03-01", config, "products.csv", file())
	for _, server := range []*shop{s, s.another()} {
		if diff := cmp.Diff(rebuilt.rows(rebuilt.gen), server.rows(s.gen)); diff != "" {
			t.Errorf("-built +live:\n%s", diff)
		}
	}
}
