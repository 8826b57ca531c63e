package pool

import (
	"context"
	"time"
)

const (
	// patience is how long a reader waits for the round that opens or closes a
	// pool, if a build's round is in the way.
	patience = 2 * time.Second
	// retryAfter is the pause after such a round has failed.
	retryAfter = 5 * time.Second
	// longestSleep is short since timers stand still while a machine sleeps.
	longestSleep = time.Minute
)

// current returns the state to answer from. It takes no lock unless a round is due.
func (s *Service) current(ctx context.Context) (*state, error) {
	st := s.state.Load()
	if st == nil || st.behind || buildOf(st.gen) != buildOf(s.served(ctx)) {
		if err := s.takeTurn(ctx); err != nil {
			return nil, err
		}
		defer s.endTurn()
		return s.catchUp(ctx)
	}
	if !st.overdue(s.deps.Now()) || time.Now().UnixNano() < s.excused.Load() {
		return st, nil
	}
	// One pool's start or end is no reason to fail the readers of all.
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := s.takeTurn(waiting)
	if err == nil {
		defer s.endTurn()
		_, err = s.catchUp(ctx)
	}
	if err != nil && ctx.Err() == nil {
		s.deps.Log.Warn("could not open or close a pool on time; trying again soon", "error", err)
		s.excused.Store(time.Now().Add(retryAfter).UnixNano())
	}
	return s.state.Load(), ctx.Err()
}

// catchUp runs the round that is due, if any. The caller has the turn.
func (s *Service) catchUp(ctx context.Context) (*state, error) {
	st, err := s.loaded(ctx)
	if err != nil {
		return nil, err
	}
	r := s.newRound(ctx, st)
	if r.gen = s.served(ctx); !st.behind && !st.overdue(r.now) && buildOf(r.gen) == buildOf(st.gen) {
		return st, nil
	}
	if err := r.refresh(func(e *entry) bool { return e.overdue(r.now) || e.behind(r.gen, r.require) }); err != nil {
		return nil, err
	}
	if err := r.commit(nil); err != nil {
		return nil, err
	}
	return s.state.Load(), nil
}

// Settle takes the snapshots that are due, as when a pool has ended while
// assort was stopped. Whoever reads snapshots directly calls it first.
func (s *Service) Settle(ctx context.Context) error {
	_, err := s.current(ctx)
	return err
}

// Run opens and closes pools on time, even if no one is reading them, and keeps
// membership ready to be asked for, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		pause := longestSleep
		st, err := s.current(ctx)
		if err == nil && len(st.entries) > 0 {
			st.indexed()
			_, err = s.deps.Reader.Keys(ctx, st.gen)
		}
		switch now := s.deps.Now(); {
		case err != nil && ctx.Err() == nil:
			s.deps.Log.Warn("could not bring the pools up to date; trying again soon", "error", err)
			pause = retryAfter
		case err != nil:
		case st.overdue(now):
			pause = time.Until(time.Unix(0, s.excused.Load()))
		case st.edge != nil:
			pause = min(pause, st.edge.Sub(now))
		}
		select {
		case <-time.After(pause):
		case <-s.swapped:
		case <-ctx.Done():
		}
	}
}
