package pool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/pool/internal/tracking"
	"github.com/assort-dev/assort/snapshot"
)

// atOnce is how many pools are chosen at a time. Each holds its matches in memory.
const atOnce = 4

// round works out one change to the published pools, with all that follows from
// it. Nothing is changed until it is committed, so it also serves as a preview.
type round struct {
	*Service
	ctx     context.Context
	now     time.Time
	gen     *generation.Generation
	require string

	before  *state
	entries map[string]*entry // as the round has left them so far
	steps   []*step           // a pool comes after those that it names

	bitmaps memo[*roaring.Bitmap]
	choices memo[choice]

	// In a live round, `in pool` is a variable of mirror, and `on` means what it did for like.
	mirror *tracking.Mirror
	like   *snapshot.Record
}

// step is what a round does to one pool.
type step struct {
	name     string
	was, now *entry // nil where the pool is not published
	move
}

func newStep(name string, was, now *entry) *step {
	s := &step{name: name, was: was, now: now, move: between(was.served(), now.served())}
	if was != nil && was.guess != nil {
		s.reordered = was.guess.reordered(s.move, now.served())
	}
	return s
}

// served returns no one for a nil entry.
func (e *entry) served() *members.List {
	if e == nil {
		return nobody
	}
	return cmp.Or(e.moved, e.record.Members)
}

func (s *Service) newRound(ctx context.Context, st *state) *round {
	return &round{Service: s, ctx: ctx, now: s.deps.Now(), gen: st.gen, require: st.require, before: st, entries: maps.Clone(st.entries)}
}

func (r *round) apply(s *step) {
	if r.steps = append(r.steps, s); s.now == nil {
		delete(r.entries, s.name)
	} else {
		r.entries[s.name] = s.now
	}
}

// refresh chooses again the pools that are due, and those that name a pool whose
// members the round has changed.
func (r *round) refresh(due func(*entry) bool) error {
	changed := func(name string) bool {
		was, is := r.before.entries[name], r.entries[name]
		// The snapshot counts too, for `in pool` with a day.
		return was != is && (was.served().Set().Hash() != is.served().Set().Hash() || was != nil && was.record.Members.Set().Hash() != is.served().Set().Hash())
	}
	for _, wave := range waves(r.entries, slices.Sorted(maps.Keys(r.entries))) {
		wave = slices.DeleteFunc(wave, func(name string) bool {
			e := r.entries[name]
			return e != r.before.entries[name] || !due(e) && !slices.ContainsFunc(e.Mentions.Pools, changed)
		})
		steps := make([]*step, len(wave))
		group, failed := errgroup.WithContext(r.ctx)
		group.SetLimit(atOnce)
		for i, name := range wave {
			group.Go(func() error {
				if err := failed.Err(); err != nil {
					return err
				}
				next, err := r.renew(r.entries[name])
				if err != nil {
					return fmt.Errorf("choose the members of pool %q: %w", name, err)
				}
				steps[i] = newStep(name, r.entries[name], next)
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, s := range steps {
			r.apply(s)
		}
	}
	return nil
}

func (r *round) newRecord(pool string, version int, d Definition) *snapshot.Record {
	return &snapshot.Record{
		Pool: pool, Day: r.gen.Day, Build: r.gen.Names.Build, Version: version, Definition: d, Require: r.require,
		Members: nobody, Closed: closed(&d, r.now), Position: r.gen.Live.Reached(),
	}
}

// accept makes a choice the pool's members, from its start on.
func (e *entry) accept(chosen choice, uses []snapshot.Use) {
	e.good, e.record.Cut, e.record.Uses = chosen.list, chosen.cut, uses
	if !e.record.Closed {
		e.record.Members = chosen.list
	}
}

// renew chooses a published pool's members again. Its error is never the pool's fault.
func (r *round) renew(old *entry) (*entry, error) {
	next := &entry{standing: old.standing, record: r.newRecord(old.record.Pool, old.record.Version, old.record.Definition)}
	if next.Flag = nil; old.good == nil || ended(&old.record.Definition, r.now) {
		next.record.Closed = true
		return next, nil
	}
	if next.record.Offers = old.record.Offers; old.record.Definition.Frozen {
		return next, r.renewFrozen(old, next)
	}
	switched, usual := old.record.Build != next.record.Build, old.good.Len()
	if switched {
		if next.FormerBuild, next.FormerSize = old.record.Build, usual; old.FormerBuild == next.record.Build {
			usual = min(usual, old.FormerSize)
		}
	}
	p, req, flag, err := r.diagnose(old)
	if err != nil {
		return nil, err
	}
	if next.record.Uses = req.uses; flag == nil {
		chosen, err := r.choose(p, req.cond)
		if err != nil {
			return nil, err
		}
		// The guard is against bad data. Another pool's publish or end is meant,
		// so a pool follows it unless the data already has it flagged.
		loss := r.limits.shrinkage(usual, chosen.list.Len())
		if loss == "" || !switched && old.Flag == nil {
			next.accept(chosen, p.uses)
			return next, nil
		}
		flag = &Flag{Kind: Shrunk, Reason: "it " + loss + "; publish it with force to accept that"}
		next.record.Cut, next.record.Uses = chosen.cut, p.uses
	}
	if flag.Since = r.Service.now(); old.Flag != nil {
		flag.Since = old.Flag.Since
	}
	next.Flag, next.record.Held = flag, flag.Reason
	return next, r.hold(old, next, req)
}
