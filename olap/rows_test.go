package olap_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

var trafficQueries = flag.Int("traffic-queries", 20, "how many random queries to ask of the traffic after each change")

// trafficQuery draws a query, more often than not one that a rollup can answer.
func trafficQuery(r *rand.Rand) olap.Query {
	type fields struct{ dimensions, rules, wheres []string }
	f := oneOf(r,
		fields{[]string{"department", "event"}, []string{"department = 'Food'", "department != 'Sky'", "department < 'G' or department is missing"}, []string{"event = 'buy'", "event != 'view'", "event contains 'IE'"}},
		fields{[]string{"department", "category"}, []string{"department = 'Food'", "category != 'a'"}, []string{""}},
		fields{[]string{"brand", "region"}, []string{"brand is missing"}, []string{"region = 'east'"}},
		fields{[]string{"colours", "flags", "sku", "price", "category", "units", "region"}, []string{"price > 2", "category != 'a'"}, []string{"amount > 40", "region = 'east'"}},
		fields{[]string{"colours", "flags", "brand", "store"}, []string{"price > 2"}, []string{"event = 'buy'"}},
	)
	raw := len(f.dimensions) > 2
	sometimes := func(values ...string) string { return oneOf(r, "", "", oneOf(r, values...)) }
	q := olap.Query{Source: "traffic", Rule: sometimes(f.rules...), Where: sometimes(f.wheres...), Limit: new(oneOf(r, 0, 3, 1000, 1000)), Cache: new(false)}
	for _, d := range r.Perm(len(f.dimensions))[:r.IntN(3)] {
		q.Dimensions = append(q.Dimensions, f.dimensions[d])
	}
	if len(q.Dimensions) > 0 && r.IntN(3) == 0 {
		q.Top = 1 + r.IntN(3)
	}
	grain := oneOf(r, "", "", "time:day", "time:week", oneOf(r, "time:month", "time:quarter", "time:year"))
	if first := firstDay - 2 + tags.Date(r.IntN(trafficDays)); r.IntN(4) > 0 {
		last := first + tags.Date(r.IntN(25))
		if raw && r.IntN(3) == 0 {
			grain, first, last = "time:hour", firstDay+12, firstDay+13 // the short day, and the next
		}
		q.From, q.To, q.Compare = first.String(), last.String(), sometimes("previous")
		q.Fill = grain != "" && r.IntN(2) == 0
	}
	if grain != "" {
		q.Dimensions = slices.Insert(q.Dimensions, r.IntN(len(q.Dimensions)+1), grain)
	}
	if len(q.Dimensions) > 0 && (!q.Fill || q.Top > 0) {
		q.Having = sometimes("m0 > 2", "not m0 > 30")
	}

	numeric, others := []string{"count:", "count:visitor", "count_distinct:visitor", "count_distinct:visitor", "sum:amount", "avg:amount", "max:amount", "sum:units", "min:units",
		"count_distinct:" + f.dimensions[1]}, []string{"sum:load", "avg:load", "min:load", "min:" + f.dimensions[0], "count:" + f.dimensions[0]}
	if raw {
		numeric = append(numeric, "sum:price", "avg:price", "percentile:price", "percentile:amount", "percentile:units", "count_distinct:sku", "count_distinct:colours", "count:price")
		others = []string{"percentile:load", "max:visitor", "max:at", "min:brand", "count_distinct:load", "sum:load"}
	}
	names := slices.Clone(q.Dimensions)
	for i, from := range [][]string{numeric, numeric, others} {
		fn, of, _ := strings.Cut(oneOf(r, from...), ":")
		m := olap.Measure{Name: fmt.Sprint("m", i), Fn: fn, Of: of, Where: sometimes(slices.Concat(f.wheres, f.rules[:1])...)}
		if fn == "percentile" {
			m.P = new(oneOf(r, 0, 0.25, 0.9, 1))
		}
		q.Measures, names = append(q.Measures, m), append(names, m.Name)
	}
	q.Measures = append(q.Measures, olap.Measure{Name: "rate", Fn: "ratio", Of: "m1", Per: "m0"})
	for range r.IntN(3) {
		q.Sort = append(q.Sort, oneOf(r, "", "-")+oneOf(r, append(names, "rate")...))
	}
	return q
}

// asStream describes the traffic as a provider would, without product numbers.
type asStream struct{ gen *generation.Generation }

func (asStream) Names() []string { return []string{"stream"} }

func (s asStream) Events(context.Context, string) (*generation.Events, error) {
	stream := *s.gen.Source("traffic")
	stream.Name, stream.From, stream.Stored, stream.Days, stream.Visitors = "stream", "(SELECT * EXCEPT number FROM "+stream.From+")", false, nil, nil
	return &stream, nil
}

func TestRollupsAndRawRowsAgreeWithTheReference(t *testing.T) {
	t.Parallel()
	s := newTraffic(t)
	here, inClickHouse := s.rollups(t, true), s.rollups(t, false)
	deps := selection.Deps{Generations: &s.served, DB: s.db}
	used := map[string]int{}
	agree := func(stage string, rows []row, queries int) {
		t.Helper()
		inClickHouse.Forget() // as if another server had done the work
		gen := s.served[len(s.served)-1]
		routes := map[string]*olap.Service{
			"rollups": olap.New(deps, olap.WithRollups(here)), "rollups merged in ClickHouse": olap.New(deps, olap.WithRollups(inClickHouse)),
			"raw rows": olap.New(deps), "stream": olap.New(deps, olap.WithProvider(asStream{gen}, newYork)),
		}
		for i := range queries {
			query := trafficQuery(s.random)
			want := reference{query}.answer(rows)
			for _, route := range [][]string{{"rollups", "raw rows"}, {"rollups merged in ClickHouse", "stream"}}[i%2] {
				if route == "stream" {
					query.Source = route
				}
				asked, _ := json.Marshal(query)
				got, err := routes[route].Query(t.Context(), query)
				if err != nil {
					t.Fatalf("%s, from %s: %s: %v", stage, route, asked, err)
				}
				if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(olap.Answer{}, "Columns", "Day", "Engine", "Rollup")); diff != "" {
					t.Fatalf("%s, from %s %q: %s (-want +got):\n%s", stage, route, got.Rollup, asked, diff)
				}
				used[got.Rollup]++
				if got.Rollup != "" {
					used[stage]++
					used[route+", "+got.Engine]++
				}
			}
		}
	}
	refresh := func(gen *generation.Generation) rollup.Work {
		t.Helper()
		work, err := here.Refresh(t.Context(), gen)
		must(t, err)
		return work
	}

	days := len(s.days)
	if work := refresh(s.build(t)); work != (rollup.Work{Computed: 4 * days}) {
		t.Errorf("the first refresh did %+v", work)
	}
	agree("built", s.rows(), *trafficQueries)

	s.trade(firstDay + 12)
	s.trade(firstDay + trafficDays)
	s.stock("unsold")
	reloaded, before := s.build(t), s.rows()
	agree("not refreshed", before, 4)
	if work := refresh(reloaded); work != (rollup.Work{Kept: 4 * (days - 1), Computed: 4 * 2}) {
		t.Errorf("a reloaded day, a new day and a new product cost %+v", work)
	}
	agree("reloaded", before, *trafficQueries)

	s.products["p1"]["department"], s.products["p2"]["category"], s.products["p3"]["brand"] = "Garden", "c", "Aaa"
	s.regions["s1"], s.regions["s3"] = "west", "north"
	delete(s.products, "p4")
	s.stock("p38")
	reorganised := s.build(t)
	agree("not refreshed", s.rows(), 4)
	// Only the rollup by a lookup's column starts again.
	if work := refresh(reorganised); work.Computed != days+1 || work.Patched == 0 {
		t.Errorf("a reorganisation cost %+v", work)
	}
	agree("reorganised", s.rows(), *trafficQueries)

	// A crash leaves whole partitions undone, the oldest first.
	var table, partition string
	var drops []string
	must(t, s.db.Each(t.Context(), fmt.Sprintf("SELECT table, min(partition) FROM system.parts WHERE database = currentDatabase() AND startsWith(table, '%s') GROUP BY table",
		reorganised.Names.Table("events_rollup")), func() error {
		drops = append(drops, "ALTER TABLE "+table+" DROP PARTITION "+partition)
		return nil
	}, &table, &partition))
	for _, drop := range drops {
		must(t, s.db.Exec(t.Context(), drop))
	}
	here.Forget()
	if status, err := here.Status(t.Context()); err != nil || status.Rollups[0].Ready >= status.Rollups[0].Days {
		t.Fatalf("no day is missing: %+v, %v", status, err)
	}
	agree("half refreshed", s.rows(), *trafficQueries)

	s.served = append(s.served, reloaded)
	agree("rolled back", before, *trafficQueries/2)
	if work := refresh(reloaded); work != (rollup.Work{}) {
		t.Errorf("a rollback cost %+v", work)
	}

	for _, name := range []string{byDepartment, byCategory, byRegion, byDay, "built", "reloaded", "reorganised", "half refreshed", "rolled back",
		"rollups, cache", "rollups merged in ClickHouse, clickhouse"} {
		if used[name] == 0 {
			t.Errorf("no rollup answered for %q: %v", name, used)
		}
	}
}

func TestWarmingReadsTheVisitorsBeforeAnyoneAsks(t *testing.T) {
	t.Parallel()
	s := newTraffic(t)
	rollups, gen := s.rollups(t, true), s.build(t)
	_, err := rollups.Refresh(t.Context(), gen)
	must(t, err)
	must(t, rollups.Warm(t.Context(), gen))

	var drops []string
	must(t, s.db.Row(t.Context(), `SELECT groupArray(concat('ALTER TABLE ', table, ' DROP COLUMN ', name)) FROM system.columns
		WHERE database = currentDatabase() AND table LIKE '%events_rollup%' AND type LIKE '%groupBitmap%'`, &drops))
	for _, drop := range drops {
		must(t, s.db.Exec(t.Context(), drop))
	}
	query := olap.Query{Source: "traffic", Dimensions: []string{"department"}, Limit: new(1000), Measures: []olap.Measure{{Name: "visitors", Fn: "count_distinct", Of: "visitor"}}}
	got, err := olap.New(selection.Deps{Generations: &s.served, DB: s.db}, olap.WithRollups(rollups)).Query(t.Context(), query)
	must(t, err)
	if len(drops) == 0 || got.Rollup == "" {
		t.Errorf("with %d columns of visitors dropped, the answer came from rollup %q", len(drops), got.Rollup)
	}
	if diff := cmp.Diff(reference{query}.answer(s.rows()).Rows, got.Rows); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
