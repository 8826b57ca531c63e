package nightly

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/headroom"
)

const mendPace = 15 * time.Second

// tendCopies keeps every ClickHouse server's copies of the kept tables whole, until ctx ends.
func (b *Builder) tendCopies(ctx context.Context) {
	logged := ""
	for ok := !b.deps.DB.Lone(); ok; ok = sleep(ctx, mendPace) == nil {
		err := b.mendCopies(ctx)
		// A lasting fault is logged once.
		if err != nil && ctx.Err() == nil && err.Error() != logged {
			b.deps.Log.Warn("could not mend ClickHouse's copies; trying again", "error", err, "every", mendPace)
		}
		logged = fmt.Sprint(err)
	}
}

// mendCopies leaves the work to a call that is under way.
func (b *Builder) mendCopies(ctx context.Context) error {
	if b.deps.DB.Lone() || !b.mending.TryLock() {
		return nil
	}
	defer b.mending.Unlock()
	keep, err := keptTables(ctx, b.deps.Store)
	if err != nil {
		return err
	}
	ctx, end := b.deps.Headroom.Begin(ctx, headroom.Repair, nil)
	defer end()
	for _, cluster := range b.deps.DB.Clusters() {
		err = errors.Join(err, chpush.Mend(ctx, cluster, b.deps.Store.Instance(), keep, func(table, address string) {
			b.deps.Log.Info("gave a ClickHouse server its copy of a table", "table", table, "address", address)
		}))
	}
	return err
}
