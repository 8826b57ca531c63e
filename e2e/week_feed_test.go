package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
)

// consumer is a marketing system that keeps a copy of one pool from its change feed.
type consumer struct {
	pool  string
	lazy  bool // sleeps through most steps
	after string
	keys  []string
	order []string // the pool's, when the copy was last whole
}

// follow reads the feed to its end, in small pages, and compares the copy.
func (w *week) follow(c *consumer) {
	reordered := false
	for more := true; more; {
		var page struct {
			Changes []struct {
				Key    string
				Member bool
			}
			Next            string
			More, Reordered bool
		}
		w.get(c.pool, "changes", &page, "after", c.after, "limit", "11")
		for _, change := range page.Changes {
			if slices.Contains(c.keys, change.Key) == change.Member {
				w.t.Errorf("the feed of %s gives %+v, which changes nothing", c.pool, change)
			}
			c.keys = slices.DeleteFunc(c.keys, func(key string) bool { return key == change.Key })
			if change.Member {
				c.keys = append(c.keys, change.Key)
			}
		}
		c.after, more, reordered = page.Next, page.More, reordered || page.Reordered
	}
	want := w.model.Now[c.pool]
	w.same("a copy of "+c.pool+" from its feed", slices.Sorted(slices.Values(c.keys)), slices.Sorted(slices.Values(want.Members)))

	stayed := slices.DeleteFunc(slices.Clone(c.order), func(key string) bool { return !want.Holds(key) })
	moved := !slices.IsSortedFunc(stayed, func(a, b string) int { return slices.Index(want.Members, a) - slices.Index(want.Members, b) })
	switch {
	case c.lazy: // those who seem to have stayed may have left and come back
	case moved && !reordered:
		w.t.Errorf("the feed of %s is silent on a change of order", c.pool)
	case moved:
		w.seen["reordered"]++
	}
	c.order = want.Members
}

// beginReading reads a pool's first page. finish reads the rest, which must be
// of the same moment whatever has happened since, and goes on as a consumer.
func (w *week) beginReading(pool string) (finish func()) {
	want := w.model.Now[pool]
	var page membersPage
	w.get(pool, "members", &page, "limit", "5")
	return func() {
		c := &consumer{pool: pool, after: page.ChangesAfter, keys: page.Keys, order: want.Members}
		for cursor := page.Next; cursor != ""; {
			var next membersPage
			w.get(pool, "members", &next, "limit", "9", "cursor", cursor)
			w.same("a later page of "+pool, []any{next.Count, next.Version, next.Day, next.ChangesAfter}, []any{page.Count, page.Version, page.Day, page.ChangesAfter})
			c.keys, cursor = append(c.keys, next.Keys...), next.Next
		}
		w.same("a read of "+pool+" through a change", c.keys, want.Members)
		if slices.Equal(want.Members, w.model.Now[pool].Members) {
			w.t.Errorf("%s did not change during the read", pool)
		}
		w.consumers = append(w.consumers, c)
	}
}

// subscribe sets a webhook whose receiver is down until check is called, so that
// the week's events must outlast the restarts. check expects them all, in order.
func (w *week) subscribe() (check func()) {
	type event struct {
		Type, Pool string
		Data       struct{ Count, Joined, Left int }
	}
	var up atomic.Bool
	var bodies output
	receiver := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if !up.Load() {
			answer.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = io.Copy(&bodies, r.Body)
	}))
	w.t.Cleanup(receiver.Close)
	w.server.call("PUT /webhooks/crm", object{"url": receiver.URL})
	return func() {
		up.Store(true)
		w.server.call("POST /webhooks/crm/test", nil)
		w.server.await("the events are delivered", func() bool {
			return len(w.server.call("GET /webhooks/crm/deliveries?state=pending", nil)["deliveries"].([]any)) == 0
		})
		sizes, publishes, alarms := map[string]int{}, map[string]int{}, []string{}
		for events := json.NewDecoder(strings.NewReader(bodies.String())); events.More(); {
			var e event
			must(w.t, events.Decode(&e))
			switch e.Type {
			case "pool.members_changed":
				sizes[e.Pool] += e.Data.Joined - e.Data.Left
				w.same("the size of "+e.Pool+" by its events so far", e.Data.Count, sizes[e.Pool])
			case "pool.published":
				publishes[e.Pool]++
			case "pool.flagged", "pool.recovered":
				alarms = append(alarms, e.Type+" "+e.Pool)
			}
		}
		for name, pool := range w.model.Now {
			w.same("the size and publishes of "+name+" by its events", []int{sizes[name], publishes[name]}, []int{len(pool.Members), pool.Version})
		}
		w.same("the alarms", alarms, []string{"pool.flagged rated", "pool.recovered rated", "pool.flagged clearance", "pool.recovered clearance"})
	}
}
