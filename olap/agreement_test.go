package olap_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

const queriesPerShop = 40

func TestEveryEngineAgreesWithTheReference(t *testing.T) {
	selectiontest.EachShop(t, func(t *testing.T, f *selectiontest.Fixture, random *rand.Rand) {
		routes := f.Routes(t)
		queries := cutQueries(f, random)
		for range queriesPerShop {
			queries = append(queries, randomQuery(f, random))
		}
		for _, query := range queries {
			want, overflows := expect(t, f, query)
			for _, route := range routes {
				query.Engine = route.Engine
				got, err := olap.New(route.Deps).Query(t.Context(), query)
				if overflows && errors.Is(err, fault.ErrInvalid) && strings.Contains(err.Error(), "too large for a float") {
					continue
				} else if err != nil {
					t.Fatalf("%s: %+v: %v", route.Name, query, err)
				}
				if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(olap.Answer{}, "Columns", "Day", "Engine")); diff != "" {
					t.Fatalf("%s: %+v (-want +got):\n%s", route.Name, query, diff)
				}
			}
		}
	})
}

// cutQueries keep the first group by each figure, which an engine that cuts
// must then order as Go does.
func cutQueries(f *selectiontest.Fixture, random *rand.Rand) (queries []olap.Query) {
	for _, column := range f.Shop.Columns {
		for _, measure := range []olap.Measure{{Fn: "sum"}, {Fn: "avg"}, {Fn: "percentile", P: new(0.3)}, {Fn: "min"}} {
			if measure.Name, measure.Of = "m", column.Name; column.Type.Numeric() {
				queries = append(queries, olap.Query{
					Dimensions: []string{[]string{"brand", "colours", "listed"}[random.IntN(3)]}, Measures: []olap.Measure{measure},
					Sort: []string{[]string{"m", "-m"}[random.IntN(2)]}, Limit: new(1), Cache: new(false),
				})
			}
		}
	}
	return queries
}

func randomQuery(f *selectiontest.Fixture, random *rand.Rand) olap.Query {
	query := olap.Query{Limit: new([]int{0, 2, 5, 1000}[random.IntN(4)]), Cache: new(false)}
	query.Pool, query.Day = f.PickPool(random)
	if random.IntN(2) == 0 {
		query.Rule = f.Shop.Rules().Example(random.Int())
	}
	if random.IntN(6) == 0 {
		query.Where = f.Shop.Rules().Example(random.Int())
	}
	for _, column := range f.Pick(random, 3) {
		query.Dimensions = append(query.Dimensions, column.Name)
	}
	query.Dimensions = slices.Compact(slices.Sorted(slices.Values(query.Dimensions)))
	plain := random.IntN(2) == 0 // with only the functions that the column cache computes
	for _, column := range f.Pick(random, 5) {
		functions := []string{"count", "count_distinct"}
		if column.Type != tags.List {
			functions = append(functions, "min", "max")
		}
		if column.Type.Numeric() {
			functions = append(functions, slices.Repeat([]string{"sum", "avg", "percentile"}, 3)...)
		}
		functions = slices.DeleteFunc(functions, func(fn string) bool { return plain && (fn == "percentile" || fn == "count_distinct") })
		measure := olap.Measure{Name: fmt.Sprint("m", len(query.Measures)), Fn: functions[random.IntN(len(functions))], Of: column.Name}
		if measure.Fn == "percentile" {
			measure.P = new([]float64{0, 0.1, 1.0 / 3, 0.5, 0.99, 1}[random.IntN(6)])
		}
		query.Measures = append(query.Measures, measure)
	}
	query.Measures = append(query.Measures, olap.Measure{Name: "products", Fn: "count"})
	names := slices.Clone(query.Dimensions)
	for _, measure := range query.Measures {
		names = append(names, measure.Name)
	}
	for range random.IntN(3) {
		query.Sort = append(query.Sort, []string{"", "-"}[random.IntN(2)]+names[random.IntN(len(names))])
	}
	return query
}

// expect answers a query the slow and obvious way, and says whether any sum is beyond a float.
func expect(t *testing.T, f *selectiontest.Fixture, query olap.Query) (want *olap.Answer, overflows bool) {
	products := f.Matching(t, query.Where, f.Matching(t, query.Rule, f.Within(t, query.Pool, query.Day)))
	measured := func(row ruletest.Row, products []ruletest.Row) ruletest.Row {
		for _, measure := range query.Measures {
			row[measure.Name] = compute(f.Gen.Catalogue.Lookup(measure.Of), measure, products)
			if value, ok := row[measure.Name].(float64); ok && math.IsInf(value, 0) {
				overflows = true
			}
		}
		return row
	}
	var rows []ruletest.Row
	var split func(row ruletest.Row, products []ruletest.Row, dimensions []string)
	split = func(row ruletest.Row, products []ruletest.Row, dimensions []string) {
		if len(dimensions) == 0 {
			rows = append(rows, measured(maps.Clone(row), products))
			return
		}
		values, groups := map[string]tags.Value{}, map[string][]ruletest.Row{}
		for _, product := range products {
			for _, value := range items(product[dimensions[0]]) {
				id := fmt.Sprint(value)
				values[id], groups[id] = value, append(groups[id], product)
			}
		}
		for id, group := range groups {
			row[dimensions[0]] = values[id]
			split(row, group, dimensions[1:])
		}
	}
	split(ruletest.Row{}, products, query.Dimensions)
	selectiontest.SortRows(rows, slices.Concat(query.Sort, query.Dimensions))

	want = &olap.Answer{Figures: olap.Figures{Total: measured(ruletest.Row{}, products), Rows: rows[:min(len(rows), *query.Limit)]}, Truncated: len(rows) > *query.Limit}
	for _, row := range append([]ruletest.Row{want.Total}, want.Rows...) {
		for name, value := range row {
			row[name] = tags.JSON(value, f.Shop.Zone)
		}
	}
	return want, overflows
}

func items(value tags.Value) (all []tags.Value) {
	list, ok := value.([]string)
	if !ok {
		return []tags.Value{value}
	}
	for _, item := range list {
		all = append(all, item)
	}
	return all
}

func compute(tag *tags.Tag, measure olap.Measure, products []ruletest.Row) tags.Value {
	var values []tags.Value
	having := 0
	for _, product := range products {
		if tag == nil {
			having++
		} else if product[tag.Name] != nil {
			having, values = having+1, append(values, items(product[tag.Name])...)
		}
	}
	slices.SortFunc(values, tags.Compare)
	switch {
	case measure.Fn == "count":
		return int64(having)
	case measure.Fn == "count_distinct":
		return int64(len(slices.CompactFunc(values, func(a, b tags.Value) bool { return tags.Compare(a, b) == 0 })))
	case len(values) == 0 && measure.Fn != "sum":
		return nil
	case measure.Fn == "min":
		return values[0]
	case measure.Fn == "max":
		return values[len(values)-1]
	}
	result, places := arithmetic(measure, tag, values), 40
	if tag.Type == tags.Float {
		nearest, _ := result.Float64()
		return nearest
	} else if measure.Fn == "avg" {
		places = tag.Scale + 12
	}
	return decimal.RequireFromString(result.FloatString(places))
}

func arithmetic(measure olap.Measure, tag *tags.Tag, values []tags.Value) *big.Rat {
	written := func(number any) *big.Rat {
		exact, _ := new(big.Rat).SetString(fmt.Sprint(number))
		return exact
	}
	if measure.Fn == "percentile" {
		rank := new(big.Rat).Mul(written(*measure.P), written(len(values)-1))
		below := int(new(big.Int).Quo(rank.Num(), rank.Denom()).Int64())
		low, high := written(values[below]), written(values[min(below+1, len(values)-1)])
		return low.Add(low, high.Mul(high.Sub(high, low), rank.Sub(rank, written(below))))
	}
	sum := new(big.Rat)
	for _, value := range values {
		// Floats that are all short decimals add up as those decimals.
		if float, ok := value.(float64); ok && tag.Storage.Form == tags.FloatBits {
			sum.Add(sum, new(big.Rat).SetFloat64(float))
		} else {
			sum.Add(sum, written(value))
		}
	}
	if measure.Fn == "avg" {
		sum.Quo(sum, written(len(values)))
	}
	return sum
}
