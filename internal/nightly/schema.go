package nightly

import (
	"context"
	"errors"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/chschema"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/widetable"
)

// LastingTables says what a generation's day table, and the tables that the next build carries on with, should be.
func LastingTables(gen *generation.Generation) []chschema.Table {
	day := chpush.Table(gen)
	return append(widetable.LastingTables(gen), chschema.Table{Name: day.Name, Columns: day.Columns, Sharded: true, Rebuildable: true, Sealed: true})
}

// mendTables comes before any load. It fails the build only for a table that the build does not replace.
func (r *run) mendTables(ctx context.Context) (err error) {
	if r.lease.Base == nil {
		return nil
	}
	found, failure := chschema.Mend(ctx, r.deps.DB, LastingTables(r.lease.Base))
	if failure != nil {
		r.warn("some tables could not be checked: %v", failure)
	}
	for _, d := range found {
		switch {
		case d.Manual == "":
			r.warn("%s; that was mended", d)
		case d.Rebuildable:
			r.warn("%s; this build takes its place", d)
		default:
			err = errors.Join(err, d.Err())
		}
	}
	return err
}
