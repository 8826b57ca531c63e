package pool

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/pool/internal/tracking"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// Live is where the values of live tags come from.
type Live interface {
	// Over returns gen under the newest overlay.
	Over(ctx context.Context, gen *generation.Generation) (*generation.Generation, error)
	// Changed returns a channel that is closed at the next update.
	Changed() <-chan struct{}
}

// newest passes a nil gen.
func (s *Service) newest(ctx context.Context, gen *generation.Generation) (*generation.Generation, error) {
	if s.deps.Live == nil || gen == nil {
		return gen, nil
	}
	return s.deps.Live.Over(ctx, gen)
}

// freshen puts the round under the newest overlay that the pools' members are right for.
func (r *round) freshen() error {
	newest, err := r.newest(r.ctx, r.gen)
	if err == nil && !r.before.pending(newest) {
		r.gen = newest
	}
	return err
}

// follower is a pool whose members live tags can change.
type follower struct {
	name string
	tags []*tags.Tag // none if it only names other followers
}

// findFollowers puts each after the pools that it names.
func (st *state) findFollowers() {
	if st.gen == nil || !slices.ContainsFunc(st.gen.Catalogue.Tags, func(tag *tags.Tag) bool { return tag.Live }) {
		return
	}
	everywhere, follows := mentionsOf("", &Definition{Require: st.require}).Tags, map[string]bool{}
	for _, name := range slices.Concat(waves(st.entries, st.names)...) {
		e := st.entries[name]
		f := follower{name, liveTags(st.gen, slices.Concat(everywhere, e.Mentions.Tags))}
		follows[name] = !e.record.Closed && (f.tags != nil || slices.ContainsFunc(e.Mentions.Pools, func(used string) bool { return follows[used] }))
		if !follows[name] {
			continue
		}
		st.followers = append(st.followers, f)
		for _, tag := range f.tags {
			if !slices.Contains(st.watched, tag) {
				st.watched = append(st.watched, tag)
			}
		}
	}
}

func liveTags(gen *generation.Generation, names []string) (live []*tags.Tag) {
	for _, name := range names {
		if tag := gen.Catalogue.Lookup(name); tag != nil && tag.Live {
			live = append(live, tag)
		}
	}
	return live
}

func (st *state) follows(name string) bool {
	return slices.ContainsFunc(st.followers, func(f follower) bool { return f.name == name })
}

// pending reports whether newest has changes that the members may have yet to follow.
func (st *state) pending(newest *generation.Generation) bool {
	return len(st.watched) > 0 && changedAfter(newest, st.watched, st.gen.Live.Reached())
}

func changedAfter(gen *generation.Generation, some []*tags.Tag, position uint64) bool {
	return gen.Live.Reached() > position && slices.ContainsFunc(some, func(tag *tags.Tag) bool { return gen.Live.Of(tag).Version() > position })
}

// tracked is what live rounds keep from one to the next. Only the holder of the turn touches it.
type tracked struct {
	build    int64
	mirror   *tracking.Mirror // nil until a pool needs it
	trackers map[*snapshot.Record]*tracking.Tracker
}

// followLive is the round that brings the pools up to gen's overlay. It takes no
// snapshot, and the shrink guard has no say in it. With prepare, it also readies the
// pools that nothing has touched yet. The caller has the turn.
func (s *Service) followLive(ctx context.Context, st *state, gen *generation.Generation, prepare bool) (*state, error) {
	// Until the round has committed, the trackers are ahead of the pools.
	t := s.tracked
	if s.tracked = (tracked{}); t.build != buildOf(gen) || len(st.followers) == 0 {
		t = tracked{build: buildOf(gen)}
	}
	if t.mirror != nil {
		if err := t.mirror.Advance(ctx, gen.Live); err != nil {
			return nil, err
		}
	}
	r, kept := s.newRound(ctx, st), make(map[*snapshot.Record]*tracking.Tracker, len(st.followers))
	r.gen, r.mirror = gen, t.mirror
	for _, f := range st.followers {
		e := r.entries[f.name]
		tracker, err := r.followOne(e, t.trackers[e.record], prepare || r.touched(e, f))
		if err != nil {
			return nil, fmt.Errorf("follow live tags in pool %q: %w", f.name, err)
		}
		if tracker != nil {
			kept[e.record] = tracker
		}
	}
	if r.mirror != nil && !maps.Equal(kept, t.trackers) {
		r.mirror.Keep(slices.Collect(maps.Values(kept)))
	}
	next, err := r.commitLive()
	if err == nil {
		s.tracked = tracked{t.build, r.mirror, kept}
	}
	return next, err
}

// touched reports whether a pool's members may be out of date.
func (r *round) touched(e *entry, f follower) bool {
	return e.guess != nil || changedAfter(r.gen, f.tags, max(e.record.Position, r.before.gen.Live.Reached())) ||
		slices.ContainsFunc(e.Mentions.Pools, func(used string) bool { return r.entries[used].served() != r.before.entries[used].served() })
}

// followOne makes a tracker for a pool that has none, if one is needed.
func (r *round) followOne(e *entry, tracker *tracking.Tracker, needed bool) (_ *tracking.Tracker, err error) {
	var (
		chosen  []uint32
		changed bool
	)
	switch {
	case tracker != nil:
		for _, used := range e.Mentions.Pools {
			r.mirror.Assign(used, r.entries[used].served())
		}
		chosen, changed = tracker.Update()
	case needed:
		if tracker, chosen, err = r.track(e); err != nil {
			return nil, err
		}
		changed = e.guess != nil || !slices.Equal(chosen, e.served().Numbers())
	}
	if changed {
		next := *e
		if next.moved, next.guess = members.NewList(chosen), nil; !e.keeps() {
			next.good = next.moved
		}
		r.apply(newStep(e.record.Pool, e, &next))
	}
	return tracker, nil
}

// keeps reports whether the pool serves its good members, and does not choose.
func (e *entry) keeps() bool { return e.Flag != nil || e.record.Definition.Frozen }

func (r *round) track(e *entry) (_ *tracking.Tracker, chosen []uint32, err error) {
	if r.mirror == nil {
		if r.mirror, err = tracking.NewMirror(r.ctx, r.deps.Reader, r.gen); err != nil {
			return nil, nil, err
		}
	}
	r.like = e.record
	p, req, flag, err := r.diagnose(e)
	if err != nil {
		return nil, nil, err
	}
	table, err := r.deps.Reader.Keys(r.ctx, r.gen)
	if err != nil {
		return nil, nil, err
	}
	d := &e.record.Definition
	if e.keeps() || flag != nil {
		spec := tracking.Spec{Pins: e.good.Numbers(), Final: req.doubt != ""}
		if spec.Final {
			spec.Pins = e.served().Numbers()
		}
		spec.PinCond = rule.All(req.cond, r.undisputed(d, table, r.mirror.Updated))
		return r.mirror.Track(r.ctx, spec)
	}
	pins := slices.DeleteFunc(table.Numbers(d.Include), func(number uint32) bool { return number == 0 })
	settled := rule.InSet(members.SetOf(slices.Concat(pins, table.Numbers(d.Exclude))...))
	spec := tracking.Spec{Pins: pins, PinCond: req.cond, Cond: rule.And{p.rule, req.cond, rule.Not{Cond: settled}}, Order: p.order}
	if d.Limit != nil {
		spec.Limit = *d.Limit
	}
	for _, limit := range p.caps {
		spec.Caps = append(spec.Caps, tracking.Cap{Tag: limit.tag, Max: limit.maxFor})
	}
	return r.mirror.Track(r.ctx, spec)
}
