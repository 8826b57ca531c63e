package nightly

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// RunSchedule does a server's background work until ctx ends or Close is
// called: it sweeps now and then, makes and compacts the indices being served, and builds
// when the schedule says, if there is one.
func (b *Builder) RunSchedule(ctx context.Context) {
	b.mu.Lock()
	if b.life.Err() != nil {
		b.mu.Unlock()
		return
	}
	b.work.Add(1)
	b.mu.Unlock()
	defer b.work.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.life, cancel)()

	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	sweeper.Go(func() {
		for rest := time.Duration(0); sleep(ctx, rest) == nil; {
			// After the machine has slept, our own build's lease may have run out.
			b.mu.Lock()
			idle := len(b.running) == 0
			b.mu.Unlock()
			if rest = b.pace.sweep; idle {
				rest = b.sweep()
			}
		}
	})
	sweeper.Go(func() { b.compactServed(ctx) })
	sweeper.Go(func() { b.tendCopies(ctx) })
	sweeper.Go(func() { b.tendIndices(ctx) })
	sweeper.Go(func() { b.catchUpClusters(ctx) })
	if b.schedule == nil {
		return
	}
	for due := b.firstDue(ctx); b.sleepUntil(ctx, due) == nil; {
		if due = b.latestDue(due); due.Before(time.Now().Add(-time.Minute)) {
			b.deps.Log.Info("catching up with a scheduled build that was missed", "due", due)
		}
		if err := b.runScheduled(ctx, due); err != nil && ctx.Err() == nil {
			b.deps.Log.Error("could not start the scheduled build", "due", due, "error", err)
		}
		due = b.schedule.next(due)
	}
}

// firstDue is in the past if one of today's runs came after the last build
// began, or was interrupted. With no builds, nothing was missed before this process started.
func (b *Builder) firstDue(ctx context.Context) time.Time {
	since := b.started
	last, err := b.deps.Store.Builds(ctx, mostTries)
	if err != nil {
		b.deps.Log.Warn("could not look for a missed build", "error", err)
	}
	if b.unfinished(last) {
		b.deps.Log.Info("taking over the scheduled build, which was interrupted", "build", last[0].ID)
		return last[0].Started
	}
	if len(last) > 0 {
		since = last[0].Started
		if eve := b.today().Start(b.deps.Zone).Add(-time.Second); since.Before(eve) {
			since = eve
		}
	}
	return b.schedule.next(since)
}

// latestDue lets the last of several overdue runs stand for them all.
func (b *Builder) latestDue(due time.Time) time.Time {
	for next := b.schedule.next(due); next.Before(time.Now()); next = b.schedule.next(due) {
		due = next
	}
	return due
}

// sleepUntil watches the wall clock, since timers stand still while a machine sleeps.
func (b *Builder) sleepUntil(ctx context.Context, due time.Time) error {
	if time.Now().Before(due) {
		b.deps.Log.Info("next scheduled build", "due", due)
	}
	for ctx.Err() == nil && time.Now().Before(due) {
		_ = sleep(ctx, min(time.Until(due), time.Minute))
	}
	return ctx.Err()
}

// runScheduled returns when the run's build has ended, or has proved needless.
func (b *Builder) runScheduled(ctx context.Context, due time.Time) error {
	day := tags.DateOf(due.In(b.deps.Zone))
	if err := b.awaitMarkers(ctx, day, due.Add(b.limits.readyWait)); err != nil {
		return err
	}
	for {
		last, err := b.deps.Store.Builds(ctx, 1)
		if err != nil {
			return err
		}
		if len(last) > 0 && last[0].State == meta.Running {
			b.deps.Log.Info("the scheduled build waits for another to end", "build", last[0].ID)
			if last[0], err = b.Wait(ctx, last[0].ID); err != nil {
				return err
			}
		}
		// One that was forced past a hold may have read less than is there now.
		if len(last) > 0 && last[0].Serving && last[0].Day == day && !last[0].Started.Before(due) && len(last[0].Warnings) == 0 {
			b.deps.Log.Info("the scheduled build is skipped: its day has just been built", "build", last[0].ID)
			return nil
		}
		id, err := b.start(ctx, Request{Day: &day}, meta.Report{Scheduled: true})
		if errors.Is(err, fault.ErrConflict) {
			continue
		}
		if err == nil {
			_, err = b.Wait(ctx, id)
		}
		if err == nil {
			last, err = b.deps.Store.Builds(ctx, mostTries)
		}
		if err != nil || !b.unfinished(last) {
			return err
		}
		b.deps.Log.Info("the scheduled build lost a ClickHouse server, and is tried again", "build", id, "after", b.pace.markers)
		if err := sleep(ctx, b.pace.markers); err != nil {
			return err
		}
	}
}

// awaitMarkers returns at the deadline if not before. The build then says what
// is still missing, or what went wrong in looking.
func (b *Builder) awaitMarkers(ctx context.Context, day tags.Date, deadline time.Time) error {
	var logged []string
	for time.Now().Before(deadline) {
		var waiting []string
		sources, err := b.sources()
		if err == nil {
			waiting, err = widetable.Waiting(ctx, sources, b.deps.Base, day)
		}
		switch {
		case err != nil:
			b.deps.Log.Warn("could not look for ready markers", "error", err)
		case len(waiting) == 0:
			return nil
		case !slices.Equal(waiting, logged):
			b.deps.Log.Info("the scheduled build waits for ready markers", "sources", waiting, "until", deadline)
			logged = waiting
		}
		if err := sleep(ctx, min(b.pace.markers, time.Until(deadline))); err != nil {
			return err
		}
	}
	return nil
}
