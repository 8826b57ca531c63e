package similar_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/selection/similar"
	"github.com/assort-dev/assort/tags"
)

var (
	hiddenRules = flag.Int("rules", 30, "how many rules to hide")
	hidingSeed  = flag.Uint64("seed", 1, "the seed that draws them")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// served is a generation behind a warm cache.
type served struct {
	testing.TB
	gen     *generation.Generation
	reader  *selection.Reader
	service *selection.Service
}

func serve(t testing.TB, shop buildtest.Shop) served {
	db := buildtest.Open(t)
	gen, cache := buildtest.Build(t, db, shop), columns.New(columns.DefaultConfig(), db)
	t.Cleanup(cache.Close)
	cache.Warm(gen)
	if err := cache.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	reader := selection.NewReader(db, cache)
	return served{t, gen, reader, selection.New(selection.Deps{Generations: &selectiontest.Served{gen}, DB: db, Cache: cache, Reader: reader})}
}

func (s served) matching(text string) *roaring.Bitmap {
	return must(s.reader.Matching(s.Context(), s.gen, must(selection.Compile(s.gen, text, nil)).Cond))
}

func (s served) drawKeys(random *rand.Rand, from *roaring.Bitmap, count int) []string {
	numbers := from.ToArray()
	random.Shuffle(len(numbers), func(i, j int) { numbers[i], numbers[j] = numbers[j], numbers[i] })
	return must(s.reader.Keys(s.Context(), s.gen)).Keys(numbers[:count])
}

// hide draws a rule of one to three conditions on different tags, with 200 to
// 20,000 matches. Each condition removes at least a fifth of what the others leave.
func (s served) hide(random *rand.Rand, conditions int) string {
	sold := s.matching("revenue > 0").ToArray()
	value := func(name string) string {
		number := sold[random.IntN(len(sold))]
		text, _ := must(s.reader.Rows(s.Context(), s.gen, []uint32{number}, []*tags.Tag{s.gen.Catalogue.Lookup(name)})).Values[0][0].(string)
		return rule.QuoteText(text + strings.Repeat("?", 1-min(len(text), 1)))
	}
	oneOf := func(format string, values ...any) func() string {
		return func() string { return fmt.Sprintf(format, values[random.IntN(len(values))]) }
	}
	kinds := []func() string{
		func() string {
			return []string{"department = ", "department != "}[random.IntN(4)/3] + value("department")
		},
		func() string { return "product_category = " + value("product_category") },
		func() string {
			return fmt.Sprintf("product_category in (%s, %s, %s)", value("product_category"), value("product_category"), value("product_category"))
		},
		func() string { return "package_size = " + value("package_size") },
		oneOf("brand = '%s'", "Private", "National"),
		oneOf("product_type contains '%s'", "cheese", "frozen", "candy", "juice", "bread", "sauce"),
		oneOf("revenue %s", "> 0", ">= 5", ">= 12", "> 25", "between 3 and 10", "between 7.5 and 40", "< 4"),
		oneOf("revenue_30d %s", "> 0", ">= 2", ">= 5"),
		oneOf("buyers >= %d", 2, 3, 5, 8),
		oneOf("lines_90d >= %d", 1, 2, 3),
		oneOf("last_sold within %d days", 7, 21, 45, 90, 200),
	}
draw:
	for {
		var parts, names []string
		for _, kind := range random.Perm(len(kinds))[:conditions] {
			parts = append(parts, kinds[kind]())
			names = append(names, strings.Fields(parts[len(parts)-1])[0])
		}
		slices.Sort(names)
		count := s.matching(strings.Join(parts, " and ")).GetCardinality()
		if count < 200 || count > 20_000 || len(slices.Compact(names)) < conditions {
			continue
		}
		for i := range parts {
			if 5*count > 4*s.matching(strings.Join(slices.Delete(slices.Clone(parts), i, i+1), " and ")).GetCardinality() {
				continue draw
			}
		}
		return strings.Join(parts, " and ")
	}
}

// The Complete Journey data set: a grocer's 92,331 products and a year of sales.
func TestHiddenRulesAreRecoveredFromSomeOfTheirMembers(t *testing.T) {
	shop := buildtest.Shop{Dir: enginetest.Data(t, "completejourney"), Day: must(tags.ParseDate("2018-01-01"))}
	if err := yaml.Unmarshal(must(os.ReadFile(filepath.Join(shop.Dir, "assort.yaml"))), &shop.Config); err != nil {
		t.Fatal(err)
	}
	s, random := serve(t, shop), rand.New(rand.NewPCG(*hidingSeed, 0))
	hidden := make([]string, *hiddenRules)
	for i := range hidden {
		hidden[i] = s.hide(random, 1+i%3)
	}
	for _, trial := range []struct {
		members, strays int
		floor           float64
	}{{10, 0, 0.6}, {30, 0, 0.85}, {100, 0, 0.95}, {90, 10, 0.9}} {
		var precision, recall, exact, listed float64
		for _, text := range hidden {
			want := s.matching(text)
			keys := append(s.drawKeys(random, want, trial.members), s.drawKeys(random, s.matching("not ("+text+")"), trial.strays)...)
			found := must(similar.Find(t.Context(), s.service, similar.SimilarRequest{Keys: keys}))
			got := s.matching(found.Rule)
			both := float64(got.AndCardinality(want))
			precision, recall = precision+both/float64(got.GetCardinality()), recall+both/float64(want.GetCardinality())
			if got.Equals(want) {
				exact++
			} else if testing.Verbose() && trial.members == 100 {
				t.Logf("%s (%d) came back as %s (%d)", text, want.GetCardinality(), found.Rule, found.Count)
			}
			for _, item := range found.Items {
				if want.Contains(must(s.reader.Keys(t.Context(), s.gen)).Number(item.Key)) {
					listed += 1 / float64(len(found.Items))
				}
			}
		}
		n := float64(len(hidden))
		t.Logf("%d members and %d strays: precision %.3f, recall %.3f, the very same products %.2f, members among those listed %.3f",
			trial.members, trial.strays, precision/n, recall/n, exact/n, listed/n)
		if min(precision, recall, listed)/n < trial.floor {
			t.Errorf("that is below %v", trial.floor)
		}
	}
}
