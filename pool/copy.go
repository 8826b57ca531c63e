package pool

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection/keys"
)

// A server that follows runs no rounds. It copies what the leader has stored: snapshots,
// and transitions. Those say who is in a pool, but not where live updates have put them.

var errUnordered = fault.Unavailable("live updates have just begun to move this pool; ask again")

// storedHead is enough of a published pool's row to tell how it has changed.
type storedHead struct {
	Name             string
	Serial, FeedHead int64
	Standing         string
}

// Copy brings a server that follows up to the stored generations and pools.
func (s *Service) Copy(ctx context.Context) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.endTurn()
	_, err := s.copyState(ctx)
	return err
}

// copyState is Copy for one who has the turn.
func (s *Service) copyState(ctx context.Context) (st *state, err error) {
	// A publish moves the generation and the pools together, so all are read as of one moment.
	err = s.deps.Store.RefreshAndRead(ctx, func(tx *gorm.DB, served *generation.Generation) (err error) {
		st, err = s.copyFrom(ctx, tx, served)
		return err
	})
	return st, err
}

func (s *Service) copyFrom(ctx context.Context, tx *gorm.DB, gen *generation.Generation) (*state, error) {
	var heads []storedHead
	if err := tx.Model(&poolRow{}).Where("standing IS NOT NULL").Scan(&heads).Error; err != nil {
		return nil, fmt.Errorf("read the published pools: %w", err)
	}
	before := s.state.Load()
	if before == nil {
		before = &state{}
	}
	r := &round{Service: s, ctx: ctx, before: before, entries: make(map[string]*entry, len(heads)), require: s.deps.Require}
	renewed := !before.copied || before.gen != gen || len(heads) != len(before.entries)
	for _, head := range heads {
		fresh, err := r.copyEntry(tx, head)
		if err != nil {
			return nil, fmt.Errorf("read pool %q: %w", head.Name, err)
		}
		renewed, r.require = renewed || fresh, r.entries[head.Name].record.Require
	}
	if !renewed && maps.Equal(r.entries, before.entries) {
		return before, nil
	}
	next := before.movedOn(gen, r.entries)
	if renewed {
		next = newState(gen, r.require, r.entries)
	}
	if x := before.index.Load(); x != nil && renewed {
		next.index.Store(newIndex(next, x))
	} else if x != nil {
		r.patchIndex(x)
		next.index.Store(x)
	}
	next.copied, next.behind = true, false
	s.swap(next)
	return next, nil
}

// copyEntry reports whether the pool has changed by more than live updates.
func (r *round) copyEntry(tx *gorm.DB, head storedHead) (fresh bool, err error) {
	e := r.before.entries[head.Name]
	if fresh = e == nil || e.serial != head.Serial || e.stored != head.Standing; fresh {
		row := &poolRow{}
		if err := tx.Where("name = ?", head.Name).Take(row).Error; err != nil {
			return false, err
		}
		if e, err = r.loadEntry(r.ctx, tx, row); err != nil {
			return false, err
		}
		e.stored = head.Standing
	} else if head.FeedHead > e.head {
		var moves []move
		err = readTransitions(tx, head.Name, e.head, head.FeedHead, func(_ *transitionRow, m move) bool {
			moves = append(moves, m)
			return true
		})
		next, all := *e, total(moves)
		next.head, next.moved = head.FeedHead, all.applyTo(e.served())
		r.steps, e = append(r.steps, &step{name: head.Name, was: e, now: &next, move: all}), &next
	}
	r.entries[head.Name] = e
	return fresh, err
}

// applyTo returns the right members, with those who joined at the end.
func (m move) applyTo(list *members.List) *members.List {
	joined := roaring.AndNot(m.joiners.Bitmap(), list.Set().Bitmap())
	return members.NewList(slices.Concat(dropping(list, m.leavers.Has).Numbers(), joined.ToArray()))
}

// keysSince returns the keys for numbers that have just been read from the store, where
// a build that was published after st may have put those of new products.
func (s *Service) keysSince(ctx context.Context, st *state) (*keys.Table, error) {
	if st.copied {
		if err := s.deps.Store.Refresh(ctx); err != nil {
			return nil, err
		}
	}
	return s.deps.Reader.Keys(ctx, s.served(ctx))
}

// awaitEdge gives the leader a moment to record a pool's start or end.
func (s *Service) awaitEdge(ctx context.Context, st *state) (*state, error) {
	for timeout := time.After(patience); st.copied && st.overdue(s.deps.Now()); st = s.state.Load() {
		select {
		case <-st.replaced:
		case <-timeout:
			s.excused.Store(time.Now().Add(retryAfter).UnixNano())
			return st, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return st, nil
}

// NeedsLeader reports whether only the leader knows the order in which to list a pool's
// members, from a cursor of its members or its feed or else from the start.
func (s *Service) NeedsLeader(pool, from string) bool {
	if from == "" {
		st := s.state.Load()
		return st == nil || st.follows(pool) || st.entries[pool] != nil && st.entries[pool].moved != nil
	}
	return slices.ContainsFunc([]byte{membersCursor, feedCursor}, func(kind byte) bool {
		at, err := parseCursor(from, kind)
		return err == nil && at.reading == asMoved
	})
}
