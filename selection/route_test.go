package selection_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/searchengine"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

// codedOnly stands where the column cache does. It has only the coded tags,
// which it reads from ClickHouse.
type codedOnly struct {
	selection.DayTable
	selection.Grouper
	selection.Gatherer
	fetches *int
}

func (c codedOnly) Page(ctx context.Context, gen *generation.Generation, query selection.PageQuery) (selection.Page, error) {
	for _, tag := range rule.Tags(query.Cond) {
		if !tag.Storage.Coded() {
			return selection.Page{}, selection.Unsupported("%s is text", tag.Name)
		}
	}
	return c.DayTable.Page(ctx, gen, query)
}

func (c codedOnly) Fetch(ctx context.Context, gen *generation.Generation, hits []selection.Hit, wanted []*tags.Tag) ([][]tags.Value, error) {
	*c.fetches++
	values, err := c.DayTable.Fetch(ctx, gen, hits, wanted)
	for t := range values {
		if !wanted[t].Storage.Coded() {
			values[t] = nil
		}
	}
	return values, err
}

func TestRouting(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer())
	f.Index(t)
	f.Gen.Catalogue.Lookup("weight").Search = tags.Indexing{}
	fetches := 0
	f.Deps.Cache = codedOnly{DayTable: selection.DayTable{DB: f.Deps.DB}, fetches: &fetches}

	starting := f.Deps
	starting.Search = func(ctx context.Context, wait bool) (selection.Engine, error) {
		if !wait {
			return nil, errors.New("still starting")
		}
		return f.Deps.Search(ctx, wait)
	}
	bare := *f.Gen
	bare.Indices, bare.PlannedIndices = nil, 0
	unindexed := f.Deps
	unindexed.Generations = &selectiontest.Served{&bare}

	const text = "title contains 'whole'"
	for name, test := range map[string]struct {
		deps                selection.Deps
		rule, force, engine string
	}{
		"the cache answers what it can":                       {f.Deps, "price = 1.1", "", "cache"},
		"the search engine answers text":                      {f.Deps, text, "", "search"},
		"ClickHouse answers text that needs no searching":     {f.Deps, "title = 'Whole milk'", "", "clickhouse"},
		"ClickHouse answers for a tag that is not indexed":    {f.Deps, text + " and weight > 1", "", "clickhouse"},
		"ClickHouse answers while the search engine starts":   {starting, text, "", "clickhouse"},
		"ClickHouse answers for a generation without indices": {unindexed, text, "", "clickhouse"},
		"forcing the search engine waits for it":              {starting, "price = 1.1", "search", "search"},
		"forcing ClickHouse passes the others by":             {f.Deps, text, "clickhouse", "clickhouse"},
	} {
		t.Run(name, func(t *testing.T) {
			fetches = 0
			answer := mustSelect(t, selection.New(test.deps), selection.Request{Rule: test.rule, Engine: test.force, Columns: []string{"title", "stock"}})
			checkJSON(t, answer.Items, `[{"key":"7","tags":{"stock":5,"title":"Whole milk"}}]`)
			if answer.Engine != test.engine || (fetches == 0) != (test.force != "") {
				t.Errorf("%s answered, with %d fetches from the cache", answer.Engine, fetches)
			}
		})
	}

	t.Run("a forced search engine says what it lacks", func(t *testing.T) {
		_, err := selection.New(f.Deps).Select(t.Context(), selection.Request{Rule: "weight > 1", Engine: "search"})
		checkFault(t, err, fault.ErrInvalid, "weight")
		_, err = selection.New(unindexed).Select(t.Context(), selection.Request{Engine: "search"})
		checkFault(t, err, fault.ErrInvalid, "published without the search engine")
	})

	t.Run("ClickHouse answers when the search engine fails, which is then left to rest", func(t *testing.T) {
		var calls atomic.Int64
		broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.WriteHeader(http.StatusInternalServerError)
		}))
		defer broken.Close()
		client, err := search.Open(search.Config{URLs: []string{broken.URL}})
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		deps := f.Deps
		deps.Search = func(context.Context, bool) (selection.Engine, error) { return searchengine.New(client), nil }
		service := selection.New(deps)
		for _, asked := range []bool{true, true, true, false} {
			answer := mustSelect(t, service, selection.Request{Rule: text, Cache: new(false)})
			if made := calls.Swap(0); answer.Engine != "clickhouse" || answer.Count != 1 || (made > 0) != asked {
				t.Errorf("%s counted %d, after %d calls to the search engine", answer.Engine, answer.Count, made)
			}
		}
	})
}
