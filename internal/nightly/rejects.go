package nightly

import (
	"context"
	"errors"
	"slices"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/widetable"
)

// Rejects visits the rows that a build rejected, of one source or, given "", of all.
func (b *Builder) Rejects(ctx context.Context, id int64, source string, visit func(widetable.Reject) error) error {
	build, err := b.deps.Store.Build(ctx, id)
	if err != nil {
		return err
	}
	if build.State == meta.Running {
		return fault.Conflict("build %d is still running; its rejects can be read once it has ended", id)
	}
	// A build that failed while reading has no list of sources to check against.
	if known := sourceNames(build.Sources); source != "" && len(known) > 0 && !slices.Contains(known, source) {
		return fault.NotFound("build %d has no source %q%s", id, source, suggest.Hint(source, known))
	}
	visited := 0
	err = copies.Of(b.deps.DB).Read(ctx, func(ctx context.Context, on copies.Copy) error {
		read := 0 // a copy that takes over gives the same rows in the same order
		return widetable.Rejects(ctx, on.DB, generation.Names{Instance: b.deps.Store.Instance(), Build: id}, source, func(reject widetable.Reject) error {
			if read++; read <= visited {
				return nil
			}
			visited++
			return visit(reject)
		})
	})
	switch {
	case !errors.Is(err, fault.ErrGone):
		return err
	case len(build.Sources) == 0:
		return fault.NotFound("build %d failed before it had read its sources, and has no rejects", id)
	default:
		return fault.Gone("the rejects of build %d are gone; those of the last %d builds are kept", id, b.limits.keepRejects)
	}
}

func sourceNames(sources []generation.SourceReport) (names []string) {
	for _, source := range sources {
		names = append(append(names, source.Name), sourceNames(source.Lookups)...)
	}
	return names
}
