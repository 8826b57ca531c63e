package nightly

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
)

// keptBeside yields the generation of each day table and then each archive that is kept beside the served one, the newest first.
func keptBeside(ctx context.Context, store *meta.Store, served *generation.Generation) iter.Seq2[*generation.Generation, error] {
	return func(yield func(*generation.Generation, error) bool) {
		kept, err := store.Kept(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		delete(kept.Generations, served.Names.Build)
		for _, some := range []struct {
			builds map[int64]bool
			read   func(context.Context, int64) (*generation.Generation, error)
		}{{kept.Generations, store.Stored}, {kept.Archives, store.Archived}} {
			for _, build := range slices.Backward(slices.Sorted(maps.Keys(some.builds))) {
				// One that has just been swept away gives neither.
				if gen, err := some.read(ctx, build); (gen != nil || err != nil) && !yield(gen, err) {
					return
				}
			}
		}
	}
}

// keptTables returns the test for the day tables and archives that are kept now.
func keptTables(ctx context.Context, store *meta.Store) (func(build int64, role string) bool, error) {
	kept, err := store.Kept(ctx)
	return func(build int64, role string) bool {
		return role == generation.DayRole && kept.Generations[build] || role == generation.KeptRole && kept.Archives[build]
	}, err
}

// CheckLayout fails if the config's `cluster` settings cannot read the tables that are kept.
func CheckLayout(ctx context.Context, store *meta.Store, db *clickhouse.DB) error {
	keep, err := keptTables(ctx, store)
	if err != nil {
		return err
	}
	return chpush.CheckLayout(ctx, db, store.Instance(), keep)
}
