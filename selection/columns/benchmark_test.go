package columns_test

import (
	"encoding/json"
	"flag"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/selection/selectiontest"
)

var benchProducts = flag.Int("products", 100_000, "how many products to benchmark on")

// BenchmarkUnseenQuestions puts the questions of `assort bench` to a warm cache,
// from the rule's text to the answer's values. ClickHouse must be on this machine.
func BenchmarkUnseenQuestions(b *testing.B) {
	catalogue, err := synthetic.New(synthetic.Spec{Seed: 1, Products: *benchProducts, Tags: 490})
	must(b, err)
	db := buildtest.Open(b)
	benchmarkQuestions(b, catalogue, db, build(b, catalogue, db))
}

func build(b *testing.B, catalogue *synthetic.Catalogue, db *clickhouse.DB) *generation.Generation {
	dir := b.TempDir()
	must(b, catalogue.Write(b.Context(), db, dir))
	shop := buildtest.Shop{Dir: dir, Day: synthetic.Day}
	must(b, yaml.Unmarshal([]byte(catalogue.Config(".")), &shop.Config))
	return buildtest.Build(b, db, shop)
}

func benchmarkQuestions(b *testing.B, catalogue *synthetic.Catalogue, db *clickhouse.DB, gen *generation.Generation) {
	cache, began := columns.New(columns.DefaultConfig(), db), time.Now()
	defer cache.Close()
	cache.Warm(gen)
	must(b, cache.Wait(b.Context()))
	b.Logf("warmed in %v: %+v", time.Since(began), cache.Stats())
	deps := selection.Deps{Generations: &selectiontest.Served{gen}, DB: db, Cache: cache}
	selections, breakdowns := selection.New(deps), olap.New(deps)

	ask := func(q workload.Question) error {
		if q.Kind == workload.Breakdown {
			_, err := breakdowns.Query(b.Context(), olap.Query{
				Rule: q.Rule(), Dimensions: q.Columns, Limit: new(workload.MaxGroups), Cache: new(false),
				Measures: []olap.Measure{{Name: "n", Fn: "count"}, {Name: "sum", Fn: "sum", Of: synthetic.Price}},
			})
			return err
		}
		request := selection.Request{Rule: q.Rule(), Funnel: q.Kind == workload.Funnel, Limit: new(0), Cache: new(false)}
		if q.Kind == workload.Top {
			request.Limit, request.Columns, request.Sort = new(workload.TopRows), q.Columns, []string{"-" + q.Columns[0]}
		}
		_, err := selections.Select(b.Context(), request)
		return err
	}
	generator := workload.New(catalogue, sample(b, selections))
	for _, kind := range workload.Kinds {
		questions := generator.Questions(kind, 2000)
		b.Run(kind.String(), func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				must(b, ask(questions[i%len(questions)]))
			}
		})
	}
	if misses := cache.Stats().Misses; misses > 0 {
		b.Errorf("the cache lacked a column %d times, so the figures are not its own", misses)
	}
}

func sample(b *testing.B, selections *selection.Service) []workload.Product {
	answer, err := selections.Select(b.Context(), selection.Request{Columns: []string{"*"}, Limit: new(500)})
	must(b, err)
	sampled := make([]workload.Product, len(answer.Items))
	for i, item := range answer.Items {
		text, err := json.Marshal(item.Tags)
		must(b, err)
		must(b, json.Unmarshal(text, &sampled[i]))
	}
	return sampled
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
