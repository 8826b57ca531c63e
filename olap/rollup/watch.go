package rollup

import (
	"context"
	"time"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Watch is Follow for a server that leaves the refreshing to another. Until ctx
// ends, it has queries use the rollups that the other one makes.
func (s *Store) Watch(ctx context.Context) {
	type sighting struct {
		build        int64
		tables, rows uint64
	}
	var before, warmed sighting
	for ctx.Err() == nil {
		if gen, err := s.generations.Current(ctx); err == nil {
			now := sighting{build: gen.Names.Build}
			query := "SELECT count(), sum(ifNull(total_rows, 0)) FROM system.tables WHERE database = currentDatabase() AND startsWith(name, " +
				sqltext.String(gen.Names.Table(generation.EventsRole)) + ")"
			if now.build != before.build {
				s.dropCopies()
			}
			// A failure is every query's too, and is reported there.
			look := func(ctx context.Context, on copies.Copy) error { return on.Row(ctx, query, &now.tables, &now.rows) }
			if len(gen.Sources) > 0 && copies.Of(s.db).Read(ctx, look) == nil && now != before {
				s.Forget()
			} else {
				s.last.Store(&refreshed{build: now.build})
				if now != warmed && s.Warm(ctx, gen) == nil {
					warmed = now
				}
			}
			before = now
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(lookEvery):
		}
	}
}
