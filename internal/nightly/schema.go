package nightly

import (
	"cmp"
	"context"
	"errors"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/chschema"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/widetable"
)

// LastingTables says what a generation's day table, and the tables that the next build carries on with, should be.
func LastingTables(gen *generation.Generation) []chschema.Table {
	day := chpush.Table(gen)
	return append(widetable.LastingTables(gen), chschema.Table{Name: day.Name, Columns: day.Columns, Sharded: true, Rebuildable: true, Sealed: true})
}

// PastTables says what the other day tables and the archives should be. An error leaves some out.
func PastTables(ctx context.Context, store *meta.Store, served *generation.Generation) (tables []chschema.Table, failure error) {
	for gen, err := range keptBeside(ctx, store, served) {
		if failure = cmp.Or(failure, err); err == nil {
			past := chpush.Table(gen)
			tables = append(tables, chschema.Table{Name: past.Name, Columns: past.Columns, Sharded: true, Sealed: true, Past: true})
		}
	}
	return tables, failure
}

// mendTables comes before any load. It fails the build only for a table that the build carries on with.
func (r *run) mendTables(ctx context.Context) (err error) {
	if r.lease.Base == nil {
		return nil
	}
	past, unread := PastTables(ctx, r.deps.Store, r.lease.Base)
	found, failure := chschema.Mend(ctx, r.deps.DB, append(LastingTables(r.lease.Base), past...))
	if failure = errors.Join(failure, unread); failure != nil {
		r.warn("some tables could not be checked: %v", failure)
	}
	for _, d := range found {
		switch {
		case d.Manual == "":
			r.warn("%s; that was mended", d)
		case d.Rebuildable:
			r.warn("%s; this build takes its place", d)
		case d.Past:
			r.warn("%v", d.Err())
		default:
			err = errors.Join(err, d.Err())
		}
	}
	return err
}
