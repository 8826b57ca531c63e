package similar_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/selection/similar"
)

type request = similar.SimilarRequest

func keysOf(rows []ruletest.Row) (keys []string) {
	for _, row := range rows {
		keys = append(keys, row[ruletest.Key].(string))
	}
	return keys
}

func TestASuggestionsFiguresAreThoseOfItsRuleCachedOrNot(t *testing.T) {
	for seed := 1; seed <= 3; seed++ {
		f, random := selectiontest.Load(t, ruletest.Shops().Example(seed)), rand.New(rand.NewPCG(uint64(seed), 0))
		whole := f.Cache(t, columns.DefaultConfig().Size)
		var services []*selection.Service
		for _, cache := range []selection.Cache{whole, f.Cache(t, columns.Bytes(whole.Stats().Bytes/2)), nil} {
			f.Deps.Cache = cache
			services = append(services, selection.New(f.Deps))
		}
		for range 12 {
			examples := f.Matching(t, f.Shop.Rules().Example(random.Int()), f.Shop.Rows)
			if examples = examples[:min(len(examples), 1+random.IntN(40))]; len(examples) == 0 {
				continue
			}
			keys := keysOf(examples)
			got := must(similar.Find(t.Context(), services[0], request{Keys: keys}))
			matching := keysOf(f.Matching(t, got.Rule, f.Shop.Rows))
			if int(got.Count) != len(matching) || int(got.Covered) != len(f.Matching(t, got.Rule, examples)) || got.Lift < 1 && !got.Tentative {
				t.Errorf("%s has %d matches, and is said to fit as %+v", got.Rule, len(matching), got.Fit)
			}
			if len(got.Items) != min(selection.DefaultLimit, len(f.Shop.Rows)-len(keys)) {
				t.Errorf("%s lists %d products", got.Rule, len(got.Items))
			}
			for i, item := range got.Items {
				if slices.Contains(keys, item.Key) || item.Matches != slices.Contains(matching, item.Key) ||
					item.Similarity < 0 || item.Similarity > 1 || i > 0 && item.Similarity > got.Items[i-1].Similarity {
					t.Errorf("%s lists %+v at %d", got.Rule, item, i)
				}
			}
			for _, service := range services[1:] {
				if diff := cmp.Diff(got, must(similar.Find(t.Context(), service, request{Keys: keys}))); diff != "" {
					t.Errorf("with less cached (-all +less):\n%s", diff)
				}
			}
		}
	}
}

func TestFind(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer())
	service := selection.New(f.Deps)
	others := []string{ruletest.Title, "price", "stock", "weight", "labels", "listed"}
	got := must(similar.Find(t.Context(), service, request{Keys: []string{" 7", "10", "70"}, Ignore: others, Limit: new(1)}))
	want := similar.Fit{Count: 3, Covered: 2, Coverage: 1, Lift: 2}
	if got.Rule != ruletest.Category+" = 'Dairy'" || got.Fit != want || !got.Tentative || got.Items[0].Key != "c" || !slices.Equal(got.Unknown, []string{"70"}) {
		t.Errorf("got %+v", got)
	}
	if all := must(similar.Find(t.Context(), service, request{Keys: keysOf(f.Shop.Rows)})); all.Rule != "" && !all.Tentative || len(all.Items) > 0 {
		t.Errorf("the whole catalogue gave %+v", all)
	}
	for want, request := range map[string]request{
		"as keys or as a pool":    {},
		"none of the keys":        {Keys: []string{"x"}},
		`unknown pool "none"`:     {Pool: "none"},
		`ignore: unknown tag "x"`: {Keys: []string{"7"}, Ignore: []string{"x"}},
		"conditions is 9":         {Keys: []string{"7"}, Conditions: 9},
	} {
		if _, err := similar.Find(t.Context(), service, request); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

var benchProducts = flag.Int("products", 100_000, "how many products to benchmark on")

// BenchmarkFind takes 200 matches of the rules of `assort bench`. ClickHouse must be on this machine.
func BenchmarkFind(b *testing.B) {
	catalogue := must(synthetic.New(synthetic.Spec{Seed: 1, Products: *benchProducts, Tags: 490}))
	shop := buildtest.Shop{Dir: b.TempDir(), Day: synthetic.Day}
	if err := errors.Join(catalogue.Write(b.Context(), buildtest.Open(b), shop.Dir), yaml.Unmarshal([]byte(catalogue.Config(".")), &shop.Config)); err != nil {
		b.Fatal(err)
	}
	s, random := serve(b, shop), rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		b.StopTimer()
		keys := s.drawKeys(random, s.matching("flag_004 = false and count_002 >= 3 and price < 50 and rate_003 > 0.1"), 200)
		b.StartTimer()
		b.Log(must(similar.Find(b.Context(), s.service, request{Keys: keys})).Rule)
	}
}
