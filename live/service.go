// Package live keeps the values of tags that change between builds: it checks
// updates, logs them durably, and lays them over generations.
//
// The log knows only keys and names, so a new generation has nothing to replay
// or lose. Reading the overlays, and keeping the engines up with them, is left
// to those who answer questions.
package live

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
)

// Deps is what a Service works with.
type Deps struct {
	Config Config
	Store  *meta.Store
	DB     *clickhouse.DB
	Log    *slog.Logger
}

// Service is the live values of one metadata store.
type Service struct {
	deps   Deps
	config Config
	now    func() time.Time

	queue      queue
	turn       chan struct{} // held to append to the log or to apply it
	projecting chan struct{} // held to make a projection

	mu        sync.Mutex
	state     *state
	following []*projection // those that are ready, and one that is being filled
	published uint64        // the position that readers were last shown

	loaded   atomic.Bool
	position atomic.Uint64 // of the state; changed under mu
	ready    atomic.Pointer[[]*projection]
	changed  atomic.Pointer[chan struct{}]
	arrival  atomic.Int64 // the last time that was given to undated updates

	compacted int64 // entries that the last compaction left
	tally     tally
	consumer  atomic.Pointer[kafka.Consumer]
	stop      func()
	work      sync.WaitGroup
}

// New returns a Service, which reads the log when it first needs it.
func New(deps Deps) *Service {
	s := &Service{
		deps: deps, config: deps.Config.withDefaults(), now: time.Now, state: newState(),
		turn: make(chan struct{}, 1), projecting: make(chan struct{}, 1),
	}
	s.ready.Store(new([]*projection))
	s.changed.Store(new(make(chan struct{})))
	return s
}

// Over returns a generation under the newest overlay, which reflects every
// update that has been acknowledged. One without live tags comes back as it is.
func (s *Service) Over(ctx context.Context, gen *generation.Generation) (*generation.Generation, error) {
	p := s.find(gen)
	if gen.Archived || p != nil && len(p.targets) == 0 || p == nil && !hasLiveTags(gen) {
		return gen, nil
	}
	if p == nil {
		err := s.load(ctx)
		if err == nil && s.position.Load() == 0 { // a command need not read every key to lay nothing over them
			return gen.With(&generation.Overlay{}), nil
		}
		if err == nil {
			p, err = s.project(ctx, gen)
		}
		if err != nil {
			return nil, err
		}
	}
	return gen.With(p.overlay.Load()), nil
}

func hasLiveTags(gen *generation.Generation) bool {
	return slices.ContainsFunc(gen.Catalogue.Tags, func(tag *tags.Tag) bool { return tag.Live })
}

// Changed returns a channel that is closed at the next change. Take it before
// calling Over, and no change is missed.
func (s *Service) Changed() <-chan struct{} { return *s.changed.Load() }

func (s *Service) announce() { close(*s.changed.Swap(new(make(chan struct{})))) }

func (s *Service) load(ctx context.Context) error {
	if s.loaded.Load() {
		return nil
	}
	return s.CatchUp(ctx)
}

func (s *Service) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}
