package copies

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

// shunned is how long a copy that has failed a read is asked last.
const shunned = 30 * time.Second

// Task is work on one copy.
type Task = func(ctx context.Context, on Copy) error

// Read runs a task on a copy that is in step, and on the next if that one fails, so it must be safe to repeat.
func (s *Set) Read(ctx context.Context, read Task) (err error) {
	if s.store == nil {
		return read(ctx, s.lone())
	}
	tried := map[[2]string]bool{}
	for _, moved := range []bool{false, true} {
		if moved {
			s.survey(ctx)
		}
		all, listErr := s.list(ctx)
		if listErr != nil {
			return listErr
		}
		slices.SortStableFunc(all, func(a, b Copy) int { return s.lastFailure(a).Compare(s.lastFailure(b)) })
		for _, c := range all {
			at := [2]string{c.Token, c.Address}
			if c.joining || c.DB == nil || tried[at] {
				continue
			}
			tried[at] = true
			if err = s.watched(ctx, func(ctx context.Context) error { return read(ctx, c) }, c); !s.blames(ctx, c, &err) {
				return err
			}
			s.failed.Store(c.Token, time.Now())
		}
	}
	return noCopy(err)
}

func (s *Set) lastFailure(c Copy) time.Time {
	if at, failed := s.failed.Load(c.Token); failed && time.Since(at.(time.Time)) < shunned {
		return at.(time.Time)
	}
	return time.Time{}
}

// blames reports whether another copy might not give an error, which it replaces if it finds the cause.
func (s *Set) blames(ctx context.Context, c Copy, err *error) bool {
	if *err == nil || ctx.Err() != nil || errors.Is(*err, fault.ErrInvalid) || errors.Is(*err, fault.ErrTooMany) {
		return false
	}
	if errors.Is(*err, fault.ErrUnavailable) {
		return true
	}
	if cause := s.check(ctx, c); cause != nil {
		*err = cause
	}
	return errors.Is(*err, fault.ErrUnavailable)
}

func noCopy(cause error) error {
	const problem = "no ClickHouse server that has all the product numbers, events and streams can be used"
	if cause == nil {
		return fault.Unavailable(problem + "; see `assort doctor`")
	}
	return fault.Unavailable(problem+"; see `assort doctor`: %w", cause)
}
