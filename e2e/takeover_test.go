package e2e

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/kafka/kafkatest"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

// noonZone names a time zone in which midnight is far off.
func noonZone() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }

func TestTheLeaderDiesOrFreezesAndNothingAcknowledgedIsLost(t *testing.T) {
	t.Parallel()
	f := newFleet(t, object{"timezone": noonZone(), "schedule": "0 0 * * *", "servers": object{"drain": "0s", "term": "10s"}})
	f.run(append(f.variant("first.yaml", object{"search": object{"enabled": false}}), "build", "--data", "a")...)
	f.run("pools", "save", "stocked", "--rule", "stock > 0", "--sort", "-stock", "--data", "a")
	f.run("pools", "publish", "stocked", "--data", "a")

	// The first leader finds today's build overdue, and is held up in it by the search engine.
	metatest.Exec(t, f.postgres, "UPDATE builds SET started_ms = started_ms - 86400000")
	engine, err := url.Parse(f.searchURL)
	must(t, err)
	var held atomic.Bool
	released, proxy := make(chan struct{}), httputil.NewSingleHostReverseProxy(engine)
	release := sync.OnceFunc(func() { close(released) })
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "_bulk") && !held.Swap(true) {
			<-released
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { release(); slow.Close() })
	f.searchURL = slow.URL
	f.configure(f.config)
	f.add("a")
	f.add("b")
	f.add("c")
	victim := f.withdraw(f.leader())
	victim.await("the build is under way", held.Load)

	work := &load{t: t, lossy: true, sticky: true, at: func(turn int, requests func(string)) {
		f.mu.RLock()
		defer f.mu.RUnlock()
		folders := slices.Sorted(maps.Keys(f.servers))
		requests(f.servers[folders[turn%len(folders)]].url)
	}}
	work.start()
	work.awaitProgress(victim)
	orphan := f.startEndlessInsert(victim)
	victim.end(syscall.SIGKILL)
	// Most of its term is skipped. The frozen one, below, lets all of its own run out.
	metatest.Exec(t, f.postgres, "UPDATE servers SET seen_ms = seen_ms - 8000 WHERE name LIKE '%"+victim.url[strings.LastIndex(victim.url, ":"):]+"'")
	release()
	second := f.leader()
	victim = f.servers[second]
	work.awaitProgress(victim)
	victim.await("the dead leader's insert is ended", func() bool { return len(orphan) > 0 })
	wantText(t, fmt.Sprint(<-orphan), "cancelled")
	victim.await("the build is made again", func() bool {
		_, build := victim.try("GET /builds/3", nil)
		return build["finished"] != nil
	})

	f.withdraw(second)
	must(t, victim.cmd.Process.Signal(syscall.SIGSTOP))
	thaw := func() { _ = victim.cmd.Process.Signal(syscall.SIGCONT) }
	defer thaw()
	last := f.servers[f.leader()]
	work.awaitProgress(last)
	thaw()
	victim.await("it has joined again", func() bool {
		_, answer := attempt(victim.url, "GET /servers", nil)
		return mismatch(object{"servers": []any{object{"leader": true}, object{"self": true}}}, answer) == ""
	})
	work.awaitProgress(victim)
	work.stop()

	for _, s := range []*server{last, victim} {
		work.verify(s)
		wantFields(t, "the builds", s.call("GET /builds", nil),
			"{builds: [{id: 3, scheduled: true, serving: true}, {id: 2, scheduled: true, state: failed, interrupted: true}, {id: 1}]}")
	}
}

// startEndlessInsert stands in for a statement that ClickHouse goes on with after its sender has died.
func (f *fleet) startEndlessInsert(s *server) <-chan error {
	db, ended := f.openClickHouse(), make(chan error, 1)
	var numbers string
	must(f.t, db.Row(f.t.Context(), "SELECT name FROM system.tables WHERE database = currentDatabase() AND startsWith(name, 'numbers_')", &numbers))
	go func() {
		ended <- db.Exec(f.t.Context(), "INSERT INTO "+numbers+" SELECT 'orphan', 1 FROM numbers(3000) WHERE sleepEachRow(0.1) + number > 3000 SETTINGS max_block_size = 1")
	}()
	s.await("the insert runs", func() bool {
		var running uint64
		must(f.t, db.Row(f.t.Context(), "SELECT count() FROM system.processes WHERE startsWith(query, 'INSERT INTO "+numbers+"')", &running))
		return running > 0
	})
	return ended
}

// rollingDrain is how long a server goes on answering once it is no longer ready.
const rollingDrain = 2 * time.Second

// balance sends each request to the next server that says it is ready. It sends one twice only if
// it was itself too slow: a server that was ready more than rollingDrain ago may have stopped listening.
func (f *fleet) balance() http.Handler {
	var turn atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.RLock()
		backends := slices.SortedFunc(maps.Values(f.servers), func(a, b *server) int { return strings.Compare(a.url, b.url) })
		f.mu.RUnlock()
		body, _ := io.ReadAll(r.Body)
		for i, first := 0, int(turn.Add(1)); i < 10*len(backends); i++ {
			backend, _ := url.Parse(backends[(first+i)%len(backends)].url)
			asked, late := time.Now(), false
			if health, err := http.Head(backend.String() + "/readyz"); err != nil || health.Body.Close() != nil || health.StatusCode != http.StatusOK {
				continue
			}
			proxy := httputil.NewSingleHostReverseProxy(backend)
			proxy.ErrorHandler = func(_ http.ResponseWriter, _ *http.Request, err error) {
				if late = time.Since(asked) >= rollingDrain; !late {
					f.t.Errorf("a server that had just been ready dropped %s %s: %v", r.Method, r.URL, err)
				}
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			if proxy.ServeHTTP(w, r); !late {
				return
			}
		}
		http.Error(w, "no server is ready", http.StatusBadGateway)
	})
}

func TestARollingRestartDropsNoRequest(t *testing.T) {
	t.Parallel()
	topic := kafkatest.Start(t, "prices")
	f := newFleet(t, object{
		"search": object{"enabled": false}, "servers": object{"drain": rollingDrain.String(), "term": longTerm},
		"tags": object{"stock": object{"live": true}, "price": object{"live": true, "type": "int"}},
		"live": object{"kafka": object{"brokers": topic.Config.Brokers, "topic": "prices"}},
	})
	f.add("a")
	follower := f.add("b") // what is set up through it, both have at once
	follower.build("2026-03-01")
	follower.call("PUT /pools/stocked", object{"rule": "stock > 0", "sort": []string{"-stock"}})
	follower.call("POST /pools/stocked/publish", object{})
	balancer := httptest.NewServer(f.balance())
	t.Cleanup(balancer.Close)
	work := &load{t: t, at: func(_ int, requests func(string)) { requests(balancer.URL) }}
	work.start()
	work.awaitProgress(follower)
	work.awaitProgress(follower)
	page := follower.call("GET /pools/stocked/members?limit=1", nil)
	rest := fmt.Sprint("GET /pools/stocked/members?cursor=", page["next"])
	want := follower.call(rest, nil)["keys"]

	// The follower, then the leader, and then the one that took its place.
	for _, folder := range []string{"b", "a", "b"} {
		if stopping := f.servers[folder]; stopping.end(syscall.SIGTERM) != 0 {
			t.Fatalf("a server ended badly:\n%s", &stopping.stderr)
		}
		f.withdraw(folder) // another test's server may be given its port
		work.awaitProgress(f.add(folder))
	}
	work.stop()
	topic.Send(t, kafka.Record{Value: []byte(`{"key": "p01", "tags": {"price": 7}}`)})
	for _, s := range f.servers {
		s.await("the last leader has read the topic", func() bool { return fmt.Sprint(s.call("POST /select", object{"rule": "price = 7"})["count"]) == "1" })
		work.verify(s)
		if diff := mismatch(want, s.call(rest, nil)["keys"]); diff != "" {
			t.Errorf("a cursor on a live pool, after the restarts:\n%s", diff)
		}
	}
}
