package pool

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection"
)

// Follow chooses every published pool's members on gen, and calls commit with
// what must join the transaction that serves gen. No pool changes meanwhile.
// A pool that is at fault is flagged; any other error leaves gen unserved.
func (s *Service) Follow(ctx context.Context, gen *generation.Generation, commit func(meta.Rider) error) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.endTurn()
	st, err := s.loaded(ctx)
	if err != nil {
		return err
	}
	// Otherwise a pool that names one that has just ended would seem to have been
	// shrunk by gen, as would one that live updates have. A generation that cannot
	// answer must not block its successor.
	if st.overdue(s.deps.Now()) || !st.behind && len(st.followers) > 0 {
		if caught, err := s.catchUp(ctx); err == nil {
			st = caught
		}
	}
	if gen, err = s.newest(ctx, gen); err != nil {
		return err
	}
	r := s.roundOn(ctx, st, gen)
	if err := r.refresh(func(*entry) bool { return true }); err != nil {
		return err
	}
	next, err := r.nextState()
	if err != nil {
		return err
	}
	if err := commit(r.ride); err != nil {
		return err
	}
	// The store's own copy, which the rest of assort shares.
	if served := s.served(ctx); buildOf(served) == buildOf(gen) {
		next.gen = served.With(gen.Live)
	}
	s.swap(next)
	return nil
}

// ride stores the round, and tells the build's report of it.
func (r *round) ride(tx *gorm.DB, _ int64, report *meta.Report) error {
	report.Pools, report.Warnings = meta.PoolReport{}, append(report.Warnings, r.warnings("keeps", r.flags())...)
	for _, s := range r.steps {
		if s.now == nil {
			continue
		}
		if report.Pools.Snapshots++; s.now.Flag != nil {
			report.Pools.Flagged = append(report.Pools.Flagged, s.name)
		}
	}
	return r.write(tx)
}

// Foresee names the pools that gen's catalogue would break.
func (s *Service) Foresee(ctx context.Context, gen *generation.Generation) (warnings []string, err error) {
	if err := s.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer s.endTurn()
	st, err := s.loaded(ctx)
	if err != nil {
		return nil, err
	}
	r, flags := s.roundOn(ctx, st, gen), map[string]*Flag{}
	for name, e := range st.entries {
		if ended(&e.record.Definition, r.now) {
			continue
		}
		if _, _, flags[name], err = r.diagnose(e); err != nil {
			return nil, err
		}
	}
	return r.warnings("would keep", flags), nil
}

func (s *Service) roundOn(ctx context.Context, st *state, gen *generation.Generation) *round {
	r := s.newRound(ctx, st)
	r.gen, r.require = gen, s.reread(r.require)
	return r
}

// reread returns the configuration's require as it is now.
func (s *Service) reread(known string) string {
	if s.deps.Reload == nil {
		return known
	}
	// A rollback has to work while the configuration is half edited.
	require, err := s.deps.Reload()
	if err != nil {
		s.deps.Log.Warn("could not read require again, so it stays as it was", "error", err)
		return known
	}
	return require
}

func (r *round) flags() map[string]*Flag {
	flags := map[string]*Flag{}
	for name, e := range r.entries {
		flags[name] = e.Flag
	}
	return flags
}

// warnings gives one line for each reason, since one tag gone may break many pools.
func (r *round) warnings(keeps string, flags map[string]*Flag) (lines []string) {
	// With no pool to be flagged for it, this would come to light only at a publish.
	if _, err := selection.Compile(r.gen, r.require, nil); err != nil && len(r.entries) == 0 {
		return []string{"no pool can be published until require in the configuration is mended: " + err.Error()}
	}
	var reasons []string
	pools := map[string][]string{}
	for _, name := range r.before.names {
		if flag := flags[name]; flag != nil {
			if pools[flag.Reason] == nil {
				reasons = append(reasons, flag.Reason)
			}
			pools[flag.Reason] = append(pools[flag.Reason], strconv.Quote(name))
		}
	}
	for _, reason := range reasons {
		subject := "pool"
		if len(pools[reason]) > 1 {
			subject = "each of the pools"
		}
		lines = append(lines, fmt.Sprintf("%s %s %s its last good members: %s", subject, strings.Join(pools[reason], ", "), keeps, reason))
	}
	return lines
}
