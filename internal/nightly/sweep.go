package nightly

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/discard"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/widetable/daystore"
)

// sweepTimeout bounds the dropping in a sweep. The next one carries on where it stopped.
const sweepTimeout = 2 * time.Minute

// sweep drops what is no longer needed. It leaves that to a running build, if
// there is one. A sweep that fails is logged and fails nothing else. It returns
// how soon another is worth making.
func (b *Builder) sweep() (rest time.Duration) {
	defer b.purge(b.afterlife)
	if b.deps.Snapshots == nil {
		b.sweepOnce()
		return b.pace.sweep
	}
	b.logSweep(b.deps.Snapshots.Expire(b.afterlife, time.Now().Add(-b.limits.keepSnapshots)))
	due := b.sweepOnce()
	// A copy takes as long as it takes, so it holds no lease that a build would need.
	paced, end := b.deps.Headroom.Begin(b.afterlife, headroom.Background, nil)
	defer end()
	for _, build := range due {
		began := time.Now()
		err := b.deps.Snapshots.Archive(paced, build, b.grace())
		if b.logSweep(err); err == nil {
			b.deps.Log.Info("archived the rows that snapshots need", "build", build, "seconds", time.Since(began).Round(time.Millisecond).Seconds())
		}
	}
	if len(due) > 0 && len(b.sweepOnce()) > 0 { // an archive waits to be made final
		return min(b.pace.sweep, max(b.grace(), time.Second))
	}
	return b.pace.sweep
}

// purge drops the large tables that earlier sweeps only detached.
func (b *Builder) purge(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	for _, cluster := range b.deps.DB.Clusters() {
		b.logSweep(cluster.EachNode(ctx, func(node clickhouse.Node) error { return discard.Purge(ctx, node.DB, b.deps.Brief) }))
	}
}

// grace is for a request that began just before its generation was given up.
func (b *Builder) grace() time.Duration { return b.limits.cursorLifetime / 10 }

// sweepOnce returns the builds whose day tables wait to be archived.
func (b *Builder) sweepOnce() (due []int64) {
	lease, err := b.deps.Store.BeginSweep(b.afterlife, sweepTimeout)
	if err != nil {
		b.logSweep(err)
		return nil
	}
	due = b.sweepUnder(b.afterlife, lease)
	b.logSweep(lease.EndSweep(b.afterlife))
	return due
}

func (b *Builder) sweepUnder(ctx context.Context, lease *meta.Lease) (due []int64) {
	kept, err := lease.Prune(ctx, b.limits.keepHeld, b.grace())
	if err != nil {
		b.logSweep(err)
		return nil
	}
	b.logSweep(b.failInterrupted(ctx, false))
	b.drop(ctx, func(build int64, role string) bool {
		switch {
		case build > kept.Newest:
			return true
		case role == generation.RejectsRole:
			return kept.Generations[build] || build > kept.Newest-int64(b.limits.keepRejects)
		case role == generation.KeptRole:
			return kept.Generations[build] || kept.Archives[build] // the first while it is being copied
		default:
			return kept.Generations[build] && generation.LastsWithDay(role)
		}
	})
	b.logSweep(b.sweepEvents(ctx, kept))
	return kept.Due
}

// sweepEvents drops the days of events that no kept generation reads.
func (b *Builder) sweepEvents(ctx context.Context, kept meta.Kept) error {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	// A generation never changes, so only one that the last sweep did not keep is read.
	known, _ := b.sourcesKept.Load().(map[int64]*generation.Generation)
	generations := map[int64]*generation.Generation{}
	for build := range kept.Generations {
		if generations[build] = known[build]; known[build] != nil {
			continue
		}
		gen, err := b.deps.Store.Stored(ctx, build)
		if err != nil || gen == nil { // another sweep has taken over
			return err
		}
		generations[build] = &generation.Generation{Sources: gen.Sources}
	}
	b.sourcesKept.Store(generations)
	return daystore.Sweep(ctx, b.deps.DB, b.deps.Store.Instance(), slices.Collect(maps.Values(generations)), kept.Newest)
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
	// A leader that was replaced may not know what became of its build.
	if b.deps.Store.Fence(ctx) != nil {
		return
	}
	instance := b.deps.Store.Instance()

	b.logSweep(sweepScratch(b.deps.Scratch, func(build int64) bool { return keep(build, "scratch") }))
	for _, cluster := range b.deps.DB.Clusters() {
		b.logSweep(chpush.Sweep(ctx, cluster, instance, keep))
	}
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
