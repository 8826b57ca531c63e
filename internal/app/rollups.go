package app

import (
	"context"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/olap/rollup"
)

// openRollups keeps a server's rollups up with each publish. A command that
// builds brings them up to date before it leaves, and any other only reads them.
func (a *App) openRollups(ctx context.Context, config rollup.Config, role Role, building *nightly.Deps) *rollup.Store {
	if role != Serving {
		config.Memory = 0 // it would be gone before the filling had paid
	}
	rollups := rollup.New(config, building.DB, building.Store, a.log)
	rollups.Headroom = building.Headroom
	switch role {
	case Serving:
		a.rollups = rollups
		warm := building.OnPublish
		building.OnPublish = func(gen *generation.Generation) {
			if rollups.Wake(); warm != nil {
				warm(gen)
			}
		}
	case Building:
		a.onStop(func() { rollups.CatchUp(ctx) })
	}
	return rollups
}
