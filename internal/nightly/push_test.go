package nightly

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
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

// hangUpOn puts a relay before ClickHouse, which breaks each connection that is sent a statement like the pattern.
func (s *shop) hangUpOn(pattern string) {
	config, listener, doomed := enginetest.ClickHouse(s.t), must(net.Listen("tcp", "127.0.0.1:0")), regexp.MustCompile(pattern)
	s.t.Cleanup(func() { _ = listener.Close() })
	server := config.Addresses[0]
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", server)
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
			go func() {
				defer far.Close()
				sent := make([]byte, 1<<16)
				for n, err := near.Read(sent); err == nil && !doomed.Match(sent[:n]); n, err = near.Read(sent) {
					_, _ = far.Write(sent[:n])
				}
			}()
		}
	}()
	config.Addresses = []string{listener.Addr().String()}
	s.deps.DB = must(clickhouse.Open(s.t.Context(), config))
	s.t.Cleanup(s.deps.DB.Close)
}

func TestAnOutageOfClickHouseInThePushIsNotBlamedOnTheSearchEngine(t *testing.T) {
	t.Run("one that passes delays the indices", func(t *testing.T) {
		s := newShop(t).withSearch()
		s.hangUpOn(`groupBitmapState\(number\) AS String`)
		if warnings := s.open().build(Request{}, meta.Published).Warnings; len(warnings) != 1 || !strings.HasPrefix(warnings[0], withoutIndices+"a read from ClickHouse failed") {
			t.Errorf("got warnings %q", warnings)
		}
	})
	t.Run("one that lasts fails the build", func(t *testing.T) {
		s := newShop(t).withSearch()
		s.hangUpOn(`SELECT count\(\) FROM \w+_day`)
		if build := s.open().build(Request{}, meta.Failed); !strings.HasPrefix(build.Error, "ClickHouse does not answer") || build.Warnings != nil {
			t.Errorf("got error %q and warnings %q", build.Error, build.Warnings)
		}
	})
}
