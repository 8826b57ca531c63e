// Package upkeep keeps a server's engines up with the live log: it feeds the
// column cache, ClickHouse and the search engine, checks the last two against
// the log, and says how far each lags.
//
// No answer depends on it. An engine that is behind is sent what it lacks with
// the question, or is skipped or waited for, which is the job of package selection.
package upkeep

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/selection"
)

const (
	cachePace = 25 * time.Millisecond
	batchPace = time.Second
	checkPace = 30 * time.Second
	// Work is followed by so many times its length of rest, which leaves the
	// processors to requests and lets more changes coalesce.
	batchRest = 4
	checkRest = 50
	// workLimit frees a follower from an engine that hangs.
	workLimit = 10 * time.Minute
)

// Deps is what a Keeper follows and feeds.
type Deps struct {
	Generations selection.Generations
	Live        interface {
		selection.Live
		// Changed returns a channel that is closed at the next change.
		Changed() <-chan struct{}
	}
	Table *chpush.LiveTable
	// Advance readies the column cache for an overlay, and is nil if there is no cache.
	Advance func(*generation.Generation)
	// Search returns nil while the engine is not up. It is nil if there is no engine.
	Search   func(ctx context.Context, wait bool) (*search.Client, error)
	Children *espush.Children
	Log      *slog.Logger
}

// Keeper keeps the engines up.
type Keeper struct {
	deps      Deps
	followers []*follower
	seen      sightings
}

// follower is one engine.
type follower struct {
	name    string
	lacking func(*generation.Generation) []generation.Changes
	write   func(context.Context, *generation.Generation) error
	check   func(context.Context, *generation.Generation) (repaired bool, err error)

	mu     sync.Mutex
	status EngineLag // but for the lag
}

var errSearchDown = errors.New("the search engine is not up")

// New returns a Keeper, which does nothing until Run.
func New(deps Deps) *Keeper {
	k := &Keeper{deps: deps, followers: []*follower{
		{name: selection.EngineClickHouse, lacking: deps.Table.Lacking, write: deps.Table.Follow, check: deps.Table.Check},
	}}
	if deps.Search == nil {
		return k
	}
	k.followers = append(k.followers, &follower{
		name: selection.EngineSearch, lacking: deps.Children.Lacking,
		write: func(ctx context.Context, gen *generation.Generation) error {
			if len(deps.Children.Lacking(gen)) == 0 {
				return nil
			}
			client, _ := deps.Search(ctx, false) // its host logs a failure to start
			if client == nil {
				return errSearchDown
			}
			return deps.Children.Step(ctx, client, gen, gen.Catalogue.Tags...)
		},
		check: func(ctx context.Context, gen *generation.Generation) (bool, error) {
			client, _ := deps.Search(ctx, false)
			if client == nil {
				return false, errSearchDown
			}
			return deps.Children.Check(ctx, client, gen)
		},
	})
	return k
}

// Run works until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	var work sync.WaitGroup
	for _, f := range k.followers {
		work.Go(func() { k.follow(ctx, f, checkPace) })
	}
	k.watch(ctx)
	work.Wait()
}

// served returns the generation under its latest overlay, or nil if it has no
// changes. A failure to read those is every request's too, and is reported there.
func (k *Keeper) served(ctx context.Context) *generation.Generation {
	gen, err := k.deps.Generations.Current(ctx)
	if err == nil {
		gen, err = k.deps.Live.Over(ctx, gen)
	}
	if err != nil || gen.Live == nil || len(gen.Live.Tags) == 0 {
		return nil
	}
	k.seen.add(gen.Live.Position, time.Now())
	return gen
}

// watch dates the log's positions, and feeds the cache.
func (k *Keeper) watch(ctx context.Context) {
	for rest(ctx, cachePace) {
		changed := k.deps.Live.Changed()
		if gen := k.served(ctx); gen != nil && k.deps.Advance != nil {
			k.deps.Advance(gen)
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(batchPace): // for a new generation, or a column just filled
		}
	}
}

// follow writes batches to one engine, and checks it right after some of them.
func (k *Keeper) follow(ctx context.Context, f *follower, between time.Duration) {
	due := time.Now().Add(between)
	for pause := time.Duration(0); rest(ctx, pause); {
		pause = batchPace
		gen := k.served(ctx)
		if gen == nil {
			continue
		}
		working, cancel := context.WithTimeout(ctx, workLimit)
		began := time.Now()
		err := f.write(working, gen)
		if err == nil {
			pause = max(pause, batchRest*time.Since(began))
		}
		if began = time.Now(); err == nil && began.After(due) && (f.name != selection.EngineSearch || len(gen.Indices) > 0) {
			if err = k.check(working, f, gen); err == nil {
				due = time.Now().Add(max(between, checkRest*time.Since(began)))
			}
		}
		cancel()
		if ctx.Err() == nil && f.fail(err) && !errors.Is(err, errSearchDown) {
			k.deps.Log.Warn("an engine is not keeping up with live values; answers stay right, and it is tried again", "engine", f.name, "error", err)
		}
	}
}

func (k *Keeper) check(ctx context.Context, f *follower, gen *generation.Generation) error {
	repaired, err := f.check(ctx, gen)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.status.Checked = new(time.Now()); repaired {
		f.status.Repairs++
		k.deps.Log.Warn("an engine's live values differed from the log, and were written again", "engine", f.name)
	}
	return nil
}

// fail records how the last try went, and reports whether it began a run of failures.
func (f *follower) fail(err error) (first bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	first, f.status.Failing = err != nil && !f.status.Failing, err != nil
	return first
}

// rest reports whether to go on.
func rest(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}
