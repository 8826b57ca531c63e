package app

import (
	"context"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
)

// cacheBytesPerKey keeps a table of keys that nobody has asked for to about an eighth of the cache's size.
const cacheBytesPerKey = 256

// startWarming fills the cache from the served generation. After each warming it
// reads the table of keys too, which the first score or pool would otherwise wait for.
func startWarming(ctx context.Context, cache *columns.Cache, reader *selection.Reader, store *meta.Store) {
	mostKeys := uint64(cache.Stats().Limit / cacheBytesPerKey)
	cache.Warmed = func(ctx context.Context, gen *generation.Generation) {
		if gen.Products <= mostKeys {
			_, _ = reader.Keys(ctx, gen) // whoever needs them asks again, and hears of a failure
		}
	}
	if served, err := store.Current(ctx); err == nil {
		cache.Warm(served)
	}
}
