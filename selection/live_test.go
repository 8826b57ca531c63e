package selection_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

type update = selectiontest.Update

func TestAStoredAnswerLastsUntilALiveTagThatItReadsChanges(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer(), "stock", "price", "weight")
	service := selection.New(f.Deps)
	selects := func(request selection.Request) func() (any, error) {
		return func() (any, error) { return service.Select(t.Context(), request) }
	}
	asks := map[string]func() (any, error){
		"a rule":           selects(selection.Request{Rule: "stock > 0", Limit: new(0)}),
		"a column":         selects(selection.Request{Columns: []string{"stock"}}),
		"a sort":           selects(selection.Request{Sort: []string{"-stock"}, Columns: []string{"title"}}),
		"a funnel's step":  selects(selection.Request{Rule: "stock > 0 and title = 'a' and title = 'b'", Funnel: true, Limit: new(0)}),
		"a score":          selects(selection.Request{Score: &selection.Score{Parts: []selection.ScorePart{part("stock", 1)}}, Columns: []string{"_score"}}),
		"a tag's detail":   func() (any, error) { return service.TagDetail(t.Context(), "stock") },
		"suggested values": func() (any, error) { return service.Values(t.Context(), selection.ValuesRequest{Tag: "stock"}) },
		"values under a rule": func() (any, error) {
			return service.Values(t.Context(), selection.ValuesRequest{Tag: "title", Rule: "stock > 0"})
		},
	}
	askAll := func() map[string]any {
		answers := map[string]any{}
		for name, ask := range asks {
			answer, err := ask()
			if answers[name] = answer; err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		return answers
	}
	first := askAll()
	f.Apply(t, update{Row: 0, Tag: "price", Value: decimal.NewFromInt(9)})
	for name, answer := range askAll() {
		if answer != first[name] {
			t.Errorf("%s was computed again after a change of another tag", name)
		}
	}
	f.Apply(t, update{Row: 2, Tag: "stock"})
	last := askAll()
	for name, answer := range last {
		if cmp.Equal(answer, first[name]) {
			t.Errorf("%s is as it was before the stock changed: %+v", name, answer)
		}
	}
	if detail := last["a tag's detail"].(*selection.TagDetail); detail.Missing != 2 || fmt.Sprint(detail.Max) != "5" {
		t.Errorf("stock is missing for %d and at most %v; want 2 and 5", detail.Missing, detail.Max)
	}
}

// compacted drops the changes that later ones replace, as the log may at any time.
func compacted(gen *generation.Generation) *generation.Generation {
	overlay := &generation.Overlay{Position: gen.Live.Position, Tags: map[string]generation.Changes{}}
	for column, all := range gen.Live.Tags {
		var kept generation.Changes
		for _, i := range all.Holding() {
			kept.Positions, kept.Numbers = append(kept.Positions, all.Positions[i]), append(kept.Numbers, all.Numbers[i])
			if all.Codes != nil {
				kept.Codes = append(kept.Codes, all.Codes[i])
			} else {
				kept.Texts = append(kept.Texts, all.Texts[i])
			}
		}
		overlay.Tags[column] = kept
	}
	return gen.With(overlay)
}

func TestAReaderIsExactAtItsPositionWhileTheEnginesMoveOn(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer(), "stock", "title")
	cache, table := f.Cache(t, columns.DefaultConfig().Size), chpush.NewLiveTable(f.Deps.DB)
	cached, plain := selection.NewReader(f.Deps.DB, cache), selection.NewReader(f.Deps.DB, nil)
	plain.UseLiveTable(table)
	const text = "stock >= 50 or title contains '7'"
	cond, stock := f.Compile(t, text).Cond, f.Gen.Catalogue.Lookup("stock")

	type moment struct {
		gen   *generation.Generation
		order []uint32
	}
	check := func(name string, reader *selection.Reader, at moment) {
		var got []uint32
		query := selection.ScanQuery{Cond: cond, Order: []selection.Order{{Tag: stock}}, Tags: []*tags.Tag{stock}}
		err := reader.Scan(t.Context(), at.gen, query, func(number uint32, _ [][]selection.Stored) bool {
			got = append(got, number)
			return true
		})
		if err != nil || !slices.Equal(got, at.order) {
			t.Errorf("%s at position %d: %v, %v; want %v", name, at.gen.Live.Position, got, err, at.order)
		}
	}
	var (
		moments []moment
		readers sync.WaitGroup
	)
	random := rand.New(rand.NewPCG(1, 2))
	for batch := range 60 {
		var updates []update
		for range 1 + random.IntN(8) {
			updates = append(updates, update{Row: random.IntN(6), Tag: "stock", Value: random.Int64N(100 + int64(batch*batch))},
				update{Row: random.IntN(6), Tag: "title", Value: fmt.Sprint("Milk ", random.IntN(30))})
		}
		if f.Apply(t, updates...); batch%11 == 0 {
			f.Gen = compacted(f.Gen)
		}
		rows := f.Matching(t, text, f.Shop.Rows)
		selectiontest.SortRows(rows, []string{"stock", "sku"})
		moments = append(moments, moment{f.Gen, f.Numbers(t, rows...)})
		for _, at := range []moment{moments[batch], moments[random.IntN(batch+1)], moments[random.IntN(batch+1)]} {
			readers.Go(func() { check("the cache", cached, at) })
		}
		if cache.Advance(f.Gen); batch%12 == 3 {
			if err := table.Follow(t.Context(), f.Gen); err != nil {
				t.Fatal(err)
			}
		}
	}
	readers.Wait()
	for batch := 0; batch < len(moments); batch += 5 {
		check("ClickHouse", plain, moments[batch])
	}
	if _, err := cache.Matching(t.Context(), f.Gen, rule.Lower(cond)); err != nil {
		t.Errorf("the cache declines the newest position: %v", err)
	}
}

func TestASearchEngineThatIsBehindIsSkippedOrWaitedFor(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer(), "stock")
	f.Index(t)
	service := selection.New(f.Deps)
	ask := func(forced, wantEngine string, wantCount uint64) {
		t.Helper()
		answer, err := service.Select(t.Context(), selection.Request{Rule: "title contains 'milk' and not stock > 0", Engine: forced, Cache: new(false)})
		if err != nil || answer.Engine != wantEngine || answer.Count != wantCount {
			t.Fatalf("got %+v, %v; want %d from %s", answer, err, wantCount, wantEngine)
		}
	}
	ask("", selection.EngineSearch, 2)
	f.Apply(t, update{Row: 0, Tag: "stock"})
	ask("", selection.EngineClickHouse, 3)
	ask(selection.EngineSearch, selection.EngineSearch, 3)
	ask("", selection.EngineSearch, 3)
}
