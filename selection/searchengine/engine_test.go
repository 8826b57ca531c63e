package searchengine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/espush/pushtest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/searchengine"
	"github.com/assort-dev/assort/tags"
)

// indexed is a shop in the search engine.
type indexed struct {
	*ruletest.Shop
	gen    *generation.Generation
	client *search.Client
	engine selection.Engine
}

// push indexes a shop. If large, it is laid out as a large catalogue would be.
func push(t *testing.T, shop *ruletest.Shop, table *pushtest.Table, large bool) indexed {
	t.Helper()
	gen, client := table.Gen, table.Client(t)
	config := table.Config
	if large {
		const factor = 10_000_000
		gen.Products *= factor
		config.ProductsPerIndex = int(gen.Products) / 3
	}
	table.Insert(t, nil)
	espush.Plan(gen, config)
	must(t, espush.New(client, table.DB).Push(t.Context(), gen, pushtest.Loaded(), nil))
	return indexed{shop, gen, client, searchengine.New(client)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%.600v", err)
	}
}

func (x indexed) compile(t *testing.T, text string) *rule.Compiled {
	t.Helper()
	compiled, err := rule.Compile(text, rule.Env{Catalogue: x.gen.Catalogue, Today: x.Day, Zone: x.Zone})
	must(t, err)
	return compiled
}

func (x indexed) page(t *testing.T, text string, order ...selection.Order) (selection.Page, error) {
	t.Helper()
	query := selection.PageQuery{Cond: rule.Lower(x.compile(t, text).Cond), Order: order, Limit: selection.MaxLimit + 1}
	return x.engine.Page(t.Context(), x.gen, query)
}

// check holds the products and the funnel of a rule to the reference.
func (x indexed) check(t *testing.T, text string) {
	t.Helper()
	want, err := x.Select(text)
	must(t, err)
	page, err := x.page(t, text)
	must(t, err)
	if diff := cmp.Diff(want, keys(page.Hits)); diff != "" || page.Count != uint64(len(want)) {
		t.Fatalf("%.300s: counted %d of %d (-want +got):\n%.2000s", text, page.Count, len(want), diff)
	}
	var (
		steps []rule.Cond
		texts []string
		left  []uint64
	)
	for _, step := range x.compile(t, text).Steps {
		steps, texts = append(steps, rule.Lower(step.Cond)), append(texts, "("+step.Text+")")
		passed, err := x.Select(strings.Join(texts, " and "))
		must(t, err)
		left = append(left, uint64(len(passed)))
	}
	if len(steps) == 0 {
		return
	}
	counts, err := x.engine.Counts(t.Context(), x.gen, steps)
	must(t, err)
	if !slices.Equal(counts, left) {
		t.Fatalf("%.300s: the funnel is %v, want %v", text, counts, left)
	}
}

func keys(hits []selection.Hit) (keys []string) {
	for _, hit := range hits {
		keys = append(keys, hit.Key)
	}
	return keys
}

func wantUnsupported(t *testing.T, err error, words ...string) {
	t.Helper()
	if !errors.Is(err, selection.ErrUnsupported) {
		t.Fatalf("got %.300v, want a refusal", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func TestRandomRulesSelectWhatTheReferenceDoes(t *testing.T) {
	for seed := range 6 {
		t.Run(fmt.Sprint("shop ", seed), func(t *testing.T) {
			shop := ruletest.Shops().Example(seed)
			table := pushtest.New(t, shop, [][]string{nil, {"all", "name.en"}, {ruletest.Category}}[seed%3]...)
			for i, tag := range table.Gen.Catalogue.Tags {
				_, last := tag.Storage.CodeSpan()
				if tag.Type == tags.Bool || tag.Type == tags.String && tag.Storage.Coded() {
					tag.Storage.Common = uint64(seed+i) % (last + 1) // a wrong estimate must do no harm
				} else {
					table.Config.Index.Names = append(table.Config.Index.Names, tag.Name)
				}
			}
			x := push(t, shop, table, seed%2 == 0)
			rules := shop.Rules()
			for i := range 100 {
				x.check(t, rules.Example(i))
			}
		})
	}
}

// plainShop has a key, a title, a category, a brand, a list and a number.
func plainShop(rows int, row func(i int) ruletest.Row) *ruletest.Shop {
	shop := &ruletest.Shop{Columns: []ruletest.Column{
		{Name: ruletest.Key, Type: tags.String}, {Name: ruletest.Title, Type: tags.String}, {Name: ruletest.Category, Type: tags.String},
		{Name: "brand", Type: tags.String}, {Name: "colours", Type: tags.List}, {Name: "stock", Type: tags.Int},
	}}
	for i := range rows {
		shop.Rows = append(shop.Rows, row(i))
	}
	return shop
}

func TestLargeCatalogue(t *testing.T) {
	shop := plainShop(3000, func(i int) ruletest.Row {
		row := ruletest.Row{ruletest.Key: fmt.Sprint(i), ruletest.Category: fmt.Sprint("d", i%3), "stock": int64(i)}
		if i%7 != 0 {
			row[ruletest.Title], row["brand"] = fmt.Sprint("Kettle ", i), fmt.Sprint("b", i%2500)
			row["colours"] = []string{fmt.Sprint("c", i%100), fmt.Sprint("d", i%90)}
		}
		return row
	})
	x := push(t, shop, pushtest.New(t, shop), true)
	var many, alternatives []string
	for i := range 70_000 {
		many = append(many, fmt.Sprintf("'%d'", 2*i))
	}
	for i := range 900 {
		alternatives = append(alternatives, fmt.Sprintf("title ends with ' %d'", i))
	}
	for name, text := range map[string]string{
		"one of many brands":              "brand = 'b5'",
		"most brands":                     "brand contains 'b' and brand != 'b5'",
		"no brand":                        "brand is missing",
		"lists":                           "colours has all ('c1', 'd1') or colours is missing",
		"title that is indexed as text":   "title is not missing and title not contains 'LE 1'",
		"more keys than one clause takes": "sku not in (" + strings.Join(many, ",") + ")",
		"hundreds of conditions":          strings.Join(alternatives, " or "),
		"category that does not exist":    "brand != 'b1' and department = 'none' and brand != 'b2'",
		"categories that exclude another": "department = 'd0' and department = 'd1'",
	} {
		t.Run(name, func(t *testing.T) { x.check(t, text) })
	}

	t.Run("what is not indexed is refused by name", func(t *testing.T) {
		_, err := x.page(t, "stock > 5")
		wantUnsupported(t, err, `"stock"`, "search.index")
		_, err = x.page(t, "title = 'Kettle 1'")
		wantUnsupported(t, err, `"title"`, "search.index")
		_, err = x.page(t, "", selection.Order{Tag: x.gen.Catalogue.Lookup("brand")})
		wantUnsupported(t, err, `sort by "brand"`, "search.index")
	})
	t.Run("nesting is answered up to the limit and then refused", func(t *testing.T) {
		text := "brand = 'b1'"
		for i := range 28 {
			text = fmt.Sprintf("title contains '%d' %s (%s)", i%10, []string{"and", "or"}[i%2], text)
		}
		x.check(t, text)
		_, err := x.page(t, "title contains 'k' and ("+text+")")
		wantUnsupported(t, err, "nests")
	})
	t.Run("a category needs only its own index, and a lost index is never a short answer", func(t *testing.T) {
		lost := x.gen.Indices[x.gen.Leaves[2].Index]
		must(t, x.client.Do(t.Context(), esapi.IndicesDeleteRequest{Index: []string{lost}}, nil))
		x.check(t, "department in ('d0', 'd1') and title contains '1'")
		if _, err := x.page(t, "title contains '1'"); !errors.Is(err, fault.ErrUnavailable) {
			t.Errorf("got %v, want an outage", err)
		}
	})
}

func TestTextStaysText(t *testing.T) {
	long := strings.Repeat("长x", 10_000)
	texts := []string{
		`"}}` + "\n" + `{"delete":{"_id":"7"}}`, `\u0041 \`, "a* OR b?", "S", "E", "se", "a\x00b", "a", "a\x01", "a  b", "a b", "a\u2028b",
		"<b>&", "😀\uffff", "\uffff", "007", "7", "_all", "a/b#c", strings.Repeat("k", 511), strings.Repeat("k", 512), long + "1", long + "2",
	}
	shop := plainShop(len(texts), func(i int) ruletest.Row {
		key := texts[i]
		if len(key) > len(long) {
			key = fmt.Sprint("long", i)
		}
		return ruletest.Row{ruletest.Key: key, ruletest.Title: texts[i], "colours": []string{texts[i]}}
	})
	x := push(t, shop, pushtest.New(t, shop, "colours"), false)
	for _, text := range texts {
		whole, runes := rule.QuoteText(text), []rune(text)
		start, end := rule.QuoteText(string(runes[:min(len(runes), 600)])), rule.QuoteText(string(runes[max(0, len(runes)-3):]))
		for _, test := range []string{
			"title = " + whole, "sku = " + whole, "colours has none (" + whole + ")",
			"title contains " + end, "title starts with " + start, "title ends with " + end,
		} {
			x.check(t, test)
		}
		if len(text) < len(long) {
			x.check(t, "title > "+whole)
			x.check(t, "title <= "+whole)
		}
	}
	_, err := x.page(t, "title > "+rule.QuoteText(long))
	wantUnsupported(t, err, `"title"`)

	byTitle := selection.Order{Tag: x.gen.Catalogue.Lookup(ruletest.Title)}
	_, err = x.page(t, "", byTitle)
	wantUnsupported(t, err, `"title"`, "longer than")
	_, err = x.page(t, "title not contains '长'", byTitle)
	must(t, err)
}
