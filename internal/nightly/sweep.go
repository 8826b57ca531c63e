package nightly

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
)

// sweepTimeout bounds a sweep. The next one carries on where it stopped.
const sweepTimeout = 2 * time.Minute

// sweep drops what is no longer needed. It leaves that to a running build, if
// there is one. A sweep that fails is logged and fails nothing else.
func (b *Builder) sweep() {
	lease, err := b.deps.Store.BeginSweep(b.afterlife, sweepTimeout)
	if err != nil {
		b.logSweep(err)
		return
	}
	b.sweepUnder(b.afterlife, lease)
	b.logSweep(lease.EndSweep(b.afterlife))
}

func (b *Builder) sweepUnder(ctx context.Context, lease *meta.Lease) {
	// The grace is for a request that began just before its cursor expired.
	kept, err := lease.Prune(ctx, b.limits.keepHeld, b.limits.cursorLifetime/10)
	if err != nil {
		b.logSweep(err)
		return
	}
	b.logSweep(b.failInterrupted(ctx, false))
	b.drop(ctx, func(build int64, role string) bool {
		switch {
		case build > kept.Newest:
			return true
		case role == generation.RejectsRole:
			return kept.Generations[build] || build > kept.Newest-int64(b.limits.keepRejects)
		default:
			return kept.Generations[build] && role == generation.DayRole
		}
	})
}

// discard drops what one failed build made, but for its rejects. That needs no
// lease, since no other build has its names.
func (b *Builder) discard(failed int64) {
	b.drop(b.afterlife, func(build int64, role string) bool {
		return build != failed || role == generation.RejectsRole
	})
}

// drop removes the tables that keep turns down. A build's indices go with its
// day table, and its scratch files with its staging.
func (b *Builder) drop(ctx context.Context, keep func(build int64, role string) bool) {
	b.sweeping.Lock()
	defer b.sweeping.Unlock()
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	instance := b.deps.Store.Instance()

	b.logSweep(sweepScratch(b.deps.Scratch, func(build int64) bool { return keep(build, "scratch") }))
	b.logSweep(chpush.Sweep(ctx, b.deps.DB, instance, keep))
	// An engine that is not running is neither started nor waited for; a later sweep will find it.
	if client := b.readySearch(ctx); client != nil {
		b.logSweep(espush.New(client, b.deps.DB).Sweep(ctx, instance, func(build int64) bool { return keep(build, generation.DayRole) }))
	}
}

// readySearch returns the search engine if it answers now, and else nil.
func (b *Builder) readySearch(ctx context.Context) *search.Client {
	if b.deps.Search == nil {
		return nil
	}
	if client, err := b.deps.Search(ctx, false); err == nil && client != nil && client.Ping(ctx) == nil {
		return client
	}
	return nil
}

func sweepScratch(dir string, keep func(build int64) bool) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if build, notOurs := strconv.ParseInt(entry.Name(), 10, 64); notOurs == nil && !keep(build) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// logSweep says nothing of a sweep that gave way to a build or to Close.
func (b *Builder) logSweep(err error) {
	if err != nil && !errors.Is(err, fault.ErrConflict) && !errors.Is(err, meta.ErrLeaseLost) && !errors.Is(err, context.Canceled) {
		b.deps.Log.Warn("could not sweep; the next sweep tries again", "error", err)
	}
}
