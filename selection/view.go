package selection

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// View is what one request sees: a generation, its live values, and the members
// of the pools that the request names, all as of one moment.
type View struct {
	Gen *generation.Generation
	// Within holds for the members of the scope's pool, and is nil if it has none.
	Within rule.Cond

	pools   memberships
	failure error  // of the first pool that is not in pools
	digest  uint64 // of pools; 0 if the request names none
}

// source is a pool's current members, or those of a day.
type source struct {
	pool  string
	dated bool
	day   tags.Date
}

func sourceOf(pool string, day *tags.Date) source {
	if day == nil {
		return source{pool: pool}
	}
	return source{pool: pool, dated: true, day: *day}
}

func (s source) date() *tags.Date {
	if s.dated {
		return &s.day
	}
	return nil
}

type memberships map[source]*members.Set

// Open finds what a request sees. A fault in one of the scope's rules is left
// for Compile to report.
func (d Deps) Open(ctx context.Context, scope Scope) (*View, error) {
	return d.open(ctx, scope, nil, nil)
}

// open carries on from a cursor if there is one, with the members that it began
// on if they are still known.
func (d Deps) open(ctx context.Context, scope Scope, from *cursor, pinned memberships) (*View, error) {
	day, err := scope.check()
	if err != nil {
		return nil, err
	}
	own, named := sourceOf(scope.Pool, day), sourcesIn(scope.Rules)
	if scope.Pool != "" {
		named = append([]source{own}, named...)
	}
	v, published := &View{}, Published(nil)
	if len(named) > 0 && d.Pools != nil {
		v.Gen, published, err = d.Pools.Served(ctx)
	} else if from == nil {
		v.Gen, err = d.Generations.Current(ctx)
	}
	if err != nil {
		return nil, err
	}
	var snapshot *generation.Generation
	for _, s := range named {
		if v.pools[s] != nil {
			continue
		}
		gen, set, err := published.find(ctx, d.Pools, s.pool, s.date())
		if s == own && gen != nil {
			v.Gen, snapshot = gen, gen
		}
		if pinned[s] != nil {
			set, err = pinned[s], nil
		}
		if v.failure = err; err != nil {
			break
		}
		v.add(s, set)
	}
	if scope.Pool != "" {
		if v.pools[own] == nil {
			return nil, fmt.Errorf("pool: %w", v.failure)
		}
		v.Within = rule.InSet(v.pools[own])
	}
	if from != nil {
		if err := v.rewind(ctx, d.Generations, from); err != nil {
			return nil, err
		}
	}
	if scope.Pool == "" && day != nil && *day != v.Gen.Day {
		return nil, fault.Invalid("day is %s, but the day being served is %s; other days are kept only in a pool's snapshots, so give `pool` too", day, v.Gen.Day)
	}
	switch {
	case d.Live == nil:
	case snapshot == nil:
		if v.Gen, err = d.Live.Over(ctx, v.Gen); err != nil {
			return nil, err
		}
	case snapshot.Names != v.Gen.Names && slices.ContainsFunc(v.Gen.Catalogue.Tags, func(tag *tags.Tag) bool { return tag.Live }):
		return nil, fault.Gone("the cursor has expired with the snapshot that it began on; leave it out to start again")
	}
	return v, nil
}

// sourcesIn passes over what does not parse.
func sourcesIn(rules []string) (named []source) {
	for _, text := range rules {
		// Most rules need no parsing for this, and a stored answer needs none at all.
		if !strings.Contains(strings.ToLower(text), "pool") {
			continue
		}
		parsed, err := rule.Parse(text)
		if err != nil {
			continue
		}
		for _, test := range parsed.Pools() {
			if test.Day == nil {
				named = append(named, sourceOf(test.Pool.Text, nil))
			} else if day, err := tags.ParseDate(test.Day.Text); err == nil {
				named = append(named, sourceOf(test.Pool.Text, &day))
			}
		}
	}
	return named
}

func (v *View) add(s source, set *members.Set) {
	if v.pools == nil {
		v.pools = memberships{}
	}
	v.pools[s] = set
	v.digest ^= xxhash.Sum64(fmt.Appendf(nil, "%q %t %d %s", s.pool, s.dated, s.day, set.Hash()))
}

// rewind goes back to the generation that a cursor began on.
func (v *View) rewind(ctx context.Context, generations Generations, from *cursor) error {
	// A cursor that came with other pools than its own fails on its binding instead.
	if v.failure == nil && v.digest != 0 && from.members != 0 && v.digest != from.members {
		return fault.Gone("the cursor has expired with the pool members that it began on; leave it out to start again")
	}
	if v.Gen != nil && v.Gen.Names.Build == from.build {
		return nil
	}
	gen, err := generations.ByID(ctx, from.build)
	if errors.Is(err, fault.ErrGone) || errors.Is(err, fault.ErrNotFound) || err == nil && gen.Archived {
		return fault.Gone("the cursor has expired with build %d, where it began; leave it out to start again", from.build)
	}
	v.Gen = gen
	return err
}

// Compile reads one of the scope's rules.
func (v *View) Compile(text string) (*rule.Compiled, error) {
	return Compile(v.Gen, text, func(pool string, day *tags.Date) (*members.Set, error) {
		if set := v.pools[sourceOf(pool, day)]; set != nil {
			return set, nil
		}
		return nil, v.failure
	})
}
