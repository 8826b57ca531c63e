package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// milkShelf is a products file in which every so many titles name milk.
func milkShelf(products, every int) string {
	var text strings.Builder
	text.WriteString("sku,title,stock\n")
	for i := range products {
		fmt.Fprintf(&text, "k%d,%s %d,1\n", i, map[bool]string{true: "Milk", false: "Tea"}[i%every == 0], i)
	}
	return text.String()
}

// askForMilk keeps asking until stop. Every request must succeed, with the count of
// the day that answers. last gives the day and engine of the latest answer.
func (s *server) askForMilk(counts map[string]int) (last func() string, stop func()) {
	var (
		askers sync.WaitGroup
		latest atomic.Value
	)
	latest.Store("")
	ask := func() error {
		request, _ := http.NewRequest(http.MethodPost, s.url+"/api/v1/select", bytes.NewBufferString(`{"rule": "title contains 'milk'", "cache": false}`))
		request.Header.Set("Authorization", "Bearer "+s.token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		var answer struct {
			Count               int
			Day, Engine, Detail string
		}
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK || answer.Count != counts[answer.Day] {
			return fmt.Errorf("got %s %+v (%w), want one of %v", response.Status, answer, err, counts)
		}
		latest.Store(answer.Day + " " + answer.Engine)
		return nil
	}
	ctx, cancel := context.WithCancel(s.t.Context())
	for range 2 {
		askers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
				if err := ask(); err != nil {
					s.t.Error(err)
					return
				}
			}
		})
	}
	stop = func() { cancel(); askers.Wait() }
	s.t.Cleanup(stop)
	return func() string {
		if s.t.Failed() {
			s.t.FailNow()
		}
		return latest.Load().(string)
	}, stop
}

func TestSearchEngineIsLostAndComesBackWithNoWrongAnswer(t *testing.T) {
	t.Parallel()
	const (
		up = iota
		down
		diesInAPush
		stallsAPush
	)
	shop := newShop(t, nil, map[string]string{"products.csv": milkShelf(600, 2)})
	engine, err := url.Parse(shop.searchURL)
	must(t, err)
	var (
		state   atomic.Int32
		stalled atomic.Bool
		onward  = httputil.NewSingleHostReverseProxy(engine)
	)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/_bulk") {
			for state.CompareAndSwap(diesInAPush, down); state.Load() == stallsAPush && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
				stalled.Store(true)
			}
		}
		if state.Load() == down {
			panic(http.ErrAbortHandler)
		}
		onward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	shop.configure(object{
		"products": object{"path": "products.csv", "key": "sku", "title": "title"}, "tags": object{"stock": object{"live": true}},
		"search": object{"urls": []string{proxy.URL}, "prefix": shop.prefix, "patience": "1s"}, "cache": object{"size": 0},
	})
	server := shop.serve("serve")
	build := func(day string) (report object) {
		id := server.call("POST /builds", object{"day": day, "force": true})["id"]
		server.await("the build ends", func() bool {
			report = server.call(fmt.Sprint("GET /builds/", id), nil)
			return report["state"] != "running"
		})
		return report
	}
	build("2026-03-01")
	last, stop := server.askForMilk(map[string]int{"2026-03-01": 300, "2026-03-02": 200})
	defer stop()
	answers := func(want string) { server.await(want+" answers", func() bool { return last() == want }) }
	breakerIs := func(open string) {
		server.await("the breaker's state is "+open, func() bool {
			_, metrics := server.send("GET /metrics", nil)
			return strings.Contains(metrics, `assort_breaker_open{breaker="search"} `+open)
		})
	}
	refusesToBeForced := func() {
		t.Helper()
		if status, answer := server.try("POST /select", object{"engine": "search"}); status != http.StatusServiceUnavailable {
			t.Errorf("the forced search engine answers %d %v", status, answer)
		}
	}
	answers("2026-03-01 search")

	state.Store(down)
	answers("2026-03-01 clickhouse")
	breakerIs("1")
	refusesToBeForced()

	state.Store(diesInAPush)
	shop.write(map[string]string{"products.csv": milkShelf(600, 3)})
	report := build("2026-03-02")
	wantFields(t, "the build", report, `{state: published, categories: [{clickhouse: 600, search: null}]}`)
	wantText(t, fmt.Sprint(report["warnings"]), "ClickHouse alone holds this build")
	answers("2026-03-02 clickhouse")
	server.call("POST /live", object{"updates": []object{{"key": "k3", "tags": object{"stock": 0}}}})

	// The indices now exist, and are empty.
	state.Store(stallsAPush)
	server.await("the indices are being made", stalled.Load)
	refusesToBeForced()
	state.Store(up)
	answers("2026-03-02 search")
	breakerIs("0")
	report = server.call("GET /builds/2", nil)
	wantFields(t, "the build", report, `{categories: [{clickhouse: 600, search: 600}]}`)
	if strings.Contains(fmt.Sprint(report["warnings"]), "ClickHouse alone") {
		t.Errorf("the warning stays: %v", report["warnings"])
	}
	soldOut := object{"engine": "search", "rule": "stock = 0"}
	wantFields(t, "a live value", server.call("POST /select", soldOut), `{count: 1}`)

	// The engine comes back with an empty disk.
	for _, index := range shop.indices() {
		request, err := http.NewRequest(http.MethodDelete, shop.searchURL+"/"+index+"?ignore_unavailable=true", nil)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		response.Body.Close()
	}
	server.await("the indices are made again", func() bool {
		return strings.Count(server.stderr.String(), "the search engine has caught up") == 2
	})
	wantFields(t, "a live value", server.call("POST /select", soldOut), `{count: 1}`)
	answers("2026-03-02 search")
}
