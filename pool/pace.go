package pool

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/generation"
)

const (
	// Between live rounds there is a pause of thrice the last one's time, within
	// these bounds. A reader that waits cuts it to once that time.
	shortestPause = 100 * time.Millisecond
	longestPause  = 500 * time.Millisecond

	// livePatience is how long a reader waits for a live round.
	livePatience = time.Second
	// roundPatience is how much longer it waits if the round is under way. The
	// first after a build has to ask the engine for all that it tracks.
	roundPatience = 4 * time.Second
	// floodRate is the changed values a second, of tags that pools use, above which
	// there is always a round to wait for, and so readers do not.
	floodRate = 1000
)

// pace is what readers and keepUp tell each other.
type pace struct {
	running atomic.Bool
	working atomic.Bool // keepUp has the turn
	hurry   chan struct{}
	flooded atomic.Int64 // until when, in Unix nanoseconds
	stalled atomic.Bool  // a reader has waited in vain since the last live round
}

// awaitLive returns a state that shows every live update so far, unless they are
// flooding in or the round is held up.
func (s *Service) awaitLive(ctx context.Context, st *state) (*state, error) {
	if len(st.watched) == 0 || st.copied || s.stalled.Load() || time.Now().UnixNano() < s.flooded.Load() {
		return st, nil
	}
	newest, err := s.newest(ctx, st.gen)
	if err != nil || !st.pending(newest) {
		return st, err
	}
	if !s.running.Load() {
		return s.caughtUp(ctx)
	}
	timeout := time.NewTimer(livePatience)
	defer timeout.Stop()
	extended := false
	for len(st.watched) > 0 && st.gen.Live.Reached() < newest.Live.Reached() {
		select {
		case s.hurry <- struct{}{}:
		default:
		}
		select {
		case <-st.replaced:
			st = s.state.Load()
		case <-timeout.C:
			if !extended && s.working.Load() {
				extended = true
				timeout.Reset(roundPatience)
				continue
			}
			s.stalled.Store(true)
			return st, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return st, nil
}

// keepUp runs live rounds until ctx ends.
func (s *Service) keepUp(ctx context.Context) {
	var flow gauge
	for ctx.Err() == nil {
		changed := s.deps.Live.Changed()
		st, values, took, err := s.liveTurn(ctx)
		if err != nil {
			if ctx.Err() == nil {
				s.deps.Log.Warn("could not bring the pools up to the live tags; trying again soon", "error", err)
			}
			sleep(ctx, longestPause, nil)
			continue
		}
		s.stalled.Store(false)
		pause := min(max(3*took, shortestPause), longestPause)
		if flow.floods(values, took) {
			s.flooded.Store(time.Now().Add(pause + took + longestPause).UnixNano())
		}
		sleep(ctx, min(took, pause), nil)
		sleep(ctx, pause-took, s.hurry)
		idle, news := time.Now(), longestSleep
		if !st.newsDue.IsZero() {
			news = st.newsDue.Sub(s.deps.Now())
		}
		select {
		case <-changed:
		case <-st.replaced:
		case <-time.After(news):
		case <-ctx.Done():
		}
		if time.Since(idle) > longestPause {
			flow = gauge{}
		}
	}
}

func sleep(ctx context.Context, length time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(length):
	case <-wake:
	case <-ctx.Done():
	}
}

// liveTurn runs one live round, and returns how many values it took in and its time.
func (s *Service) liveTurn(ctx context.Context) (st *state, values int, took time.Duration, err error) {
	if err := s.takeTurn(ctx); err != nil {
		return nil, 0, 0, err
	}
	defer s.endTurn()
	s.working.Store(true)
	defer s.working.Store(false)
	began := time.Now()
	if st = s.state.Load(); s.unfit(ctx, st) {
		if st, err = s.catchUp(ctx); err != nil {
			return nil, 0, 0, err
		}
	}
	if len(st.followers) == 0 {
		s.tracked = tracked{}
		return st, 0, 0, nil
	}
	var gen *generation.Generation
	if gen, err = s.newest(ctx, st.gen); err != nil {
		return nil, 0, 0, err
	}
	for _, tag := range st.watched {
		values += gen.Live.Of(tag).After(st.gen.Live.Reached()).Len()
	}
	// Here, or each state would be replaced before a reader had made its index.
	st.indexed()
	st, err = s.followLive(ctx, st, gen, true)
	return st, values, time.Since(began), err
}

// gauge tells a flood from a large batch or two.
type gauge struct {
	since          time.Time
	rounds, values int
	streak         int // of seconds above floodRate
}

func (g *gauge) floods(values int, took time.Duration) bool {
	const fewestRounds, seconds = 3, 2
	if g.since.IsZero() {
		g.since = time.Now().Add(-took)
	}
	g.rounds, g.values = g.rounds+min(values, 1), g.values+values
	if length := time.Since(g.since); length >= time.Second && (g.rounds >= fewestRounds || values == 0) {
		streak := 0
		if g.rounds >= fewestRounds && float64(g.values) > floodRate*length.Seconds() {
			streak = g.streak + 1
		}
		*g = gauge{since: time.Now(), streak: streak}
	}
	return g.streak >= seconds
}
