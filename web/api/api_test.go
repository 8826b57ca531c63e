package api

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/widetable"
)

// published returns the API over a real build of a small catalogue.
func published(t testing.TB) http.Handler { return publishedWith(t, pool.Config{}) }

func publishedWith(t testing.TB, config pool.Config) http.Handler {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	catalogue := "sku,title,price,km/h + 5%\nbig,Yacht,1234567890123456.78,fast\n=bad,row,1,2,3\n"
	for i := range 30 {
		catalogue += fmt.Sprintf("k%d,Product number %d,%d.25,slow\n", i, i, i)
	}
	must(os.WriteFile(filepath.Join(dir, "products.csv"), []byte(catalogue), 0o600))
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	must(err)
	t.Cleanup(db.Close)
	store, err := meta.Open(t.Context(), filepath.Join(dir, "meta.db"))
	must(err)
	t.Cleanup(func() { must(store.Close()) })
	sources := widetable.Config{Products: widetable.Products{Input: widetable.Input{Path: "products.csv", Key: "sku"}, Title: "title"}}
	cache := columns.New(columns.DefaultConfig(), db)
	t.Cleanup(cache.Close)
	reader := selection.NewReader(db, cache)
	snapshots := snapshot.New(snapshot.Deps{Meta: store, DB: db, Reader: reader, Scratch: dir})
	pools, err := pool.New(config, pool.Deps{Store: store, Reader: reader, Snapshots: snapshots, Log: log})
	must(err)
	builder, err := nightly.New(nightly.Config{}, nightly.Deps{
		Store: store, DB: db, Pools: pools, Sources: sources, Base: dir, Scratch: filepath.Join(dir, "scratch"), Log: log,
	})
	must(err)
	t.Cleanup(builder.Close)
	id, err := builder.Start(t.Context(), nightly.Request{Force: true})
	must(err)
	build, err := builder.Wait(t.Context(), id)
	if must(err); build.State != meta.Published {
		t.Fatal(build.Error)
	}
	served, err := store.Current(t.Context())
	must(err)
	for cache.Warm(served); cache.Stats().Warming; {
		time.Sleep(time.Millisecond)
	}
	engines := selection.Deps{Generations: store, DB: db, Cache: cache, Pools: pools}
	directory, err := people.Open(t.Context(), people.Config{}, people.Deps{Store: store, AdminToken: "token", Log: log})
	must(err)
	t.Cleanup(directory.Close)
	return New(Deps{
		Store: store, Builder: builder, Selection: selection.New(engines), Olap: olap.New(engines),
		Pools: pools, Snapshots: snapshots, People: directory, Ready: db.Ping, Version: "test", Log: log,
	})
}

// send makes a call as the administrator. Each header is written as "Name: value".
func send(handler http.Handler, call, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(call, " ")
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer token")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl -d sends it
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func TestAnswersAndProblems(t *testing.T) {
	handler := published(t)
	manyKeys := `{"limit": 0, "rule": "sku in ('big'` + strings.Repeat(", '"+strings.Repeat("0", 36)+"'", 100_000) + `)"}`
	for _, test := range []struct {
		name, call, body string
		status           int
		want             string // in the detail of a problem, or else in the body
	}{
		{"decimals keep their digits", "POST /api/v1/select", `{"rule": "price > 100"}`, 200, `"price":1234567890123456.78`},
		{"a rule may list 100,000 keys", "POST /api/v1/select", manyKeys, 200, `"count":1,`},
		{"a tag's name may hold anything", "GET /api/v1/tags/km%2Fh%20+%205%25/values?text=FA", "", 200, `"fast"`},
		{"rejects come as CSV without formulas", "GET /api/v1/builds/1/rejects?source=products", "", 200, `"'=bad,row,1,2,3`},
		{"the page needs no scripts", "GET /", "", 200, "openapi.json"},
		{"the document names the bearer scheme", "GET /api/openapi.json", "", 200, `"scheme":"bearer"`},
		{"metrics count by the route's pattern", "GET /metrics", "", 200, `route="/api/v1/tags/:name/values",status="200"`},
		{"metrics tell of builds", "GET /metrics", "", 200, `assort_last_build_state{state="published"} 1`},

		{"broken JSON", "POST /api/v1/select", `{"rule": `, 400, "not valid JSON"},
		{"no body", "POST /api/v1/select", "", 400, "body is required"},
		{"a value of the wrong type", "POST /api/v1/select", `{"limit": "ten"}`, 400, "limit: expected integer"},
		{"a misspelt field", "POST /api/v1/select", `{"colums": []}`, 400, `did you mean "columns"?`},
		{"a misspelt field further in", "POST /api/v1/query", `{"measures": [{"fn": "sum", "off": "price"}]}`, 400, `"measures[0].off"; did you mean "of"?`},
		{"a misspelt parameter", "GET /api/v1/builds?limt=1", "", 400, `did you mean "limit"?`},
		{"a day that is none", "POST /api/v1/builds", `{"day": "2026-02-30"}`, 400, "day"},
		{"a body past the limit", "POST /api/v1/select", strings.Repeat(" ", maxBody+1), 413, "the limit here is 16 MiB"},
		{"a body of countless values", "POST /api/v1/select", `{"columns": [` + strings.Repeat("1,", maxBodyValues) + "1]}", 413, "JSON values"},
		{"an unknown route", "GET /api/v1/nothing", "", 404, "no route"},
		{"an unknown build", "GET /api/v1/builds/9/rejects", "", 404, "no build 9"},
		{"the wrong method", "GET /api/v1/select", "", 405, "POST"},
		{"nothing to roll back to", "POST /api/v1/builds/rollback", "", 409, "nothing to go back to"},

		{"a build needs no body", "POST /api/v1/builds", "", 202, `{"id":2}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			answer := send(handler, test.call, test.body)
			got := answer.Body.String()
			if test.status >= http.StatusBadRequest {
				var problem Problem
				if err := json.Unmarshal(answer.Body.Bytes(), &problem); err != nil || problem.Status != test.status ||
					answer.Header().Get("Content-Type") != problemType {
					t.Fatalf("not a problem document: %d %v %s", answer.Code, answer.Header(), got)
				}
				got = problem.Detail
			}
			if answer.Code != test.status || !strings.Contains(got, test.want) || strings.Contains(got, "$schema") {
				t.Errorf("got %d %.2000s; want %d with %s", answer.Code, got, test.status, test.want)
			}
		})
	}

	t.Run("a fault in a rule has its place", func(t *testing.T) {
		var got Problem
		err := json.Unmarshal(send(handler, "POST /api/v1/query", `{"rule": "price > 1 and\ntitel = 'x'"}`).Body.Bytes(), &got)
		if err != nil || got.Line != 2 || got.Column != 1 || *got.Offset != 14 || *got.Length != 5 || !strings.Contains(got.Excerpt, "^^^^^") {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
