package nightly

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
)

// run is one build, from taking the lease to giving it up.
type run struct {
	*Builder
	journal
	db    *clickhouse.DB // the server that directs the build, which has the product numbers and events
	lease *meta.Lease
	names generation.Names
	day   tags.Date

	force, skipSearch bool
	whyIndicesLate    string // "" unless the search engine is to catch up

	cancel context.CancelCauseFunc
	done   chan struct{} // closed once the build has been swept up after
}

func (r *run) execute(ctx context.Context) {
	r.deps.Log.Info("build started", "build", r.names.Build, "day", r.day)
	defer r.cancel(nil)
	stopHeartbeat := r.heartbeat(r.cancel)

	var outcome meta.Outcome
	err := r.guard(func() (err error) {
		paced, end := r.deps.Headroom.Begin(ctx, headroom.Build, r.showPause)
		defer end()
		return copies.Of(r.deps.DB).Make(paced, copies.Built, func(ctx context.Context, on copies.Copy) (err error) {
			r.db = on.DB
			if err = r.mendTables(ctx); err == nil {
				outcome, err = r.build(ctx)
			}
			return err
		})
	})
	if err == nil {
		err = r.guard(func() error { return r.settle(ctx, outcome, stopHeartbeat) })
	}
	if err != nil {
		// Engines word a cancellation in their own ways.
		switch {
		case r.life.Err() != nil:
			err = errors.New("cancelled: assort was stopped before the build ended; build again")
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case !r.deps.DB.Lone() && clickhouse.Lost(err): // the next build can use its replica
			r.edit(func(report *meta.Report) { report.Interrupted = true })
		}
		err = r.nameFullDisk(err)
		r.discard(r.names.Build)
		stopHeartbeat()
		r.fail(err)
	}
	r.sweep()
	r.logSweep(r.mendCopies(r.life))
}

func (r *run) showPause(reason string) {
	if reason != "" {
		reason = "paused, as " + reason
	}
	r.progress(reason)
}

// guard turns a panic into an error, so that it ends one build and not the server.
func (r *run) guard(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.deps.Log.Error("build panicked", "build", r.names.Build, "panic", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in assort: %v", cause)
		}
	}()
	return step()
}

// heartbeat renews the lease and records progress until it is stopped, and
// cancels the build if the lease is lost.
func (r *run) heartbeat(cancel context.CancelCauseFunc) (stop func()) {
	ctx, end := context.WithCancel(r.afterlife)
	var beating sync.WaitGroup
	beating.Go(func() {
		recorded, renewed := 0, time.Now()
		for sleep(ctx, r.pace.report) == nil {
			report, version := r.read()
			if version == recorded && time.Since(renewed) < r.pace.leaseTerm/4 {
				continue
			}
			switch err := r.lease.Renew(ctx, report); {
			case err == nil:
				recorded, renewed = version, time.Now()
			case errors.Is(err, meta.ErrLeaseLost):
				cancel(err)
				return
			case ctx.Err() == nil:
				r.deps.Log.Warn("could not renew the build lease", "build", r.names.Build, "error", err)
			}
		}
	})
	return func() {
		end()
		beating.Wait()
	}
}

// settle publishes the outcome or holds it. The heartbeat goes on while the
// pools are chosen, and stops before the lease is given up.
func (r *run) settle(ctx context.Context, outcome meta.Outcome, stopHeartbeat func()) error {
	report := &outcome.Report
	*report, _ = r.read()
	seal := func() {
		r.enter("publish")
		stopHeartbeat()
		report.Stage, report.Progress = "", ""
	}
	if len(report.Holds) == 0 || r.force {
		r.enter("pools")
		began := time.Now()
		err := r.withPools(ctx, outcome.Generation, func(riders ...meta.Rider) error {
			if len(riders) > 0 {
				report.Stages = append(slices.Clip(report.Stages), stageSince("pools", began))
			}
			seal()
			return r.lease.Publish(ctx, outcome, r.limits.cursorLifetime, riders...)
		})
		if err == nil {
			r.announce(r.names.Build)
			// The build stands whatever its listener does.
			_ = r.guard(func() error { r.switched(); return nil })
			return nil
		}
		if !errors.Is(err, meta.ErrOvertaken) {
			return fmt.Errorf("publish: %w", err)
		}
		// Even force cannot have meant to undo what someone did after it was given.
		report.Holds = append(report.Holds, meta.Hold{Check: "overtaken", Reason: "a release or rollback changed what is served while this build ran"})
	}
	seal()
	report.Error = summary(report.Holds)
	if r.deps.Pools != nil {
		// Whoever decides on the release should know.
		broken, err := r.deps.Pools.Foresee(ctx, outcome.Generation)
		if err != nil {
			return fmt.Errorf("check the pools: %w", err)
		}
		report.Warnings = append(report.Warnings, broken...)
	}
	if err := r.lease.Hold(ctx, outcome, r.limits.heldLifetime); err != nil {
		return fmt.Errorf("hold: %w", err)
	}
	r.announce(r.names.Build)
	return nil
}

func (r *run) fail(cause error) {
	report, _ := r.read()
	report.Error, report.Holds, report.Interrupted = cause.Error(), nil, report.Interrupted || r.life.Err() != nil
	// Even past Close's grace, the record must not stay at running.
	if err := r.lease.Fail(context.Background(), report); err != nil {
		// Whoever has the lease next marks the build as interrupted, and announces that.
		r.deps.Log.Error("build failed", "build", r.names.Build, "error", errors.Join(cause, err))
		return
	}
	r.announce(r.names.Build)
}
