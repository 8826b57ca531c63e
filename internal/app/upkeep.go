package app

import (
	"context"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/selection/upkeep"
)

// dropGrace bounds the dropping of live tables. A sweep finds those that are left.
const dropGrace = 2 * time.Second

// readLive has the engines read live values. Only a server keeps them up in the
// background: a command's questions bring what they lack.
func (a *App) readLive(engines *selection.Deps, cache *columns.Cache, role Role, hasSearch bool) {
	engines.Live = a.live
	deps := upkeep.Deps{Generations: engines.Generations, Live: a.live, Children: espush.NewChildren(engines.DB), Log: a.log}
	if hasSearch {
		engines.Search, deps.Search = a.search.Engine(deps.Children), a.search.Client
	}
	if role != Serving {
		return
	}
	deps.Table = chpush.NewLiveTable(engines.DB)
	if engines.LiveTable = deps.Table; cache != nil {
		deps.Advance = cache.Advance
	}
	a.upkeep = upkeep.New(deps)
	a.onStop(func() {
		ctx, cancel := context.WithTimeout(context.Background(), dropGrace)
		defer cancel()
		if err := deps.Table.Close(ctx); err != nil {
			a.log.Warn("a table of live values is left for the sweep of its build", "error", err)
		}
	})
}
