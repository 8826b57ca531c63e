package selection

import (
	"context"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
)

// Generations finds published generations.
type Generations interface {
	// Current returns the generation being served, or a fault if there is none.
	Current(ctx context.Context) (*generation.Generation, error)
	// ByID returns an earlier or the current one, or a fault once it has expired.
	ByID(ctx context.Context, build int64) (*generation.Generation, error)
}

// Deps is what selections and breakdowns are answered from.
type Deps struct {
	Generations Generations
	DB          *clickhouse.DB
	// Search returns the search engine, and is nil if there is none. Unless told
	// to wait, it neither starts the engine nor waits for it, and returns nil or
	// an error if it is not up.
	Search func(ctx context.Context, wait bool) (Engine, error)
	Cache  Cache // nil for none
}
