package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

const (
	fleetProducts = 40
	// longTerm lets a busy machine stall a server without its losing its place.
	longTerm = "1m"
)

// fleet is several servers of one shop, each with a data folder of its own.
type fleet struct {
	*shop
	config   object
	postgres string

	mu      sync.RWMutex // read-held during each request of the load
	servers map[string]*server
}

func fleetCatalogue(products int) string {
	text := "sku,rank,stock\n"
	for i := range products {
		text += fmt.Sprintf("p%02d,%d,1\n", i, i)
	}
	return text
}

// newFleet starts no server yet.
func newFleet(t *testing.T, more object) *fleet {
	f := &fleet{postgres: metatest.Postgres(t, t.TempDir()) + "&connect_timeout=60", servers: map[string]*server{}}
	f.config = object{
		"products": object{"path": "products.csv", "key": "sku"}, "tags": object{"stock": object{"live": true}},
		"streams":  []object{{"name": "meters", "key": "meter", "time": "at", "cumulative": []string{"reading"}}},
		"metadata": object{"url": f.postgres}, "servers": object{"drain": "0s", "term": longTerm},
	}
	maps.Copy(f.config, more)
	f.shop = newShop(t, f.config, map[string]string{"products.csv": fleetCatalogue(fleetProducts)})
	return f
}

func (f *fleet) add(folder string, flags ...string) *server {
	f.t.Helper()
	started := f.serve("serve", append(flags, "--data", folder)...)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.servers[folder] = started
	return started
}

// withdraw returns a server once the load has no more requests there.
func (f *fleet) withdraw(folder string) *server {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer delete(f.servers, folder)
	return f.servers[folder]
}

// leader waits for one of the servers to lead, and returns its folder.
func (f *fleet) leader() (folder string) {
	f.t.Helper()
	folders := slices.Sorted(maps.Keys(f.servers))
	f.servers[folders[0]].await("a server leads", func() bool {
		return slices.ContainsFunc(folders, func(name string) bool {
			folder = name
			_, metrics := f.servers[name].send("GET /metrics", nil)
			return strings.Contains(metrics, "\nassort_server_leading 1\n")
		})
	})
	return folder
}

// attempt is server.try for any goroutine. A broken connection is status 0.
func attempt(url, call string, body any) (status int, answer object) {
	method, path, _ := strings.Cut(call, " ")
	text, _ := json.Marshal(body)
	if body == nil {
		text = nil
	}
	request, _ := http.NewRequest(method, url+"/api/v1"+path, bytes.NewReader(text))
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		defer response.Body.Close()
		if text, err = io.ReadAll(response.Body); err == nil {
			err = client.Decode(text, &answer)
		}
	}
	if err != nil {
		return 0, object{"detail": err.Error()}
	}
	return response.StatusCode, answer
}

// load asks questions and makes changes of every kind until it is stopped, and
// remembers what was acknowledged.
type load struct {
	t *testing.T
	// at runs requests that go to one address.
	at func(turn int, requests func(url string))
	// lossy allows a change to be answered with 503, after which it is sent again.
	lossy bool
	// sticky says that an address is one server, which must show a change at once.
	sticky bool

	stopped                       atomic.Bool
	work                          sync.WaitGroup
	asked, updates, rows, pooling atomic.Int64
}

func stockKey(n int64) string { return fmt.Sprintf("p%02d", n%fleetProducts) }

func (l *load) start() {
	l.t.Cleanup(l.stop)
	l.repeat(&l.asked, func(url string, _ int64) bool {
		l.want(url, "POST /select", object{"rule": `stock > 0 and in pool 'stocked'`}, fleetProducts)
		return true
	})
	l.repeat(&l.updates, func(url string, n int64) bool {
		done := l.change(url, "POST /live", object{"updates": []object{{"key": stockKey(n), "tags": object{"stock": n + 1}}}})
		if done && l.sticky {
			l.want(url, "POST /select", object{"rule": fmt.Sprintf("sku = '%s' and stock = %d", stockKey(n), n+1)}, 1)
		}
		return done
	})
	l.repeat(&l.rows, func(url string, n int64) bool {
		at := time.Date(2026, 3, 1, 0, 0, int(n), 0, time.UTC).Format(time.RFC3339)
		return l.change(url, "POST /streams/meters/rows", []object{{"meter": "m", "at": at, "reading": 1000 + 3*n}})
	})
	l.repeat(&l.pooling, func(url string, n int64) bool {
		return l.change(url, fmt.Sprint("PUT /pools/edit", n), object{"rule": fmt.Sprint("rank <= ", n%fleetProducts)}) &&
			l.change(url, fmt.Sprintf("POST /pools/edit%d/publish", n), object{})
	})
}

// repeat counts the steps that were done. The last one is finished too.
func (l *load) repeat(count *atomic.Int64, step func(url string, n int64) (done bool)) {
	l.work.Go(func() {
		for turn, done := 0, true; !l.t.Failed() && (!done || !l.stopped.Load()); turn++ {
			if l.at(turn, func(url string) { done = step(url, count.Load()) }); done {
				count.Add(1)
			}
			time.Sleep(50 * time.Millisecond) // it shares the processors with other tests
		}
	})
}

func (l *load) change(url, call string, body any) bool {
	status, answer := attempt(url, call, body)
	if status/100 != 2 && (!l.lossy || status != http.StatusServiceUnavailable) {
		l.t.Errorf("%s: %d %v", call, status, answer)
	}
	return status/100 == 2
}

func (l *load) want(url, call string, body any, count int) {
	if status, answer := attempt(url, call, body); fmt.Sprint(answer["count"]) != fmt.Sprint(count) {
		l.t.Errorf("%s %v: %d %v, want a count of %d", call, body, status, answer, count)
	}
}

// awaitProgress returns once each kind of request has succeeded a few more times.
func (l *load) awaitProgress(s *server) {
	l.t.Helper()
	for _, count := range []*atomic.Int64{&l.asked, &l.updates, &l.rows, &l.pooling} {
		goal := count.Load() + 2
		s.await("the load goes on", func() bool { return count.Load() >= goal || l.t.Failed() })
	}
}

func (l *load) stop() {
	l.stopped.Store(true)
	l.work.Wait()
}

// verify checks that a server has all that was acknowledged, and nothing twice.
func (l *load) verify(s *server) {
	l.t.Helper()
	s.call("GET /builds", nil) // a request that the leader answers also brings this server up to date
	for n := max(0, l.updates.Load()-fleetProducts); n < l.updates.Load(); n++ {
		l.want(s.url, "POST /select", object{"rule": fmt.Sprintf("sku = '%s' and stock = %d", stockKey(n), n+1)}, 1)
	}
	measures := []object{{"name": "rows", "fn": "count"}, {"name": "used", "fn": "sum", "of": "reading"}}
	wantFields(l.t, "the stream", s.call("POST /query", object{"source": "meters", "measures": measures}),
		fmt.Sprintf("{total: {rows: %d, used: %d}}", l.rows.Load(), 3*(l.rows.Load()-1)))
	for n := range l.pooling.Load() {
		l.want(s.url, fmt.Sprintf("GET /pools/edit%d/members", n), nil, int(n%fleetProducts)+1)
	}
}
