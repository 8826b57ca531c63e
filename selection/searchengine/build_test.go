package searchengine_test

import (
	"slices"
	"testing"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/espush/pushtest"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection/searchengine"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// Choosing indices relies on how a build spells the paths of categories.
func TestRealBuildIsAnsweredFromSeveralIndices(t *testing.T) {
	shop, db := ruletest.Shops().Example(3), buildtest.Open(t)
	// The other types are tested on tables that are written directly.
	shop.Columns = slices.DeleteFunc(shop.Columns, func(c ruletest.Column) bool { return c.Type != tags.String && c.Type != tags.Bool })
	config := widetable.Config{Tags: map[string]widetable.TagConfig{}}
	config.Products.Path, config.Products.Key = "products.jsonl", ruletest.Key
	config.Products.Title, config.Products.Category = ruletest.Title, []string{ruletest.Category, "brand"}
	for name, kind := range shop.Types() {
		config.Tags[name] = widetable.TagConfig{Type: kind}
	}
	gen := buildtest.Build(t, db, buildtest.Shop{Config: config, Files: map[string]string{"products.jsonl": shop.JSONLines()}, Day: shop.Day, Zone: shop.Zone})

	url, prefix := enginetest.Search(t)
	client, err := search.Open(search.Config{URLs: []string{url}, Prefix: prefix, ProductsPerIndex: len(shop.Rows) / 4})
	must(t, err)
	defer client.Close()
	espush.Plan(gen, client.Config())
	pusher := espush.New(client, db)
	must(t, pusher.Push(t.Context(), gen, pushtest.Loaded(), nil))
	report, err := pusher.Reconcile(t.Context(), gen, nil)
	must(t, err)
	if len(gen.Indices) < 2 || len(report.Repairs) > 0 {
		t.Fatalf("%d indices needed the repairs %+v", len(gen.Indices), report.Repairs)
	}
	x := indexed{shop, gen, client, searchengine.New(client)}
	for _, row := range shop.Rows {
		if brand, ok := row["brand"].(string); ok {
			x.check(t, "brand = "+rule.QuoteText(brand))
		}
	}
	rules := shop.Rules()
	for i := range 100 {
		x.check(t, rules.Example(i))
	}
}
