// Package nightly runs builds: the order of their steps, the checks that hold
// one for a person, release and rollback, the schedule, and the sweeping up.
//
// Whatever goes wrong in a build, the generation being served stays as it was.
// The steps themselves belong to widetable, chpush and espush, and the records
// to meta.
package nightly

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// closeGrace is how long Close lets sweeps go on.
const closeGrace = 10 * time.Second

// Deps is what a Builder works with.
type Deps struct {
	Store *meta.Store
	DB    *clickhouse.DB

	// Snapshots, if set, are expired and archived by sweeps.
	Snapshots *snapshot.Store

	// Search returns the search engine, or nil and no error if there is none.
	// With wait it starts the engine if need be and returns once it is ready.
	// Without, it starts nothing and returns nil unless the engine is ready.
	// A nil func means that there is no engine.
	Search       func(ctx context.Context, wait bool) (*search.Client, error)
	SearchConfig search.Config

	Sources widetable.Config
	Base    string         // the folder that the paths in Sources are relative to
	Scratch string         // a folder for builds alone, which sweeps empty
	Zone    *time.Location // default UTC

	// Reload, if set, gives the sources afresh for each build, in place of Sources.
	Reload func() (widetable.Config, error)

	Pools Pools // nil for none

	Headroom *headroom.Governor // nil for no throttling
	// Brief says that the process ends with its build, so no large table can be left to drop later.
	Brief bool

	// OnPublish, if set, is told of each generation that goes into service, by
	// a build, a release or a rollback. It should return quickly.
	OnPublish func(*generation.Generation)
	Log       *slog.Logger // default slog.Default()
}

// Request asks for a build.
type Request struct {
	Day   *tags.Date `json:"day,omitempty" format:"date" doc:"The business day to build; by default today."`
	Force bool       `json:"force,omitempty" doc:"Publish even if a check would hold the build."`

	SkipSearch bool `json:"skip_search,omitempty" doc:"Make no search indices, as for a past day that a later build will replace. ClickHouse answers in their place."`
}

// pace is how often the builder's background work happens.
type pace struct {
	leaseTerm time.Duration
	report    time.Duration // between records of a running build's progress
	markers   time.Duration // between looks for ready markers
	sweep     time.Duration
	indices   time.Duration // between looks at the served search indices
}

// Builder runs one build at a time.
type Builder struct {
	deps     Deps
	limits   limits
	schedule *schedule // nil for none
	pace     pace
	started  time.Time

	life      context.Context // of builds; ends when Close begins
	stop      context.CancelFunc
	afterlife context.Context // of sweeps; ends closeGrace later
	abandon   context.CancelFunc
	work      sync.WaitGroup
	sweeping  sync.Mutex
	mending   sync.Mutex

	sourcesKept atomic.Value // by build: the sources of the generations that the last sweep kept

	mu      sync.Mutex
	running map[int64]*run
}

// New returns a builder, which does nothing until it is asked. A process that
// has the data folder to itself calls Recover next.
func New(config Config, deps Deps) (*Builder, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	deps.Zone, deps.Log = cmp.Or(deps.Zone, time.UTC), cmp.Or(deps.Log, slog.Default())
	b := &Builder{
		deps: deps, limits: config.Builds.limits(), running: map[int64]*run{}, started: time.Now(),
		pace: pace{leaseTerm: time.Minute, report: 250 * time.Millisecond, markers: 30 * time.Second, sweep: 10 * time.Minute, indices: 2 * time.Second},
	}
	var err error
	if config.Schedule != "" {
		if b.schedule, err = parseSchedule(config.Schedule, deps.Zone); err != nil {
			return nil, err
		}
	}
	deps.Store.OnSetback(alert)
	b.limits.keepSnapshots = config.Snapshots.Lifetime()
	b.life, b.stop = context.WithCancel(context.Background())
	b.afterlife, b.abandon = context.WithCancel(context.Background())
	return b, nil
}

// Recover fails the build, if any, that an earlier process left running, without
// waiting for its lease to run out. Only the owner of the data folder's lock, or
// the leader of several servers, may call it, before its first build. The next sweep drops what that build left.
func (b *Builder) Recover(ctx context.Context) error { return b.failInterrupted(ctx, true) }

func (b *Builder) failInterrupted(ctx context.Context, alone bool) error {
	ids, err := b.deps.Store.FailInterrupted(ctx, alone)
	for _, id := range ids {
		b.announce(id)
	}
	return err
}

// Start begins a build and returns its id at once; ctx does not bound the
// build. While another build runs, in any process, the error is a conflict.
func (b *Builder) Start(ctx context.Context, request Request) (id int64, err error) {
	return b.start(ctx, request, meta.Report{Forced: request.Force})
}

func (b *Builder) start(ctx context.Context, request Request, report meta.Report) (int64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return 0, fault.Unavailable("assort is stopping, and starts no more builds")
	}
	day := or(request.Day, b.today())
	lease, err := b.deps.Store.Begin(ctx, day, report, b.pace.leaseTerm)
	if err != nil {
		return 0, err
	}
	life, cancel := context.WithCancelCause(b.life)
	r := &run{
		Builder: b, lease: lease, day: day, force: request.Force, skipSearch: request.SkipSearch, cancel: cancel, done: make(chan struct{}),
		names:   generation.Names{Instance: b.deps.Store.Instance(), Build: lease.Build},
		journal: journal{report: report},
	}
	b.running[lease.Build] = r
	b.work.Go(func() {
		r.execute(life)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.running, lease.Build)
		close(r.done)
	})
	return lease.Build, nil
}

func (b *Builder) today() tags.Date { return tags.DateOf(time.Now().In(b.deps.Zone)) }

// Wait returns a build's record once it has ended, and this builder has swept
// up after it.
func (b *Builder) Wait(ctx context.Context, id int64) (*meta.Build, error) {
	b.mu.Lock()
	r := b.running[id]
	b.mu.Unlock()
	if r != nil {
		select {
		case <-r.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	for {
		build, err := b.deps.Store.Build(ctx, id)
		if err != nil || build.State != meta.Running {
			return build, err
		}
		// Another process runs it, or did.
		if err := sleep(ctx, b.pace.report); err != nil {
			return nil, err
		}
		if err := b.failInterrupted(ctx, false); err != nil {
			return nil, err
		}
	}
}

// Cancel fails a build that this builder is running, and returns its record.
// One that has ended by then stays as it is.
func (b *Builder) Cancel(ctx context.Context, id int64) (*meta.Build, error) {
	b.mu.Lock()
	r := b.running[id]
	b.mu.Unlock()
	if r != nil {
		if err := b.deps.Store.AuditCancel(ctx, id); err != nil {
			return nil, err
		}
		r.cancel(errors.New("cancelled on request"))
	}
	return b.Wait(ctx, id)
}

func (b *Builder) sources() (widetable.Config, error) {
	if b.deps.Reload == nil {
		return b.deps.Sources, nil
	}
	return b.deps.Reload()
}

// Close fails a running build, ends RunSchedule, and waits briefly for sweeps.
// Call it before the engines and the store are closed.
func (b *Builder) Close() {
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	defer b.abandon()
	defer time.AfterFunc(closeGrace, b.abandon).Stop()
	b.work.Wait()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
