package app

import (
	"context"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/meta"
)

// keepCopies comes before any use of the home tables. A server catches copies up
// as it runs, and a command that builds does so before it leaves.
func (a *App) keepCopies(ctx context.Context, store *meta.Store, db *clickhouse.DB, role Role) (err error) {
	if a.copies, err = copies.Attach(ctx, store, db, a.log); err != nil || role != Building {
		return err
	}
	a.onStop(func() {
		if err := a.copies.CatchUp(ctx); err != nil && ctx.Err() == nil {
			a.log.WarnContext(ctx, "a ClickHouse server could not be caught up; the next build or server tries again", "error", err)
		}
	})
	return nil
}
