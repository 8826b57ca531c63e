package selectiontest

import (
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags"
)

// Matching returns those of rows that the reference evaluator selects.
func (f *Fixture) Matching(t *testing.T, text string, rows []ruletest.Row) []ruletest.Row {
	t.Helper()
	parsed, err := rule.Parse(text)
	must(t, err)
	return slices.DeleteFunc(slices.Clone(rows), func(row ruletest.Row) bool { return !f.Shop.Holds(parsed, row) })
}

// SortRows sorts by entries such as "-price", with missing values last.
func SortRows(rows []ruletest.Row, entries []string) {
	slices.SortFunc(rows, func(a, b ruletest.Row) int {
		for _, name := range entries {
			direction := 1
			if name[0] == '-' {
				name, direction = name[1:], -1
			}
			switch x, y := a[name], b[name]; {
			case x == nil && y == nil:
			case x == nil:
				return 1
			case y == nil:
				return -1
			case tags.Compare(x, y) != 0:
				return direction * tags.Compare(x, y)
			}
		}
		return 0
	})
}

// Grocer returns a shop of six products, small enough to check by eye. Its day
// is 2026-03-01.
func Grocer() *ruletest.Shop {
	day := tags.DateOf(time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC))
	price := decimal.RequireFromString
	shop := &ruletest.Shop{
		Reference: ruletest.Reference{Day: day, Zone: time.UTC},
		Columns: []ruletest.Column{
			{Name: ruletest.Key, Type: tags.String}, {Name: ruletest.Title, Type: tags.String}, {Name: ruletest.Category, Type: tags.String},
			{Name: "price", Type: tags.Decimal, Scale: 2}, {Name: "stock", Type: tags.Int}, {Name: "weight", Type: tags.Float},
			{Name: "labels", Type: tags.List}, {Name: "listed", Type: tags.Day},
		},
	}
	for _, values := range [][]tags.Value{
		{"7", "Whole milk", "Dairy", price("1.10"), int64(5), 1e16, []string{"Organic", "local"}, day},
		{"007", "Milk chocolate", "Sweets", price("2.20"), int64(0), 1.0, []string{"vegan"}, day - 1},
		{"10", "Butter", "Dairy", price("2.20"), int64(100), -1e16, []string{"Organic"}, nil},
		{"a", "Oat milk", "Drinks", price("3.05"), nil, 0.5, []string{"Organic", "vegan"}, day - 30},
		{"B", "Oat milk", nil, nil, int64(1), nil, nil, nil},
		{"c", nil, "Dairy", price("0.10"), int64(5), nil, []string{"no gluten"}, day},
	} {
		row := ruletest.Row{}
		for i, value := range values {
			row[shop.Columns[i].Name] = value
		}
		shop.Rows = append(shop.Rows, row)
	}
	return shop
}
