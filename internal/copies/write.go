package copies

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/assort-dev/assort/internal/fault"
)

// tries bounds how often a step is repeated that lost a server, or met a table that a sweep had just dropped.
const tries = 3

// step brings a copy up to the leading one.
type step = func(ctx context.Context, from, to Copy) error

// Lead returns the leading copy, which has just answered. One that does not is struck off if another can take over.
func (s *Set) Lead(ctx context.Context) (Copy, error) {
	var cause error
	for _, moved := range []bool{false, true} {
		if moved {
			s.survey(ctx)
		}
		all, err := s.list(ctx)
		if err != nil {
			return Copy{}, err
		}
		for i, c := range all {
			if c.joining {
				break
			}
			if err := s.check(ctx, c); err != nil {
				cause = err
				continue
			}
			for _, gone := range all[:i] {
				if err := s.strike(ctx, c, gone, cause); err != nil {
					return Copy{}, err
				}
			}
			return c, nil
		}
	}
	return Copy{}, noCopy(cause)
}

// Make runs a task on the leading copy, whose cluster must have all its groups, and then gives
// the others what they lack of some tables. The task is not repeated, and may add but not change rows.
func (s *Set) Make(ctx context.Context, tables Choice, task Task) error {
	lead, err := s.leadInWholeCluster(ctx)
	if err != nil {
		return err
	}
	if err := s.watched(ctx, func(ctx context.Context) error { return task(ctx, lead) }, lead); err != nil {
		if errors.Is(err, fault.ErrNoRoom) { // so that the next task goes to another disk
			s.handOver(ctx, lead)
		}
		return err
	}
	return s.follow(ctx, lead, s.levelling(tables))
}

func (s *Set) leadInWholeCluster(ctx context.Context) (Copy, error) {
	lead, err := s.Lead(ctx)
	if err != nil || s.store == nil || len(s.db.Clusters()) == 1 || whole(ctx, lead) {
		return lead, err
	}
	all, err := s.list(ctx)
	for _, c := range all {
		if !c.joining && s.check(ctx, c) == nil && c.Name() != lead.Name() && whole(ctx, c) {
			return c, s.promote(ctx, c)
		}
	}
	return lead, err
}

func whole(ctx context.Context, c Copy) bool {
	topology, err := c.Topology(ctx)
	if err == nil {
		_, err = topology.Writers()
	}
	return err == nil
}

// Add is Make for a task that needs only its own server, and is safe to repeat on the next if that one is lost.
func (s *Set) Add(ctx context.Context, tables Choice, task Task) error {
	return s.write(ctx, task, s.levelling(tables))
}

// Derive is Add for a task that reads day tables, which a copy can do only while its cluster has all its groups.
func (s *Set) Derive(ctx context.Context, tables Choice, task Task) error {
	if _, err := s.leadInWholeCluster(ctx); err != nil {
		return err
	}
	return s.Add(ctx, tables, task)
}

// Each runs a task, which must be safe to repeat, on every copy.
func (s *Set) Each(ctx context.Context, task Task) error {
	return s.write(ctx, task, func(ctx context.Context, _, to Copy) error { return task(ctx, to) })
}

// Append runs a task that writes rows of a revision into a stream's tables,
// and gives those to the other copies. It must be safe to repeat.
func (s *Set) Append(ctx context.Context, tables []string, revision uint64, task Task) error {
	return s.write(ctx, task, func(ctx context.Context, from, to Copy) error {
		for _, name := range tables {
			if err := sendRevisions(ctx, from, to, name, revision); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Set) write(ctx context.Context, task Task, next step) (err error) {
	if s.store == nil {
		return task(ctx, s.lone())
	}
	for range tries {
		var lead Copy
		if lead, err = s.Lead(ctx); err != nil {
			return err
		}
		if err = s.watched(ctx, func(ctx context.Context) error { return task(ctx, lead) }, lead); err == nil {
			if err = s.follow(ctx, lead, next); !errors.Is(err, fault.ErrUnavailable) {
				return err
			}
		} else if errors.Is(err, fault.ErrNoRoom) {
			if !s.handOver(ctx, lead) {
				return err
			}
		} else if !s.blames(ctx, lead, &err) {
			return err
		}
	}
	return err
}

// follow takes a step on every other copy, and strikes off those where it fails. It lists them after the
// leading one was written, and again at the end, so that one which is joining misses nothing.
func (s *Set) follow(ctx context.Context, lead Copy, next step) error {
	done := map[string]bool{lead.Token: true}
	for s.store != nil {
		all, err := s.list(ctx)
		if err != nil {
			return err
		}
		if all[0].Token != lead.Token && s.store.Leading() {
			return errDeposed
		}
		others := slices.DeleteFunc(all, func(c Copy) bool { return done[c.Token] })
		if len(others) == 0 {
			break
		}
		failures := make([]error, len(others))
		var steps sync.WaitGroup
		for i, to := range others {
			if done[to.Token] = true; to.DB == nil {
				failures[i] = s.check(ctx, to)
				continue
			}
			steps.Go(func() { failures[i] = s.take(ctx, next, lead, to) })
		}
		steps.Wait()
		for i, cause := range failures {
			if cause == nil {
				continue
			}
			// It may be the leading copy that was lost.
			if err := s.check(ctx, lead); err != nil {
				return err
			}
			if err := s.strike(ctx, lead, others[i], cause); err != nil {
				return err
			}
		}
	}
	return nil
}

// take checks the copy first, or a step might make empty tables on a server that has lost its disk.
func (s *Set) take(ctx context.Context, next step, from, to Copy) error {
	if err := s.check(ctx, to); err != nil {
		return err
	}
	return s.watched(ctx, func(ctx context.Context) error { return next(ctx, from, to) }, from, to)
}

// handOver gives the lead to the next copy, as one with a full disk still answers. It reports whether it did.
func (s *Set) handOver(ctx context.Context, lead Copy) bool {
	all, _ := s.list(ctx) // without a list, the cause stands
	next := slices.IndexFunc(all, func(c Copy) bool { return c.Token != lead.Token && !c.joining && s.check(ctx, c) == nil })
	return next >= 0 && s.promote(ctx, all[next]) == nil
}
