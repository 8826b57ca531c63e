package selection_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

func TestEveryReaderAgreesWithTheReference(t *testing.T) {
	selectiontest.EachShop(t, func(t *testing.T, f *selectiontest.Fixture, random *rand.Rand) {
		readers := map[string]*selection.Reader{}
		for _, route := range f.Routes(t) {
			if route.Engine != selection.EngineSearch {
				readers[route.Name] = selection.NewReader(f.Deps.DB, route.Deps.Cache)
			}
		}
		for range rulesPerShop / 2 {
			request, shown := randomRequest(f, random), f.Pick(random, 3)
			for name, reader := range readers {
				t.Logf("%s: %s\nsorted by %q, showing %v", name, request.Rule, request.Sort, shown)
				checkScan(t, f, reader, request, shown)
				checkRows(t, f, reader, shown, random)
			}
			checkVerdicts(t, f, readers["ClickHouse"], request.Rule)
		}
	})
}

func lookUp(f *selectiontest.Fixture, columns []ruletest.Column) (found []*tags.Tag) {
	for _, column := range columns {
		found = append(found, f.Gen.Catalogue.Lookup(column.Name))
	}
	return found
}

func checkSame(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func checkScan(t *testing.T, f *selectiontest.Fixture, reader *selection.Reader, request selection.Request, shown []ruletest.Column) {
	rows := f.Matching(t, request.Rule, f.Shop.Rows)
	selectiontest.SortRows(rows, append(slices.Clone(request.Sort), ruletest.Key))
	var want, got [][]any
	for _, row := range rows {
		line := []any{f.Numbers(t, row)[0]}
		for _, column := range shown {
			line = append(line, row[column.Name])
		}
		want = append(want, line)
	}
	query := selection.ScanQuery{Cond: f.Compile(t, request.Rule).Cond, Tags: lookUp(f, shown), Limit: *request.Limit / 4}
	if query.Limit > 0 {
		want = want[:min(len(want), query.Limit)]
	}
	var err error
	query.Order, err = selection.ResolveSort(f.Gen.Catalogue, request.Sort)
	must(t, err)
	if request.Funnel {
		query.Matched = roaring.New()
	}
	must(t, reader.Scan(t.Context(), f.Gen, query, func(number uint32, values [][]selection.Stored) bool {
		line := []any{number}
		for i, tag := range query.Tags {
			line = append(line, decode(tag, values[i]))
		}
		got = append(got, line)
		return true
	}))
	checkSame(t, "scan", want, got)

	all := slices.Sorted(slices.Values(f.Numbers(t, rows...)))
	matching, err := reader.Matching(t.Context(), f.Gen, query.Cond)
	must(t, err)
	checkSame(t, "matching", all, matching.ToArray())
	if query.Matched != nil {
		checkSame(t, "matched", all, query.Matched.ToArray())
	}
}

func decode(tag *tags.Tag, stored []selection.Stored) tags.Value {
	if len(stored) == 0 {
		return nil
	} else if tag.Type != tags.List {
		return stored[0].Decode(tag)
	}
	var items []string
	for _, item := range stored {
		items = append(items, item.Decode(tag).(string))
	}
	return items
}

// stranger is a number that no shop has.
const stranger = 900

func checkRows(t *testing.T, f *selectiontest.Fixture, reader *selection.Reader, shown []ruletest.Column, random *rand.Rand) {
	rows := slices.Clone(f.Shop.Rows)
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	rows = rows[random.IntN(len(rows)):]
	numbers := f.Numbers(t, rows...)
	if random.IntN(3) == 0 {
		rows, numbers = append(rows, nil), append(numbers, stranger)
	}
	want := selection.Rows{Values: make([][]tags.Value, len(shown))}
	for _, row := range rows {
		want.Held = append(want.Held, row != nil)
		for i, column := range shown {
			want.Values[i] = append(want.Values[i], row[column.Name])
		}
	}
	got, err := reader.Rows(t.Context(), f.Gen, numbers, lookUp(f, shown))
	must(t, err)
	checkSame(t, "rows", want, got)
}

func checkVerdicts(t *testing.T, f *selectiontest.Fixture, reader *selection.Reader, text string) {
	rows, steps := f.Shop.Rows[len(f.Shop.Rows)/3:], f.Compile(t, text).Steps
	var conds []rule.Cond
	for _, step := range steps {
		conds = append(conds, step.Cond)
	}
	verdicts, err := reader.Judge(t.Context(), f.Gen, members.SetOf(append(f.Numbers(t, rows...), stranger)...), conds)
	must(t, err)
	checkSame(t, "held", slices.Sorted(slices.Values(f.Numbers(t, rows...))), verdicts.Held.ToArray())
	for i, step := range steps {
		checkSame(t, step.Text, slices.Sorted(slices.Values(f.Numbers(t, f.Matching(t, step.Text, rows)...))), verdicts.Passed[i].ToArray())
	}
}

// The shops are too small for several blocks, or for the cache's second batch.
func TestALongScanKeepsToClickHousesOwnOrder(t *testing.T) {
	db, gen := loadRandom(t, 150_000)
	cache := warmCache(t, db, gen)
	most, err := selection.Compile(gen, "sales < 50000", nil)
	must(t, err)
	for terms, sort := range map[string][]string{"key": nil, "brand DESC, key": {"-brand"}, "brand, key DESC": {"brand", "-sku"}} {
		var (
			want   []uint32
			number uint32
		)
		must(t, db.Each(t.Context(), fmt.Sprintf("SELECT number FROM %s WHERE sales <= 50000 ORDER BY %s", gen.Table(), terms),
			func() error { want = append(want, number); return nil }, &number))
		order, err := selection.ResolveSort(gen.Catalogue, sort)
		must(t, err)
		for _, reader := range []*selection.Reader{selection.NewReader(db, nil), selection.NewReader(db, cache)} {
			for _, c := range []struct{ limit, stop, want int }{{0, 0, len(want)}, {500, 0, 500}, {20_000, 0, 20_000}, {0, 3, 3}} {
				var got []uint32
				must(t, reader.Scan(t.Context(), gen, selection.ScanQuery{Cond: most.Cond, Order: order, Limit: c.limit}, func(number uint32, _ [][]selection.Stored) bool {
					got = append(got, number)
					return len(got) != c.stop
				}))
				if !slices.Equal(got, want[:c.want]) {
					t.Errorf("by %s with %+v, the %d products differ", terms, c, len(got))
				}
			}
		}
	}
	if stats := cache.Stats(); stats.Hits == 0 || stats.Misses > 0 {
		t.Errorf("the cache did not answer: %+v", stats)
	}
}
