package doctor

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/assort-dev/assort/internal/chschema"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/nightly"
)

// layout reports whether the config's `cluster` settings are those that the tables were built with.
func (e *exam) layout(ctx context.Context, n *notes, db *clickhouse.DB) bool {
	if e.served(ctx) == nil {
		return true
	}
	store, _ := e.store() // it has given the generation
	err := nightly.CheckLayout(ctx, store, db)
	if !errors.Is(err, fault.ErrInvalid) { // a store at fault has its own check
		return true
	}
	found, fix, _ := strings.Cut(err.Error(), "; ")
	n.add(Failure, fix, "%s", found)
	return false
}

// drift compares the columns of the lasting tables, on every server, with what they should be.
func (e *exam) drift(ctx context.Context, n *notes, db *clickhouse.DB) {
	const byBuild = "the next build mends it"
	unseen := func(err error) {
		if err != nil {
			n.add(Warning, "grant the user SELECT on system.tables and system.columns", "%v", err)
		}
	}
	gen := e.served(ctx)
	if gen != nil {
		unseen(compareTables(ctx, n, db, nightly.LastingTables(gen), byBuild))
	}
	if e.Server != nil {
		unseen(compareTables(ctx, n, db, e.Server.Streams.Tables(ctx), "restart assort, which then mends it"))
	}
	if gen == nil {
		return
	}
	// There may be hundreds, and the check must not fail for their number.
	ctx, cancel := context.WithTimeout(ctx, Patience/3)
	defer cancel()
	store, _ := e.store() // it has given the generation
	past, err := nightly.PastTables(ctx, store, gen)
	if err = errors.Join(err, compareTables(ctx, n, db, past, byBuild)); ctx.Err() == nil {
		unseen(err)
	} else {
		n.well("there was no time to compare the columns of every archive, as each build does")
	}
}

func compareTables(ctx context.Context, n *notes, db *clickhouse.DB, tables []chschema.Table, fix string) error {
	if tables == nil {
		return nil
	}
	found, err := chschema.Compare(ctx, db, tables)
	for _, d := range found {
		status := Warning
		if d.Err() != nil {
			status = Failure
		}
		n.add(status, cmp.Or(d.Manual, fix), "%s", d)
	}
	return err
}
