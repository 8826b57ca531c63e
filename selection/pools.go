package selection

import (
	"context"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Pools is what selections need to know of pools. A request that names none
// never asks it.
type Pools interface {
	// Served returns the generation being served and the members that go with it,
	// both of one moment. Its fault is that of Generations.Current.
	Served(ctx context.Context) (*generation.Generation, Published, error)
	Snapshots
}

// Snapshots finds pools' snapshots.
type Snapshots interface {
	// Frozen returns the members of a pool's latest snapshot of a day, and the
	// generation that holds their tags. If there is none, it returns a
	// fault.ErrNotFound or ErrGone that names the pool and the day.
	Frozen(ctx context.Context, pool string, day tags.Date) (*generation.Generation, *members.List, error)
}

// Published has the current members of every pool, by name: nil for one that
// is not published. Readers do not change it.
type Published map[string]*members.List

// Resolver resolves `in pool` against p, and `in pool ... on` against snapshots.
func (p Published) Resolver(ctx context.Context, snapshots Snapshots) rule.Resolver {
	return func(pool string, day *tags.Date) (*members.Set, error) {
		_, set, err := p.find(ctx, snapshots, pool, day)
		return set, err
	}
}

// find returns a generation only with a day.
func (p Published) find(ctx context.Context, snapshots Snapshots, pool string, day *tags.Date) (*generation.Generation, *members.Set, error) {
	switch list, known := p[pool]; {
	case !known:
		return nil, nil, fault.Invalid("unknown pool %.80q%s", pool, suggest.Hint(pool, slices.Sorted(maps.Keys(p))))
	case day != nil:
		gen, frozen, err := snapshots.Frozen(ctx, pool, *day)
		if err != nil {
			return nil, nil, err
		}
		return gen, frozen.Set(), nil
	case list == nil:
		return nil, nil, fault.Invalid("pool %q is not published, so it has no members; publish it first", pool)
	default:
		return nil, list.Set(), nil
	}
}
