// Package columns keeps whole columns of the current generation in memory, up
// to a number of bytes, and answers selections and breakdowns from them.
//
// It is only a cache. What it does not hold, or cannot do exactly, it declines
// at once with selection.ErrUnsupported; asking an engine then is the job of
// packages selection and olap.
//
// A product's row in every column is the rank of its key in byte order, so a
// set of products is a set of bits, and ties in a sort break by row.
package columns

import (
	"context"
	"sync"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/selection"
)

// Cache is a selection.Cache. One goroutine fills it, a column at a time.
type Cache struct {
	// Headroom may pause the first fills of a generation. It is set before Warm, or never.
	Headroom *headroom.Governor
	// Warmed is called when those are over, if the generation's keys fit. It is set likewise,
	// and its context ends when the cache lets go of the generation.
	Warmed func(context.Context, *generation.Generation)

	db    *clickhouse.DB
	limit int64
	wake  chan struct{} // holds a signal while there may be something to fill
	stop  context.CancelFunc
	done  chan struct{}
	calls sync.WaitGroup // of Warmed

	mu       sync.Mutex
	shelf    *shelf        // nil before Warm and after Close
	reserved int64         // for the fill in progress, which may be of an earlier shelf
	idle     chan struct{} // nil unless filling; closed when that ends
	closed   bool
	counts   Stats // only its counters
}

var _ selection.Cache = (*Cache)(nil)

// Stats describes a cache.
type Stats struct {
	Limit   int64
	Bytes   int64 // held, or set aside for the fill in progress
	Columns int   // held, the keys and text indices included
	Warming bool  // a generation's first fills are not over

	Hits, Misses     uint64 // questions answered, and those declined for want of a column
	Fills, Evictions uint64 // of columns
}

// New returns an empty cache, which declines everything until Warm.
func New(config Config, db *clickhouse.DB) *Cache {
	ctx, stop := context.WithCancel(context.Background())
	c := &Cache{db: db, limit: int64(config.Size), wake: make(chan struct{}, 1), stop: stop, done: make(chan struct{})}
	go c.work(ctx)
	return c
}

// Warm lets go of the generation that the cache holds, and fills it from gen in
// the background: the most used tags first, and then all others that fit.
func (c *Cache) Warm(gen *generation.Generation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limit == 0 || c.closed || c.shelf.holds(gen) {
		return
	}
	old := c.shelf
	c.shelf = newShelf(gen, old, c.limit)
	c.shelf.ctx, c.shelf.warmed = c.Headroom.Begin(c.shelf.ctx, headroom.Warming, nil)
	context.AfterFunc(c.shelf.ctx, c.shelf.warmed)
	old.abandon()
	c.rouse()
}

// Wait returns once there is nothing more to fill.
func (c *Cache) Wait(ctx context.Context) error {
	c.mu.Lock()
	idle := c.idle
	c.mu.Unlock()
	if idle == nil {
		return nil
	}
	select {
	case <-idle:
	case <-c.done:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// Close ends any fill, and lets go of all columns.
func (c *Cache) Close() {
	c.stop()
	c.mu.Lock()
	c.shelf.abandon()
	c.shelf, c.closed = nil, true
	c.mu.Unlock()
	<-c.done
	c.calls.Wait()
}

// Stats describes the cache as it is now.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.counts
	stats.Limit, stats.Bytes = c.limit, c.reserved
	if s := c.shelf; s != nil {
		stats.Bytes += s.bytes + s.pools.bytes()
		stats.Columns, stats.Warming = s.held, !s.warm
	}
	return stats
}

// rouse has the filler look for work. The caller holds the lock.
func (c *Cache) rouse() {
	if c.idle == nil {
		c.idle = make(chan struct{})
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// borrow counts a use of each part, and returns those that the cache holds, or
// nil if it has nothing of the generation. They stay good after eviction.
func (c *Cache) borrow(ctx context.Context, gen *generation.Generation, parts []part) (v *view, complete bool) {
	if v, complete = c.lend(ctx, gen, parts); v == nil {
		return nil, false
	}
	return v, v.pinLive(gen.Live) && complete
}

// lend is the part of borrow that needs the lock.
func (c *Cache) lend(ctx context.Context, gen *generation.Generation, parts []part) (v *view, complete bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.shelf
	if !s.holds(gen) {
		c.counts.Misses++
		return nil, false
	}
	v, complete = &view{ctx: ctx, pools: s.pools, columns: make(map[part]column, len(parts))}, true
	for _, part := range parts {
		if _, seen := v.columns[part]; !seen {
			held := s.use(part)
			v.columns[part], complete = held, complete && held != nil
		}
	}
	if v.layout = s.layout(); v.layout == nil {
		v, complete = nil, false
	}
	if complete {
		c.counts.Hits++
	} else {
		c.counts.Misses++
		c.rouse()
	}
	return v, complete
}

// borrowAll is borrow for a question that needs every part.
func (c *Cache) borrowAll(ctx context.Context, gen *generation.Generation, parts []part) (*view, error) {
	for _, part := range parts {
		if !part.cacheable() {
			return nil, selection.ErrUnsupported
		}
	}
	if v, complete := c.borrow(ctx, gen, parts); complete {
		return v, nil
	}
	return nil, selection.ErrUnsupported
}
