package searchengine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/espush/pushtest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

func TestPagesFollowTheOrderWithMissingValuesLast(t *testing.T) {
	for seed := range 3 {
		shop := ruletest.Shops().Example(10 + seed)
		table := pushtest.New(t, shop, "name.en")
		table.Config.ProductsPerIndex = 30 / (seed + 1)
		x := push(t, shop, table, false)
		sortable := slices.DeleteFunc(slices.Clone(x.gen.Catalogue.Tags), func(tag *tags.Tag) bool { return tag.Type == tags.List })
		for i, tag := range sortable {
			next := sortable[(i+1)%len(sortable)]
			x.checkOrder(t, 7, selection.Order{Tag: tag, Descending: seed%2 == 0})
			x.checkOrder(t, 7, selection.Order{Tag: tag, Descending: seed%2 == 1}, selection.Order{Tag: next, Descending: i%2 == 0})
		}
	}
}

// The engine skips documents that cannot make the page only in larger indices.
func TestDeepPagesLoseNothing(t *testing.T) {
	shop := plainShop(6000, func(i int) ruletest.Row {
		row := ruletest.Row{ruletest.Key: fmt.Sprint(i), ruletest.Category: fmt.Sprint(i % 2)}
		if i%3 != 0 {
			row["stock"], row[ruletest.Title] = int64(i*7919%500), fmt.Sprint(i*31%700)
		}
		return row
	})
	table := pushtest.New(t, shop)
	table.Config.ProductsPerIndex = 3000
	x := push(t, shop, table, false)
	for _, name := range []string{"stock", ruletest.Title} {
		for _, descending := range []bool{false, true} {
			x.checkOrder(t, 450, selection.Order{Tag: x.gen.Catalogue.Lookup(name), Descending: descending})
		}
	}
}

// checkOrder pages through the whole shop.
func (x indexed) checkOrder(t *testing.T, limit int, order ...selection.Order) {
	t.Helper()
	describe := func(number uint32, key string, value func(level int) tags.Value) string {
		text := fmt.Sprint(number, " ", key)
		for level := range order {
			text += fmt.Sprint(" ", tags.JSON(value(level), x.Zone))
		}
		return text
	}
	rows := make([]int, len(x.Rows))
	for i := range rows {
		rows[i] = i
	}
	slices.SortFunc(rows, func(a, b int) int { return compareRows(x.Rows[a], x.Rows[b], order) })
	var want, got []string
	for _, i := range rows {
		row := x.Rows[i]
		want = append(want, describe(pushtest.Number(i), row[ruletest.Key].(string), func(level int) tags.Value { return row[order[level].Tag.Name] }))
	}
	query := selection.PageQuery{Cond: rule.Const(true), Order: order, Limit: limit}
	for len(got) <= len(want) {
		page, err := x.engine.Page(t.Context(), x.gen, query)
		must(t, err)
		if page.Count != uint64(len(want)) {
			t.Fatalf("a page counts %d of %d products", page.Count, len(want))
		}
		for _, hit := range page.Hits {
			got = append(got, describe(hit.Number, hit.Key, func(level int) tags.Value { return hit.Sort[level].Decode(order[level].Tag) }))
		}
		if len(page.Hits) < limit {
			break
		}
		query.After = &page.Hits[limit-1].Position
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("by %s, descending %t (-want +got):\n%.2000s", order[0].Tag.Name, order[0].Descending, diff)
	}
}

func compareRows(a, b ruletest.Row, order []selection.Order) int {
	for _, level := range order {
		switch x, y := a[level.Tag.Name], b[level.Tag.Name]; {
		case x == nil && y == nil:
		case x == nil:
			return 1
		case y == nil:
			return -1
		case tags.Compare(x, y) == 0:
		case level.Descending:
			return tags.Compare(y, x)
		default:
			return tags.Compare(x, y)
		}
	}
	return strings.Compare(a[ruletest.Key].(string), b[ruletest.Key].(string))
}
