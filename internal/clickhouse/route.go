package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/breaker"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/lanes"
)

// triesInCluster bounds the harm of a read that brings down each server it reaches.
const triesInCluster = 3

// Need is a finished table that a read must see whole.
type Need struct {
	Table string
	Rows  uint64
	// Prefer, if set, picks the servers to ask before any other, by address.
	Prefer func(address string) bool
}

// Holders are the servers, of any cluster, that can read a table whole.
type Holders struct {
	db   *DB
	need Need
	// committed is set once a read can no longer be tried elsewhere. It may be nil.
	committed *atomic.Bool
}

// Holding returns the servers that meet a need. For a Node's DB that can only be its own.
func (db *DB) Holding(need Need) Holders { return Holders{db: db, need: need} }

// route is a server to ask, and what its cluster holds.
type route struct {
	view
	via    member
	shares []uint64
	cost   time.Duration
	second bool // it is not preferred
}

func compareRoutes(a, b route) int {
	rank := func(r route) (rank int) {
		if r.breaker.Open() {
			rank += 2
		}
		if r.second {
			rank++
		}
		return rank
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.cost, b.cost))
}

// Do runs a task on the holder that should be quickest, and again on others while
// they fail, so it must be safe to repeat. Under the context that it is given,
// a statement sees all of the table's rows or fails.
func (h Holders) Do(ctx context.Context, task func(ctx context.Context, on *DB) error) error {
	f := h.db.fleet
	if h.db.Lone() {
		f.watch()
		return h.guard(ctx, f.clusters[0], true, func() error { return outageOf(task(ctx, h.db)) })
	}
	var failure error
	// What is known may be out of date, so nothing is refused before a fresh look at every server.
	for _, afresh := range []bool{false, true} {
		if afresh {
			f.look(ctx, sight{since: time.Now(), table: h.need.Table, all: true}, h.clusters()...)
			h.widen(ctx)
		} else {
			f.look(ctx, sight{table: h.need.Table}, h.clusters()...)
		}
		routes := h.bestRoutes(ctx)
		for i, best := range routes {
			err := h.guard(ctx, best.cluster, afresh || i == len(routes)-1, func() error { return h.tryCluster(ctx, best, task) })
			if !h.mayRetry(ctx, err) {
				return err
			}
			failure = err
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !h.db.pinned {
		f.unserved.Add(1)
	}
	return h.explain(failure)
}

// Pick is for work that cannot be repeated. It returns a holder that answers
// now, and the context under which that sees all of the table's rows or fails.
func (h Holders) Pick(ctx context.Context) (picked context.Context, holder *DB, err error) {
	err = h.Do(ctx, func(asking context.Context, on *DB) error {
		picked, holder = WithSettings(ctx, settingsOf(asking)), on
		var rows uint64 // a ping would not find a shard that is down, or a new one that lacks the table
		return on.Row(asking, "SELECT count() FROM "+h.need.Table, &rows)
	})
	return picked, holder, err
}

// guard runs a read under the cluster's breaker. The last resort is tried even
// while that is open, since the alternative is a sure error. A read that is bound to one server says nothing of the rest.
func (h Holders) guard(ctx context.Context, c *cluster, lastResort bool, read func() error) error {
	err := breaker.ErrOpen
	if !h.db.pinned {
		err = c.breaker.Do(ctx, read)
	}
	if lastResort && errors.Is(err, breaker.ErrOpen) {
		err = read()
	}
	if err == nil {
		c.answered.Add(1)
	}
	return err
}

func (h Holders) mayRetry(ctx context.Context, err error) bool {
	if ctx.Err() != nil || h.committed != nil && h.committed.Load() {
		return false
	}
	return errors.Is(err, fault.ErrUnavailable) || Code(err) == UnknownTable || Code(err) == UnknownDatabase
}

// tryCluster goes from server to server, so that the loss of one is not held against the rest.
func (h Holders) tryCluster(ctx context.Context, next route, task func(context.Context, *DB) error) error {
	var tried []string
	for {
		err := h.try(ctx, next, task)
		if !h.mayRetry(ctx, err) {
			return err
		}
		next.failed.Add(1)
		h.db.fleet.look(ctx, sight{since: time.Now(), table: h.need.Table}, next.cluster)
		tried = append(tried, next.via.Address)
		routes, _ := h.routes(ctx, next.cluster)
		routes = slices.DeleteFunc(routes, func(r route) bool { return slices.Contains(tried, r.via.Address) })
		if len(routes) == 0 || len(tried) == triesInCluster {
			return err
		}
		next = slices.MinFunc(routes, compareRoutes)
	}
}

// try gives up on a read that may be waiting for a silent server, if it could be answered without.
func (h Holders) try(ctx context.Context, r route, task func(context.Context, *DB) error) error {
	ctx, cancel := context.WithCancelCause(WithSettings(ctx, r.settings(r.via, r.shares)))
	defer cancel(nil)
	giveUp := func() {
		if h.mayRetry(ctx, errSilent) && len(h.db.fleet.root.Holding(h.need).bestRoutes(ctx)) > 0 {
			cancel(errSilent)
		}
	}
	for _, m := range slices.Concat(r.groups...) {
		if m.down == nil {
			defer context.AfterFunc(m.heard, giveUp)()
		}
	}
	r.via.reading.Add(1)
	defer r.via.reading.Add(-1)
	return outageOf(task(ctx, r.via.DB))
}

func (h Holders) clusters() []*cluster {
	return slices.DeleteFunc(slices.Clone(h.db.fleet.clusters), func(c *cluster) bool { return h.db.pinned && c.db.Name() != h.db.Name() })
}

// bestRoutes returns one route into each cluster that has any, the best first.
func (h Holders) bestRoutes(ctx context.Context) (best []route) {
	for _, c := range h.clusters() {
		if routes, err := h.routes(ctx, c); err == nil {
			best = append(best, slices.MinFunc(routes, compareRoutes))
		}
	}
	slices.SortFunc(best, compareRoutes)
	return best
}

// routes returns every way into a cluster, or why there is none.
func (h Holders) routes(ctx context.Context, c *cluster) (routes []route, err error) {
	v := c.view(h.need.Table)
	if v.stale() && c.recounting.CompareAndSwap(false, true) {
		go func() {
			defer c.recounting.Store(false)
			c.look(sight{since: time.Now().Add(-countAge), table: v.table})
		}()
	}
	shares, err := v.shares(h.need.Rows)
	if err != nil {
		return nil, err
	}
	// A count tests a few bytes of each row. A breakdown or a bulk read does far more.
	work := time.Duration(h.need.Rows) * 2 * time.Nanosecond
	if lanes.Of(ctx) != lanes.Light {
		work *= 20
	}
	for _, m := range slices.Concat(v.groups...) {
		if m.entry() && (!h.db.pinned || m.Address == h.db.Address()) {
			routes = append(routes, route{v, m, shares, v.cost(m, work), h.need.Prefer != nil && !h.need.Prefer(m.Address)})
		}
	}
	if routes == nil {
		return nil, fault.Unavailable("no server that may be asked both answers and has table %s", v.table)
	}
	return routes, nil
}

// explain says what each cluster lacks.
func (h Holders) explain(failure error) error {
	var reasons []string
	for _, c := range h.clusters() {
		_, why := h.routes(context.Background(), c)
		if why = cmp.Or(why, failure); why == nil {
			why = errors.New("it has only just come back")
		}
		if len(h.db.fleet.clusters) > 1 {
			why = fmt.Errorf("in cluster %s, %w", c.db.Name(), why)
		}
		reasons = append(reasons, why.Error())
	}
	return fault.Unavailable("ClickHouse cannot read all the products now: %s; try again, and see `assort doctor`", strings.Join(reasons, "; "))
}
