package nightly

import (
	"context"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
)

// Pools is the published pools, which move to each generation as it goes into service.
type Pools interface {
	// Follow chooses every pool's members on gen, and calls commit with what
	// must join the transaction that serves gen. No pool changes meanwhile.
	Follow(ctx context.Context, gen *generation.Generation, commit func(meta.Rider) error) error
	// Foresee names the pools that gen's catalogue would break.
	Foresee(ctx context.Context, gen *generation.Generation) (warnings []string, err error)
}

// withPools calls serve, which puts gen into service, so that the pools go with it.
func (b *Builder) withPools(ctx context.Context, gen *generation.Generation, serve func(...meta.Rider) error) error {
	if b.deps.Pools == nil {
		return serve()
	}
	return b.deps.Pools.Follow(ctx, gen, func(pools meta.Rider) error {
		return serve(func(tx *gorm.DB, build int64, report *meta.Report) error {
			if build != gen.Names.Build {
				return fault.Conflict("another build went into service meanwhile; see what is served, and ask again")
			}
			return pools(tx, build, report)
		})
	})
}

// Release publishes a held build, and returns its record. Without force it
// refuses if another build has gone into service since that one began.
func (b *Builder) Release(ctx context.Context, id int64, force bool) (*meta.Build, error) {
	gen, err := b.deps.Store.ToRelease(ctx, id, force)
	if err != nil {
		return nil, err
	}
	err = b.withPools(ctx, gen, func(riders ...meta.Rider) error {
		return b.deps.Store.Release(ctx, id, force, b.limits.cursorLifetime, riders...)
	})
	if err != nil {
		return nil, err
	}
	b.deps.Log.Info("build released", "build", id)
	b.switched()
	return b.deps.Store.Build(ctx, id)
}

// Rollback serves the previous generation again, and returns its build's record.
func (b *Builder) Rollback(ctx context.Context) (*meta.Build, error) {
	gen, err := b.deps.Store.ToRestore(ctx)
	if err != nil {
		return nil, err
	}
	var id int64
	err = b.withPools(ctx, gen, func(riders ...meta.Rider) (err error) {
		id, err = b.deps.Store.Rollback(ctx, b.limits.cursorLifetime, riders...)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.deps.Log.Info("rolled back", "serving", id)
	b.switched()
	return b.deps.Store.Build(ctx, id)
}

func (b *Builder) switched() {
	if gen, err := b.deps.Store.Current(b.afterlife); err == nil && b.deps.OnPublish != nil {
		b.deps.OnPublish(gen)
	}
}
