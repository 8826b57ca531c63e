package columns_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

// The tests across engines have too few products to fill a run or a table of groups.
func TestLargeBreakdownIsThatOfClickHouse(t *testing.T) {
	cache, db, gen := open(t, all)
	exec(t, db, "ALTER TABLE %s ADD COLUMN l Array(UInt8) DEFAULT arrayMap(i -> (number * i) %% 3 + 1, range(number %% 4))", gen.Table())
	gen.Catalogue.Add(&tags.Tag{Name: "l", Type: tags.List, Storage: tags.Storage{Column: "l", Form: tags.Dictionary, Bits: 8, Dictionary: []string{"a", "b", "c"}}})
	cache.Warm(gen)
	settle(t, cache)
	service := olap.New(selection.Deps{Generations: &selectiontest.Served{gen}, DB: db, Cache: cache})
	for name, test := range map[string]struct {
		rule   string
		by     []string
		engine string
	}{
		"in all":                        {"", nil, selection.EngineCache},
		"by a list that repeats items":  {"t3 > 900", []string{"l"}, selection.EngineCache},
		"by a tag":                      {"t3 < 9000", []string{"t0"}, selection.EngineCache},
		"by keys too long for a table":  {"t3 < 5000", []string{"t0", "l", "t1"}, selection.EngineCache},
		"with more groups than it pays": {"", []string{"t0"}, selection.EngineClickHouse},
	} {
		t.Run(name, func(t *testing.T) {
			query := olap.Query{Rule: test.rule, Dimensions: test.by, Sort: []string{"-sum"}, Measures: []olap.Measure{
				{Name: "n", Fn: "count"}, {Name: "listed", Fn: "count", Of: "l"}, {Name: "sum", Fn: "sum", Of: "t4"},
				{Name: "least", Fn: "min", Of: "t5"}, {Name: "most", Fn: "max", Of: "t6"},
			}}
			got, err := service.Query(t.Context(), query)
			must(t, err)
			query.Engine = selection.EngineClickHouse
			want, err := service.Query(t.Context(), query)
			must(t, err)
			want.Engine = test.engine
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
