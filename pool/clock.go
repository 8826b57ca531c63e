package pool

import (
	"context"
	"sync"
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
	st, err := s.onTime(ctx)
	if err != nil {
		return nil, err
	}
	return s.awaitLive(ctx, st)
}

// onTime is current without the wait for live updates.
func (s *Service) onTime(ctx context.Context) (*state, error) {
	st := s.state.Load()
	if s.unfit(ctx, st) {
		return s.caughtUp(ctx)
	}
	if !st.overdue(s.deps.Now()) || time.Now().UnixNano() < s.excused.Load() {
		return st, nil
	}
	if st.copied {
		return s.awaitEdge(ctx, st)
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

// unfit reports whether a state, which may be nil, must not be served as it is.
func (s *Service) unfit(ctx context.Context, st *state) bool {
	return st == nil || st.behind || st.cold || st.copied && s.deps.Store.Leading() || buildOf(st.gen) != buildOf(s.served(ctx))
}

func (s *Service) caughtUp(ctx context.Context) (st *state, err error) {
	err = s.alone(ctx, func(caught *state) error {
		st = caught
		return nil
	})
	return st, err
}

// catchUp runs the rounds that are due, if any. The caller has the turn.
func (s *Service) catchUp(ctx context.Context) (*state, error) {
	if !s.deps.Store.Leading() {
		return s.copyState(ctx)
	}
	st, err := s.loaded(ctx)
	if err != nil {
		return nil, err
	}
	gen, err := s.newest(ctx, s.served(ctx))
	if err != nil {
		return nil, err
	}
	fit := !st.behind && buildOf(gen) == buildOf(st.gen)
	if fit && (st.cold || st.pending(gen)) {
		// A server would have to make all its trackers again for a client that hung up.
		lasting := ctx
		if s.running.Load() {
			lasting = context.WithoutCancel(ctx)
		}
		if st, err = s.followLive(lasting, st, gen, false); err != nil {
			return nil, err
		}
	}
	r := s.newRound(ctx, st)
	if r.gen = gen; fit && !st.overdue(r.now) {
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

// Run opens and closes pools on time and keeps them up with live tags, even if no
// one is reading them, and keeps membership ready to be asked for, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var leading sync.WaitGroup
	s.running.Store(s.deps.Live != nil && s.deps.Store.Leading())
	leading.Go(func() { s.lead(ctx) })
	defer leading.Wait()
	for ctx.Err() == nil {
		pause := longestSleep
		st, err := s.onTime(ctx)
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

// lead does the part of Run that is the leading server's, once this one is that.
func (s *Service) lead(ctx context.Context) {
	select {
	case <-s.deps.Store.Leads():
	case <-ctx.Done():
	}
	if !s.deps.Store.Leading() {
		return
	}
	if s.deps.Live != nil {
		s.running.Store(true)
		s.keepUp(ctx)
		s.running.Store(false)
	}
	<-ctx.Done()
	s.handOver(context.WithoutCancel(ctx))
}
