package pool

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

var nobody = members.NewList(nil)

// entry is a published pool. It never changes once a state holds it.
type entry struct {
	standing
	place
	record *snapshot.Record
	moved  *members.List // the members, once live updates have moved them on from record's
	guess  *guess        // set while the order of moved is not known
	// good is the members that were last chosen and accepted. They are those served
	// unless the pool is flagged, frozen or has yet to start, and nil once it has ended.
	good *members.List

	stored string // on a server that follows, the standing as it was read
}

// members goes by the clock, so that a pool ends on time even if its round is late.
func (e *entry) members(now time.Time) *members.List {
	if closed(&e.record.Definition, now) {
		return nobody
	}
	return e.served()
}

// view returns a record of some present members, whose tags are read from gen.
func (e *entry) view(gen *generation.Generation, list *members.List) *snapshot.Record {
	record := *e.record
	record.Current, record.Members, record.Since = gen, list, e.record.Members
	return &record
}

// edge returns when the pool next opens or closes, or nil for never.
func (e *entry) edge() *time.Time {
	switch d := &e.record.Definition; {
	case !e.record.Closed:
		return d.Ends
	case e.good == nil:
		return nil
	default:
		return d.Starts
	}
}

func (e *entry) overdue(now time.Time) bool { return e.edge() != nil && !now.Before(*e.edge()) }

// checkOnTime is for readers that cannot go by the clock, and must not be told
// that nothing has happened. It passes a nil entry.
func (e *entry) checkOnTime(now time.Time) error {
	if e != nil && e.overdue(now) {
		return fault.Unavailable("pool %q has just started or ended, and that is yet to be recorded; try again in a moment", e.record.Pool)
	}
	return nil
}

// state is every published pool at one moment. It is replaced whole.
type state struct {
	gen     *generation.Generation // under an overlay that all members are right for; nil before a first build
	require string
	entries map[string]*entry
	names   []string   // of entries, sorted
	edge    *time.Time // the first of the entries' edges
	// behind means that a pool was chosen on another generation, or under
	// another require, and so must not be served as it is.
	behind bool
	// cold means that it is as it was stored, and has yet to catch up with live tags.
	cold bool
	// copied means that it follows what another server stores.
	copied bool

	followers []follower
	watched   []*tags.Tag   // the followers' tags
	newsDue   time.Time     // when live changes are next to be announced; zero for never
	replaced  chan struct{} // closed when another state is served

	index    atomic.Pointer[index] // nil until membership is asked for
	indexing sync.Once
}

func newState(gen *generation.Generation, require string, entries map[string]*entry) *state {
	st := &state{gen: gen, require: require, entries: entries, names: slices.Sorted(maps.Keys(entries)), replaced: make(chan struct{})}
	st.findFollowers()
	for _, e := range entries {
		st.behind = st.behind || e.behind(gen, require)
		if edge := e.edge(); edge != nil && (st.edge == nil || edge.Before(*st.edge)) {
			st.edge = edge
		}
	}
	return st
}

// movedOn returns the state after a live round, which changes nothing but members.
func (st *state) movedOn(gen *generation.Generation, entries map[string]*entry) *state {
	return &state{
		gen: gen, require: st.require, entries: entries, names: st.names, edge: st.edge,
		followers: st.followers, watched: st.watched, replaced: make(chan struct{}),
	}
}

func (e *entry) behind(gen *generation.Generation, require string) bool {
	return e.record.Build != buildOf(gen) || e.record.Require != require
}

func (st *state) overdue(now time.Time) bool { return st.edge != nil && !now.Before(*st.edge) }

func buildOf(gen *generation.Generation) int64 {
	if gen == nil {
		return 0
	}
	return gen.Names.Build
}

// served returns nil before a first build, which is the only error of Current.
func (s *Service) served(ctx context.Context) *generation.Generation {
	gen, _ := s.deps.Store.Current(ctx)
	return gen
}

func (s *Service) swap(st *state) {
	if old := s.state.Swap(st); old != nil {
		close(old.replaced)
	}
	s.excused.Store(0)
	select {
	case s.swapped <- struct{}{}:
	default:
	}
}

// loaded returns the state, as it is stored. The caller has the turn.
func (s *Service) loaded(ctx context.Context) (*state, error) {
	old, require := s.state.Load(), s.deps.Require
	if old != nil && !old.copied {
		return old, nil
	}
	if old != nil { // as at a start, for the last leader may have read the config since this server did
		require = s.reread(old.require)
	}
	var rows []*poolRow
	if err := s.deps.Store.DB(ctx).Where("standing IS NOT NULL").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the published pools: %w", err)
	}
	entries := make(map[string]*entry, len(rows))
	for _, row := range rows {
		e, err := s.loadEntry(ctx, s.deps.Store.DB(ctx), row)
		if err != nil {
			return nil, fmt.Errorf("read pool %q: %w", row.Name, err)
		}
		entries[row.Name] = e
	}
	st := newState(s.served(ctx), require, entries)
	st.cold = len(st.followers) > 0
	s.swap(st)
	return st, nil
}

func (s *Service) loadEntry(ctx context.Context, db *gorm.DB, row *poolRow) (e *entry, err error) {
	e = &entry{standing: *row.Standing, place: place{serial: row.Serial, head: row.FeedHead, base: row.FeedBase, told: row.FeedTold}}
	if e.record, err = s.deps.Snapshots.ByID(ctx, e.Snapshot); err != nil {
		return nil, err
	}
	if e.head > e.base {
		if err := e.replay(db); err != nil {
			return nil, err
		}
		e.guess.liveOrder = liveTags(s.served(ctx), orderTags(&e.record.Definition)) != nil
	}
	if len(row.Reserve) > 0 {
		e.good, err = members.DecodeList(row.Reserve)
	} else if !e.record.Closed {
		e.good = e.served()
	}
	return e, err
}

// published returns a pool's entry, or why it has none.
func (s *Service) published(ctx context.Context, st *state, name string) (*entry, error) {
	if e := st.entries[name]; e != nil {
		return e, nil
	}
	if _, err := findPool(ctx, s.deps.Store.DB(ctx), name); err != nil {
		return nil, err
	}
	return nil, unpublished(fault.NotFound, name)
}

// Served implements selection.Pools.
func (s *Service) Served(ctx context.Context) (*generation.Generation, selection.Published, error) {
	if _, err := s.deps.Store.Current(ctx); err != nil {
		return nil, nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, nil, err
	}
	// At a follower, any pool that st lacks counts as a draft, though the leader may just have published it.
	var drafts []string
	if err := s.deps.Store.DB(ctx).Model(&poolRow{}).Where("standing IS NULL OR ?", st.copied).Pluck("name", &drafts).Error; err != nil {
		return nil, nil, fmt.Errorf("list pools: %w", err)
	}
	published, now := make(selection.Published, len(drafts)+len(st.entries)), s.deps.Now()
	for _, name := range drafts {
		published[name] = nil
	}
	for name, e := range st.entries {
		published[name] = e.members(now)
	}
	gen, err := s.newest(ctx, st.gen)
	return gen, published, err
}

// Frozen implements selection.Pools.
func (s *Service) Frozen(ctx context.Context, pool string, day tags.Date) (*generation.Generation, *members.List, error) {
	if err := s.Settle(ctx); err != nil {
		return nil, nil, err
	}
	return s.deps.Snapshots.Frozen(ctx, pool, day)
}
