package columns

import (
	"context"
	"log/slog"
	"time"

	"github.com/assort-dev/assort/internal/headroom"
)

const (
	// crowdedRest is how many times its own length a fill is followed by rest,
	// once columns have to take turns.
	crowdedRest = 19
	// A part whose fill failed waits this long, twice as long the next time, and so on.
	firstRetry    = 5 * time.Second
	mostDoublings = 8
	// Failures in a row are spaced out alike, so that an outage does not fill the log.
	firstRest = 250 * time.Millisecond
)

// job is one step toward holding an entry: finding its extent, or filling it.
type job struct {
	shelf  *shelf
	entry  *entry
	reader reader
	misses uint64 // the cache's count when the job began
}

func (c *Cache) work(ctx context.Context) {
	defer close(c.done)
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		}
		for j := c.claim(); j != nil; j = c.claim() {
			select {
			case <-j.shelf.ctx.Done():
			case <-time.After(c.run(j)):
			}
		}
	}
}

// claim sets aside the memory for the next job. If there is none, the cache is idle.
func (c *Cache) claim() *job {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.shelf; s != nil {
		if e, victims := s.next(c.limit, time.Now()); e != nil {
			if !e.needsExtent() {
				for _, victim := range victims {
					s.evict(victim)
					c.counts.Evictions++
				}
				c.reserved = e.peak
			}
			return &job{shelf: s, entry: e, reader: reader{c.db, s.gen, s.layout()}, misses: c.counts.Misses}
		}
		if !s.warm && c.Warmed != nil && s.layout() != nil {
			c.calls.Go(func() { c.Warmed(s.ctx, s.gen) })
		}
		s.warm = true
		s.warmed()
	}
	if c.idle != nil {
		close(c.idle)
		c.idle = nil
	}
	return nil
}

func (e *entry) needsExtent() bool { return !e.extent.known && !e.fixedWidth() }

// run does a job, and returns how long to rest after it.
func (c *Cache) run(j *job) (rest time.Duration) {
	_ = headroom.Wait(j.shelf.ctx) // the read fails for the same reason
	var (
		s, e   = j.shelf, j.entry
		began  = time.Now()
		size   = e.extent
		filled column
		err    error
	)
	if e.needsExtent() {
		size, err = j.reader.measure(s.ctx, e.part)
	} else {
		filled, err = j.reader.read(s.ctx, e.part, size)
	}
	if err != nil && s.ctx.Err() == nil {
		slog.Warn("the column cache could not read a tag, so the engines answer for it", "tag", e.tag.Name, "error", err)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.reserved = 0
	switch {
	case err != nil:
		e.retry = time.Now().Add(firstRetry << min(e.failures, mostDoublings))
		e.failures, s.failures = e.failures+1, s.failures+1
		return firstRest << min(s.failures-1, mostDoublings)
	case filled == nil:
		e.extent, e.peak = size, e.peakBytes(int(s.gen.Products), size)
	default:
		s.put(e, filled)
		c.counts.Fills++
	}
	switch {
	case s.crowded:
		return crowdedRest * time.Since(began)
	case c.counts.Misses > j.misses:
		return time.Since(began) // ClickHouse is answering for the cache, and needs the processor
	}
	return 0
}
