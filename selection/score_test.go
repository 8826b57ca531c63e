package selection_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

func part(tag string, weight float64) selection.ScorePart {
	return selection.ScorePart{Tag: tag, Weight: &weight}
}

func randomScore(f *selectiontest.Fixture, random *rand.Rand) *selection.Score {
	score := &selection.Score{}
	for len(score.Parts) == 0 {
		for _, column := range f.Pick(random, 4) {
			if column.Type != tags.String && column.Type != tags.List {
				score.Parts = append(score.Parts, part(column.Name, []float64{0.1, 0.2, 0.3, 0.6, -0.1, -0.3, 1, 0, 2.5}[random.IntN(9)]))
			}
		}
	}
	for _, column := range f.Pick(random, 1) {
		if column.Type != tags.List {
			score.Within = column.Name
		}
	}
	return score
}

// scoresInSQL has ClickHouse's own percent_rank score every product, by key.
func scoresInSQL(t *testing.T, f *selectiontest.Fixture, score *selection.Score) map[string]float64 {
	scores, partition, read := map[string]float64{}, "", []*tags.Tag{}
	if within := f.Gen.Catalogue.Lookup(score.Within); within != nil {
		partition, read = "PARTITION BY "+within.Storage.Column, append(read, within)
	}
	for _, part := range score.Parts {
		tag := f.Gen.Catalogue.Lookup(part.Tag)
		sql := fmt.Sprintf("SELECT key, reinterpretAsUInt64(percent_rank() OVER (%s ORDER BY %s)) FROM %s WHERE NOT %s", partition, tag.Storage.Column,
			chpush.From(f.Gen, rule.Const(true), append(read, tag)...), tag.MissingSQL())
		err := selection.DayTable{DB: f.Deps.DB}.Read(t.Context(), f.Gen, sql, func(block []vector.Vector, row int) {
			scores[string(block[0].Text(row))] += *part.Weight * math.Float64frombits(block[1].Uint(row))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return scores
}

func TestScoresAgreeWithPercentRankOnEveryEngine(t *testing.T) {
	selectiontest.EachShop(t, func(t *testing.T, f *selectiontest.Fixture, random *rand.Rand) {
		routes := f.Routes(t)
		services, readers := make([]*selection.Service, len(routes)), make([]*selection.Reader, len(routes))
		for i, route := range routes {
			readers[i] = selection.NewReader(f.Deps.DB, route.Deps.Cache)
			route.Deps.Reader = readers[i]
			services[i] = selection.New(route.Deps)
		}
		for range 6 {
			request := randomRequest(f, random)
			request.Pool, request.Day = f.PickPool(random)
			request.Score, request.Limit, request.Columns, request.Funnel = randomScore(f, random), new(37), []string{"_score"}, false
			request.Sort = slices.Insert(request.Sort, random.IntN(len(request.Sort)+1)*random.IntN(2), []string{"_score", "-_score"}[random.IntN(2)])
			scores, rows := scoresInSQL(t, f, request.Score), f.Matching(t, request.Rule, f.Within(t, request.Pool, request.Day))
			for i, row := range rows {
				key := row[ruletest.Key].(string)
				// In so small a shop, scores closer than this differ by the noise of floats alone.
				rows[i] = ruletest.Row{"_score": math.Round(scores[key]*1e11 + 0.137)}
				for name, value := range row {
					rows[i][name] = value
				}
			}
			selectiontest.SortRows(rows, append(slices.Clone(request.Sort), ruletest.Key))
			var want []selection.Item
			for _, row := range rows {
				key := row[ruletest.Key].(string)
				want = append(want, selection.Item{Key: key, Tags: map[string]any{"_score": scores[key]}})
			}
			check := func(name string, next func(page int) int) {
				got := walk(t, request, func(page int, request selection.Request) (*selection.Answer, error) {
					request.Engine = routes[next(page)].Engine
					return services[next(page)].Select(t.Context(), request)
				})
				if diff := cmp.Diff(want, got.Items, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-10)); diff != "" {
					t.Fatalf("%s: %s\nsorted by %q within %q (-want +got):\n%s", name, request.Rule, request.Sort, request.Score.Within, diff)
				}
			}
			for i, route := range routes {
				check(route.Name, func(int) int { return i })
			}
			check("the engines in turn", func(page int) int { return page % len(routes) })
			if request.Pool == "" {
				for _, reader := range []*selection.Reader{readers[0], readers[len(readers)-1]} {
					checkScoredScan(t, f, reader, request, want)
				}
			}
		}
	})
}

func checkScoredScan(t *testing.T, f *selectiontest.Fixture, reader *selection.Reader, request selection.Request, want []selection.Item) {
	scorer, scoreErr := selection.ResolveScore(f.Gen.Catalogue, request.Score)
	order, sortErr := scorer.ResolveSort(f.Gen.Catalogue, request.Sort)
	known, keysErr := reader.Keys(t.Context(), f.Gen)
	var got []selection.Item
	query := selection.ScanQuery{Cond: f.Compile(t, request.Rule).Cond, Order: order, Tags: []*tags.Tag{scorer.Tag}}
	err := reader.Scan(t.Context(), f.Gen, query, func(number uint32, values [][]selection.Stored) bool {
		got = append(got, selection.Item{Key: known.Key(number), Tags: map[string]any{"_score": values[0][0].Decode(scorer.Tag)}})
		return true
	})
	if err := errors.Join(scoreErr, sortErr, keysErr, err); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-10)); diff != "" {
		t.Fatalf("a scan of %s\nsorted by %q (-want +got):\n%s", request.Rule, request.Sort, diff)
	}
}

func TestKeptRanksFollowLiveValuesBackAndForth(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer(), "price", "stock", ruletest.Category)
	random, reader := rand.New(rand.NewPCG(1, 1)), selection.NewReader(f.Deps.DB, nil)
	versions, numbers := []*generation.Generation{f.Gen}, f.Numbers(t, f.Shop.Rows...)
	for range 12 {
		var updates []selectiontest.Update
		for _, tag := range []string{"price", "stock", ruletest.Category}[:1+random.IntN(3)] {
			updates = append(updates, selectiontest.Update{Row: random.IntN(6), Tag: tag, Value: f.Shop.Rows[random.IntN(6)][tag]})
		}
		versions = append(versions, f.After(t, versions[len(versions)-1], updates...))
		for _, f.Gen = range []*generation.Generation{versions[len(versions)-1], versions[random.IntN(len(versions))]} {
			score := &selection.Score{Parts: []selection.ScorePart{part("price", 1)}, Within: []string{"", "stock", ruletest.Category}[random.IntN(3)]}
			scorer, _ := selection.ResolveScore(f.Gen.Catalogue, score)
			scored, err := reader.Scores(t.Context(), f.Gen, scorer, numbers)
			if err != nil {
				t.Fatal(err)
			}
			want := scoresInSQL(t, f, score)
			for i, row := range f.Shop.Rows {
				if key := row[ruletest.Key].(string); math.Abs(scored[i].Score-want[key]) > 1e-12 {
					t.Fatalf("within %q, %s scores %v, and %v in SQL", score.Within, key, scored[i].Score, want[key])
				}
			}
		}
	}
}

func TestScores(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer())
	service := selection.New(f.Deps)
	score := &selection.Score{Parts: []selection.ScorePart{part("price", 0.5), part("Stock", -2)}}

	t.Run("shares add up to the score", func(t *testing.T) {
		got := mustSelect(t, service, selection.Request{Rule: "sku = '7'", Score: score, Shares: true}).Items[0]
		want := []selection.Share{
			{Tag: "price", Weight: 0.5, Value: got.Tags["price"], Rank: 0.25, Share: 0.125},
			{Tag: "stock", Weight: -2, Value: int64(5), Rank: 0.5, Share: -1},
		}
		if diff := cmp.Diff(want, got.Shares); diff != "" || got.Tags["_score"] != -0.875 {
			t.Errorf("the score is %v, with shares (-want +got):\n%s", got.Tags["_score"], diff)
		}
	})
	t.Run("a cursor belongs to its score", func(t *testing.T) {
		request := selection.Request{Score: score, Sort: []string{"-_score"}, Limit: new(2)}
		request.Cursor, request.Score = mustSelect(t, service, request).Next, &selection.Score{Parts: score.Parts[:1]}
		if _, err := service.Select(t.Context(), request); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("an archive gives no ranks", func(t *testing.T) {
		scorer, _ := selection.ResolveScore(f.Gen.Catalogue, score)
		if _, err := selection.NewReader(f.Deps.DB, nil).Scores(t.Context(), f.Gen.Archive(), scorer, []uint32{3}); !errors.Is(err, fault.ErrGone) {
			t.Errorf("got %v", err)
		}
	})
	for want, request := range map[string]selection.Request{
		"score has 0 parts":              {Score: &selection.Score{}},
		`parts[0]: unknown tag "prices"`: {Score: &selection.Score{Parts: []selection.ScorePart{{Tag: "prices"}}}},
		`"title" is a string`:            {Score: &selection.Score{Parts: []selection.ScorePart{{Tag: "title"}}}},
		"the weight is 1e+300":           {Score: &selection.Score{Parts: []selection.ScorePart{part("price", 1e300)}}},
		`within: "labels" is a list`:     {Score: &selection.Score{Parts: score.Parts, Within: "labels"}},
		"no _score without a `score`":    {Sort: []string{"-_score"}},
		"give `score` too":               {Shares: true},
	} {
		if _, err := service.Select(t.Context(), request); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
