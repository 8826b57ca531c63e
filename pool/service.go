// Package pool keeps named, versioned selections: it chooses their members,
// publishes them safely, moves them to each new generation, and answers the
// systems that read them.
//
// Readers work from one immutable state in memory. Whatever changes members is
// a round, which runs alone, commits in one transaction and then replaces that
// state. A live round follows live tags and stores only what it changed; any other
// takes snapshots. What a pool held on earlier days is the business of package snapshot.
package pool

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
)

// Deps is what a Service works with.
type Deps struct {
	Store     *meta.Store
	Reader    *selection.Reader
	Snapshots *snapshot.Store
	Proposals Proposals
	Live      Live // nil for none

	// Require is the configuration's rule for the members of every pool.
	Require string
	// Reload, if set, gives Require afresh for each generation that goes into service.
	Reload func() (require string, err error)

	Now func() time.Time // default time.Now
	Log *slog.Logger     // default slog.Default()
}

// Service manages pools. Its methods take the actor from the context. Of several
// on one store, only the leading server's changes anything.
type Service struct {
	deps   Deps
	limits limits

	turn    chan struct{}         // full while a round runs
	state   atomic.Pointer[state] // nil until someone needs it
	swapped chan struct{}         // tells Run of a new state
	excused atomic.Int64          // until when, in Unix nanoseconds, readers need not wait for an overdue round

	pace
	tracked  tracked
	passed   passed
	patching sync.RWMutex // guards the masks of the membership index
}

// New returns a Service, which reads nothing until it is asked.
func New(config Config, deps Deps) (*Service, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if deps.Log = cmp.Or(deps.Log, slog.Default()); deps.Now == nil {
		deps.Now = time.Now
	}
	return &Service{deps: deps, limits: config.limits(), turn: make(chan struct{}, 1), swapped: make(chan struct{}, 1), pace: pace{hurry: make(chan struct{}, 1)}}, nil
}

// now is as fine as the times that are stored.
func (s *Service) now() time.Time { return s.deps.Now().UTC().Truncate(time.Millisecond) }

func (s *Service) takeTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Service) endTurn() { <-s.turn }
