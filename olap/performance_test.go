package olap_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// shelfPool is one pool, with a snapshot on some days.
type shelfPool struct {
	gen  *generation.Generation
	days map[tags.Date]*members.List
}

func (p shelfPool) Served(context.Context) (*generation.Generation, selection.Published, error) {
	return p.gen, selection.Published{"shelf": p.days[firstDay]}, nil
}

func (p shelfPool) Frozen(_ context.Context, _ string, day tags.Date) (*generation.Generation, *members.List, error) {
	if p.days[day] == nil {
		return nil, nil, fault.NotFound("no snapshot")
	}
	return p.gen, p.days[day], nil
}

func TestTrafficOfAPool(t *testing.T) {
	t.Parallel()
	s := newTraffic(t)
	s.products["p0"]["region"] = "north" // also a column of the traffic
	gen := s.build(t)
	var (
		sku    string
		number uint32
	)
	numbers := map[string]uint32{}
	must(t, s.db.Each(t.Context(), "SELECT key, number FROM "+gen.Names.NumbersTable(), func() error {
		numbers[sku] = number
		return nil
	}, &sku, &number))
	// p39 is no product, as if it had been withdrawn since; the fifth day has no events.
	lineups := map[tags.Date][]string{firstDay: {"p1", "p2"}, firstDay + 1: {"p2", "p7", "p39"}, firstDay + 3: {}, firstDay + 4: {"p1"}, firstDay + 12: {"p9"}}
	pool := shelfPool{gen, map[tags.Date]*members.List{}}
	for day, skus := range lineups {
		var list []uint32
		for _, sku := range skus {
			list = append(list, numbers[sku])
		}
		pool.days[day] = members.NewList(list)
	}
	service := olap.New(selection.Deps{Generations: &s.served, DB: s.db, Pools: pool})
	measures := []olap.Measure{
		{Name: "sales", Fn: "sum", Of: "amount"}, {Name: "visitors", Fn: "count_distinct", Of: "visitor"}, {Name: "brands", Fn: "count_distinct", Of: "brand"},
		{Name: "buyers", Fn: "count_distinct", Of: "visitor", Where: "event = 'buy'"}, {Name: "conversion", Fn: "ratio", Of: "buyers", Per: "visitors"},
	}
	measured := func(rows []row) map[string]any {
		return printed(reference{olap.Query{Measures: measures}}.measured(row{}, rows), nil, nil).Total
	}
	member := func(r row) bool { return slices.Contains(lineups[r["day"].(tags.Date)], r["sku"].(string)) }

	t.Run("each day is measured by its own snapshot, beside the rest of its categories", func(t *testing.T) {
		near := func(r row) bool {
			return r["known"] == true && !member(r) && slices.ContainsFunc(lineups[r["day"].(tags.Date)], func(sku string) bool {
				product := s.products[sku]
				return product != nil && product["department"] == r["department"] && product["category"] == r["category"]
			})
		}
		sides := func(rows []row) olap.Sides {
			return olap.Sides{Pool: measured(keep(rows, member)), Rest: measured(keep(rows, near))}
		}
		want := &olap.Performance{Source: "traffic", Columns: []string{"sales", "visitors", "brands", "buyers", "conversion"}, Total: sides(s.rows())}
		for day := firstDay; day < firstDay+20; day++ {
			if lineups[day] != nil {
				rows := keep(s.rows(), func(r row) bool { return r["day"] == day })
				want.Days = append(want.Days, olap.PerformanceDay{Day: day.String(), Members: len(lineups[day]), Sides: sides(rows)})
			}
		}
		got, err := service.Performance(t.Context(), olap.PerformanceRequest{Pool: "shelf", From: (firstDay - 3).String(), Measures: measures})
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
	t.Run("a pool, or one day's snapshot, narrows a query to its members' rows on all days", func(t *testing.T) {
		for day, skus := range map[string][]string{"": {"p1", "p2"}, (firstDay + 12).String(): {"p9"}} {
			got, err := service.Query(t.Context(), olap.Query{Source: "traffic", Pool: "shelf", Day: day, Measures: measures})
			must(t, err)
			if diff := cmp.Diff(measured(keep(s.rows(), func(r row) bool { return slices.Contains(skus, r["sku"].(string)) })), got.Total); diff != "" {
				t.Errorf("day %q (-want +got):\n%s", day, diff)
			}
		}
	})
	t.Run("an unknown pool is not found", func(t *testing.T) {
		if _, err := service.Performance(t.Context(), olap.PerformanceRequest{Pool: "shelve"}); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a name that is both a column and a tag can be either", func(t *testing.T) {
		got, err := service.Query(t.Context(), olap.Query{Source: "Traffic", Rule: "sku = 'p0'", Where: "store = 's2'", Dimensions: []string{"products.Region", "traffic.region"}})
		if err != nil || len(got.Rows) != 1 || got.Rows[0]["products.region"] != "north" || got.Rows[0]["traffic.region"] != "west" {
			t.Errorf("got %+v, %v", got, err)
		}
	})
	t.Run("an estimate says that it is one", func(t *testing.T) {
		got, err := service.Query(t.Context(), olap.Query{Source: "traffic", Measures: measures[1:2], Approximate: true})
		must(t, err)
		exact := measured(s.rows())["visitors"].(int64)
		if off := got.Total["visitors"].(int64) - exact; !got.Approximate || max(off, -off)*100 > exact {
			t.Errorf("got %+v for %d", got, exact)
		}
	})
	t.Run("whole months are compared with whole months, and a year with the same dates", func(t *testing.T) {
		for asked, want := range map[string]string{
			"previous 2026-03-01 2026-03-31": "2026-02-01 2026-02-28", "previous 2026-01-01 2026-03-31": "2025-10-01 2025-12-31",
			"previous 2026-03-01 2026-03-07": "2026-02-22 2026-02-28", "year 2025-02-01 2025-02-28": "2024-02-01 2024-02-29", "year 2026-03-02 2026-03-09": "2025-03-02 2025-03-09",
		} {
			parts := strings.Fields(asked)
			got, err := service.Query(t.Context(), olap.Query{Source: "traffic", Compare: parts[0], From: parts[1], To: parts[2]})
			if err != nil || got.Previous.From+" "+got.Previous.To != want {
				t.Errorf("%s: got %+v, %v", asked, got, err)
			}
		}
	})
	for query, want := range map[string]string{
		`"source": "trafic"`:                                   `did you mean "traffic"?`,
		`"dimensions": ["region"]`:                             `write "traffic.region" or "products.region"`,
		`"dimensions": ["visiter"]`:                            `neither a column of traffic nor a tag; did you mean "visitor"?`,
		`"dimensions": ["time:minute"]`:                        "use one of time:hour",
		`"where": "brand = 'Acme'"`:                            "put tags and pools in `rule`",
		`"from": "2026-03-02", "to": "2026-03-01"`:             "is after `to`",
		`"from": "March"`:                                      "YYYY-MM-DD",
		`"compare": "previous"`:                                "needs both `from` and `to`",
		`"fill": true`:                                         "needs just one time dimension",
		`"top": 3, "dimensions": ["time:day"]`:                 "other than time",
		`"having": "cuont > 1", "dimensions": ["event"]`:       `did you mean "count"?`,
		`"measures": [{"fn": "ratio", "of": "a", "per": "b"}]`: `"a" is not one of the query's measures`,
		`"fill": true, "dimensions": ["time:hour"], "from": "0001-01-01", "to": "9999-12-31"`: "use fewer days",
	} {
		t.Run("refuses with "+want, func(t *testing.T) {
			if _, err := ask(t, service, fmt.Sprintf(`{"source": "traffic", %s}`, query)); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v", query, err)
			}
		})
	}
}
