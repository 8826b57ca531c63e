package doctor

import (
	"context"
	"log/slog"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
)

// copies examines the servers that hold the tables which are not sharded. It returns one that can be read, or nil.
func (e *exam) copies(ctx context.Context, n *notes, db *clickhouse.DB) (readable *clickhouse.DB) {
	const tables = "the product numbers, events and streams"
	store, err := e.store()
	if err != nil || db.Lone() { // a store at fault has its own check
		return db
	}
	set := copies.Of(db)
	if e.Server == nil {
		set, err = copies.Attach(ctx, store, db, slog.Default())
	}
	var standings []copies.Standing
	if err == nil {
		standings, err = set.Status(ctx)
	}
	if err != nil {
		n.add(Failure, "see the check of the metadata", "%v", err)
	}
	if standings == nil {
		return db
	}
	inStep := 0
	for _, server := range standings {
		if server.InStep {
			inStep, readable = inStep+1, server.DB
		} else if server.Down == nil {
			n.add(Warning, "`assort serve`, or the next build, catches it up; if this lasts, read its log", "%s lacks some of %s, and is not read for them", server.Address, tables)
		}
	}
	switch inStep {
	case 0:
		n.add(Failure, "start the server that was last in use or, if its disk is lost, use `assort restore`", "no server that answers has all %s", tables)
	case 1:
		n.add(Warning, "give the first group a second server, or start the one that is down; until then only a backup protects them", "only %s has all %s", readable.Address(), tables)
	default:
		n.well("%d servers have all %s", inStep, tables)
	}
	return readable
}
