package doctor

import (
	"cmp"
	"context"

	"github.com/assort-dev/assort/internal/chschema"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/nightly"
)

// drift compares the columns of the lasting tables, on every server, with what they should be.
func (e *exam) drift(ctx context.Context, n *notes, db *clickhouse.DB) {
	var streams, built []chschema.Table
	if gen := e.served(ctx); gen != nil {
		built = nightly.LastingTables(gen)
	}
	if e.Server != nil {
		streams = e.Server.Streams.Tables(ctx)
	}
	for _, some := range []struct {
		tables []chschema.Table
		fix    string
	}{{built, "the next build mends it"}, {streams, "restart assort, which then mends it"}} {
		if some.tables == nil {
			continue
		}
		found, err := chschema.Compare(ctx, db, some.tables)
		if err != nil {
			n.add(Warning, "grant the user SELECT on system.tables and system.columns", "%v", err)
		}
		for _, d := range found {
			status := Warning
			if d.Err() != nil {
				status = Failure
			}
			n.add(status, cmp.Or(d.Manual, some.fix), "%s", d)
		}
	}
}
