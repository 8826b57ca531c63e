package nightly

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
)

// interpose shows each request for the search engine to meddle, which says
// whether to pass it on or to refuse it.
func (s *shop) interpose(meddle func(*http.Request) (pass bool)) {
	engine := httputil.NewSingleHostReverseProxy(must(url.Parse(s.deps.SearchConfig.URLs[0])))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle(r) {
			engine.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	s.t.Cleanup(proxy.Close)
	client := must(search.Open(search.Config{URLs: []string{proxy.URL}, Prefix: s.deps.SearchConfig.Prefix}))
	s.deps.Search = func(context.Context, bool) (*search.Client, error) { return client, nil }
}

// loseDocument deletes p1 before each of the first few refreshes.
func (s *shop) loseDocument(times int32) {
	var lost atomic.Int32
	s.interpose(func(r *http.Request) bool {
		if index, refresh := strings.CutSuffix(r.URL.Path[1:], "/_refresh"); refresh && lost.Add(1) <= times {
			// It is not there to delete if nothing has pushed it since the last time.
			_ = s.client.Do(r.Context(), esapi.DeleteRequest{Index: index, DocumentID: "p1"}, nil)
		}
		return true
	})
}

func TestLostDocumentIsRepairedAndReported(t *testing.T) {
	s := newShop(t).withSearch()
	s.loseDocument(1)
	build := s.open().build(Request{}, meta.Published)
	same(t, "repairs", build.Repairs, []generation.Repair{{Engine: "search", Category: "Tea", Expected: 10, Found: 9, Action: generation.Pushed}})
	same(t, "in the search engine", *build.Categories[1].Search, 10)
}

func TestDamageThatCannotBeRepairedFailsTheBuild(t *testing.T) {
	s := newShop(t).withSearch()
	s.loseDocument(100)
	if build := s.open().build(Request{Force: true}, meta.Failed); !strings.Contains(build.Error, "Tea") || build.Stage != "reconcile search" {
		t.Errorf("failed in %q with %q", build.Stage, build.Error)
	}
	same(t, "remains", s.remains(), []string{"1 rejects"})
}

func TestBuildIsPublishedOnClickHouseAlone(t *testing.T) {
	answer := func(err error) func(*shop) {
		return func(s *shop) {
			s.deps.Search = func(context.Context, bool) (*search.Client, error) { return nil, err }
		}
	}
	lostAt := func(path string) func(*shop) {
		return func(s *shop) {
			var lost atomic.Bool
			s.interpose(func(r *http.Request) bool {
				if strings.HasSuffix(r.URL.Path, path) {
					lost.Store(true)
				}
				return !lost.Load()
			})
		}
	}
	for name, c := range map[string]struct {
		arrange  func(*shop)
		warnings int
	}{
		"search is switched off":           {func(s *shop) { s.deps.SearchConfig.Enabled = new(false) }, 0},
		"none is installed":                {answer(nil), 0},
		"engine will not start":            {answer(errors.New("no memory")), 1},
		"engine never answers":             {lostAt("/"), 1},
		"engine is lost while loading":     {lostAt("/_bulk"), 1},
		"engine is lost while reconciling": {lostAt("/_mapping"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t).withSearch()
			c.arrange(s)
			build := s.open().build(Request{}, meta.Published)
			s.wantServing(1, 20)
			gen := must(s.deps.Store.Current(t.Context()))
			if len(build.Warnings) != c.warnings || build.Categories[0].Search != nil || gen.Indices != nil {
				t.Errorf("got %+v with indices %v", build, gen.Indices)
			}
			same(t, "indices to catch up", gen.PlannedIndices, c.warnings)
		})
	}
}
