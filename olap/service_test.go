package olap_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection/selectiontest"
)

func ask(t *testing.T, service *olap.Service, body string) (*olap.Answer, error) {
	t.Helper()
	var query olap.Query
	if err := json.Unmarshal([]byte(body), &query); err != nil {
		t.Fatal(err)
	}
	return service.Query(t.Context(), query)
}

func check(t *testing.T, service *olap.Service, body, want string) {
	t.Helper()
	answer, err := ask(t, service, body)
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal([]any{answer.Rows, answer.Total, answer.Truncated})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff("["+want+"]", string(got)); diff != "" {
		t.Errorf("rows, total and truncated (-want +got):\n%s", diff)
	}
}

func TestQuery(t *testing.T) {
	service := olap.New(selectiontest.Load(t, selectiontest.Grocer()).Deps)
	for name, test := range map[string]struct{ query, want string }{
		"the empty query counts the catalogue": {`{}`, `[{"count":6}],{"count":6},false`},
		"a product is in the group of each item, and once in the total": {
			`{"dimensions": ["Labels"], "where": "sku != 'c'", "source": "products"}`,
			`[{"count":3,"labels":"Organic"},{"count":1,"labels":"local"},{"count":2,"labels":"vegan"},{"count":1,"labels":null}],{"count":5},false`,
		},
		"the total covers the groups that were cut": {
			`{"dimensions": ["department"], "measures": [{"fn": "sum", "of": "price"}], "sort": ["-sum_price"], "limit": 1}`,
			`[{"department":"Dairy","sum_price":3.4}],{"sum_price":8.65},true`,
		},
		"percentiles interpolate with exact digits": {
			`{"measures": [{"fn": "percentile", "of": "price", "p": 0.9}, {"fn": "avg", "of": "price"}], "limit": 0}`,
			`[],{"avg_price":1.73,"p90_price":2.71},true`,
		},
		"small floats survive beside large ones that cancel": {
			`{"measures": [{"fn": "sum", "of": "weight"}]}`, `[{"sum_weight":1.5}],{"sum_weight":1.5},false`,
		},
		"with no values a sum is 0 and the others are missing": {
			`{"rule": "department = 'Toys'", "dimensions": ["listed"], "measures": [{"fn": "sum", "of": "stock"}, {"fn": "max", "of": "listed"}]}`,
			`[],{"max_listed":null,"sum_stock":0},false`,
		},
	} {
		t.Run(name, func(t *testing.T) { check(t, service, test.query, test.want) })
	}
	for query, want := range map[string]string{
		`{"source": "sales"}`:          `unknown source "sales"`,
		`{"from": "2026-01-01"}`:       "need a source with a time",
		`{"dimensions": ["time:day"]}`: "needs a source with a time",
		`{"dimensions": ["prise"]}`:    `did you mean "price"?`,
		`{"where": "prise > 1"}`:       "where: ",
		`{"pool": "summer"}`:           `unknown pool "summer"`,
		`{"limit": 100001}`:            "use 0 to 100000",
		`{"sort": ["-price"]}`:         `"price" is not one of the query's dimensions and measures (count)`,

		`{"measures": [{"fn": "median", "of": "price"}]}`:                      `unknown fn "median"`,
		`{"measures": [{"fn": "sum"}]}`:                                        "sum needs `of`",
		`{"measures": [{"fn": "avg", "of": "title"}]}`:                         "avg needs numbers",
		`{"measures": [{"fn": "min", "of": "labels"}]}`:                        `"labels" is a list`,
		`{"measures": [{"fn": "percentile", "of": "price", "p": 90}]}`:         "from 0 to 1",
		`{"measures": [{"fn": "sum", "of": "price", "p": 0.5}]}`:               "only for percentile",
		`{"measures": [{"fn": "count"}, {"fn": "count"}]}`:                     `measure 2: there is already a column named "count"`,
		`{"dimensions": [` + strings.Repeat(`"sku",`, 16) + `"sku"]}`:          "use 16 at most",
		`{"measures": [` + strings.Repeat(`{"fn":"count"},`, 32) + `{}` + `]}`: "use 32 at most",
	} {
		t.Run("refuses with "+want, func(t *testing.T) {
			if _, err := ask(t, service, query); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v", query, err)
			}
		})
	}
}

// Past a thousand groups, ClickHouse's estimate of a float figure decides which reach Go.
func TestTheRightGroupsSurviveACutByAFloatFigure(t *testing.T) {
	shop := selectiontest.Grocer()
	shop.Rows = nil
	for i := range 6000 {
		shop.Rows = append(shop.Rows, ruletest.Row{ruletest.Key: fmt.Sprint(i), "stock": int64(i / 2), "weight": float64(i-3000) / 4})
	}
	service := olap.New(selectiontest.Load(t, shop).Deps)
	for measure, want := range map[string][3]float64{`"sum"`: {-1499.75, 1499.25, -750}, `"avg"`: {-749.875, 749.625, -0.125}, `"percentile", "p": 0.5`: {-749.875, 749.625, -0.125}} {
		query := `{"dimensions": ["stock"], "measures": [{"name": "m", "of": "weight", "fn": ` + measure + `}], "limit": 1, "sort": [%q]}`
		check(t, service, fmt.Sprintf(query, "m"), fmt.Sprintf(`[{"m":%v,"stock":0}],{"m":%v},true`, want[0], want[2]))
		check(t, service, fmt.Sprintf(query, "-m"), fmt.Sprintf(`[{"m":%v,"stock":2999}],{"m":%v},true`, want[1], want[2]))
	}
}

func TestTheSearchEngineHandsOverMoreThanOnePageOfProducts(t *testing.T) {
	shop := selectiontest.Grocer()
	shop.Rows = nil
	for i := range 12_000 {
		shop.Rows = append(shop.Rows, ruletest.Row{ruletest.Key: fmt.Sprint(i), "stock": int64(i)})
	}
	f := selectiontest.Load(t, shop)
	f.Index(t)
	check(t, olap.New(f.Deps), `{"rule": "stock < 11000", "engine": "search", "limit": 0, "measures": [{"fn": "sum", "of": "stock"}]}`,
		`[],{"sum_stock":60494500},true`)
}
