package pool

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	serial int64
	head   int64 // the position in the feed that gives record.Members
	record *snapshot.Record
	// good is the members that were last chosen and accepted. They are those of
	// record unless the pool is flagged or has yet to start, and nil once it has ended.
	good *members.List
}

// members goes by the clock, so that a pool ends on time even if its round is late.
func (e *entry) members(now time.Time) *members.List {
	if closed(&e.record.Definition, now) {
		return nobody
	}
	return e.record.Members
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
	gen     *generation.Generation // nil before a first build
	require string
	entries map[string]*entry
	names   []string   // of entries, sorted
	edge    *time.Time // the first of the entries' edges
	// behind means that a pool was chosen on another generation, or under
	// another require, and so must not be served as it is.
	behind bool

	index    atomic.Pointer[index] // nil until membership is asked for
	indexing sync.Once
}

func newState(gen *generation.Generation, require string, entries map[string]*entry) *state {
	st := &state{gen: gen, require: require, entries: entries, names: slices.Sorted(maps.Keys(entries))}
	for _, e := range entries {
		st.behind = st.behind || e.behind(gen, require)
		if edge := e.edge(); edge != nil && (st.edge == nil || edge.Before(*st.edge)) {
			st.edge = edge
		}
	}
	return st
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
	s.state.Store(st)
	s.excused.Store(0)
	select {
	case s.swapped <- struct{}{}:
	default:
	}
}

// loaded returns the state, as it is stored. The caller has the turn.
func (s *Service) loaded(ctx context.Context) (*state, error) {
	if st := s.state.Load(); st != nil {
		return st, nil
	}
	var rows []*poolRow
	if err := s.deps.Store.DB(ctx).Where("standing IS NOT NULL").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the published pools: %w", err)
	}
	entries := make(map[string]*entry, len(rows))
	for _, row := range rows {
		e, err := s.loadEntry(ctx, row)
		if err != nil {
			return nil, fmt.Errorf("read pool %q: %w", row.Name, err)
		}
		entries[row.Name] = e
	}
	st := newState(s.served(ctx), s.deps.Require, entries)
	s.swap(st)
	return st, nil
}

func (s *Service) loadEntry(ctx context.Context, row *poolRow) (e *entry, err error) {
	e = &entry{standing: *row.Standing, serial: row.Serial, head: row.FeedHead}
	if e.record, err = s.deps.Snapshots.ByID(ctx, e.Snapshot); err != nil {
		return nil, err
	}
	if len(row.Reserve) > 0 {
		e.good, err = members.DecodeList(row.Reserve)
	} else if !e.record.Closed {
		e.good = e.record.Members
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
	var drafts []string
	if err := s.deps.Store.DB(ctx).Model(&poolRow{}).Where("standing IS NULL").Pluck("name", &drafts).Error; err != nil {
		return nil, nil, fmt.Errorf("list pools: %w", err)
	}
	published, now := make(selection.Published, len(drafts)+len(st.entries)), s.deps.Now()
	for _, name := range drafts {
		published[name] = nil
	}
	for name, e := range st.entries {
		published[name] = e.members(now)
	}
	return st.gen, published, nil
}

// Frozen implements selection.Pools.
func (s *Service) Frozen(ctx context.Context, pool string, day tags.Date) (*generation.Generation, *members.List, error) {
	if err := s.Settle(ctx); err != nil {
		return nil, nil, err
	}
	return s.deps.Snapshots.Frozen(ctx, pool, day)
}
