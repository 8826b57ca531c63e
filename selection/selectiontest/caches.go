package selectiontest

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
)

// Cache returns a column cache of a size that has been warmed with the shop.
func (f *Fixture) Cache(t testing.TB, size columns.Bytes) *columns.Cache {
	t.Helper()
	cache := columns.New(columns.Config{Size: size}, f.Deps.DB)
	t.Cleanup(cache.Close)
	cache.Warm(f.Gen)
	must(t, cache.Wait(t.Context()))
	return cache
}

// cacheRoutes go through caches that hold nothing, some columns, and all.
func (f *Fixture) cacheRoutes(t *testing.T) []Route {
	t.Helper()
	large := &patient{Cache: f.Cache(t, columns.DefaultConfig().Size)}
	tiny := f.Cache(t, columns.Bytes(large.Stats().Bytes/2))
	if held, all := tiny.Stats().Columns, large.Stats().Columns; held < 2 || held >= all {
		t.Errorf("the tiny cache holds %d of %d columns, and should hold some", held, all)
	}
	// It rightly declines percentiles, distinct counts, and a few kinds of tag, live lists among them.
	t.Cleanup(func() {
		if !t.Failed() && large.answered.Load()*5 <= large.asked.Load() {
			t.Errorf("the large cache answered only %d of %d questions", large.answered.Load(), large.asked.Load())
		}
	})
	route := func(size string, cache selection.Cache) Route {
		return Route{Name: "a cache of size " + size, Deps: selection.Deps{Generations: f.Deps.Generations, DB: f.Deps.DB, Pools: f.Pools, Live: f, Cache: cache}}
	}
	routes := []Route{route("zero", f.Cache(t, 0)), route("tiny", tiny), route("large", large)}
	if f.later != nil {
		ahead := f.Cache(t, columns.DefaultConfig().Size)
		ahead.Advance(f.earlier)
		ahead.Advance(f.later)
		routes = append(routes, route("large, and past the request's live values", ahead))
	}
	return routes
}

// patient asks a cache again once it has filled what it lacked.
type patient struct {
	*columns.Cache
	asked, answered atomic.Int64
}

func insist[T any](ctx context.Context, p *patient, ask func() (T, error)) (T, error) {
	answer, err := ask()
	if errors.Is(err, selection.ErrUnsupported) && p.Wait(ctx) == nil {
		answer, err = ask()
	}
	if p.asked.Add(1); err == nil {
		p.answered.Add(1)
	}
	return answer, err
}

func (p *patient) Counts(ctx context.Context, gen *generation.Generation, steps []rule.Cond) ([]uint64, error) {
	return insist(ctx, p, func() ([]uint64, error) { return p.Cache.Counts(ctx, gen, steps) })
}

func (p *patient) Page(ctx context.Context, gen *generation.Generation, query selection.PageQuery) (selection.Page, error) {
	return insist(ctx, p, func() (selection.Page, error) { return p.Cache.Page(ctx, gen, query) })
}

func (p *patient) Group(ctx context.Context, gen *generation.Generation, query selection.GroupQuery) (selection.Groups, error) {
	return insist(ctx, p, func() (selection.Groups, error) { return p.Cache.Group(ctx, gen, query) })
}

func (p *patient) Gather(ctx context.Context, gen *generation.Generation, query selection.ScanQuery, take func(selection.Batch) bool) error {
	_, err := insist(ctx, p, func() (any, error) { return nil, p.Cache.Gather(ctx, gen, query, take) })
	return err
}
