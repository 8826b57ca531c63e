package rollup

import (
	"context"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/tags"
)

// warmDays is how many days are read at a time, which is as long as a question may have to wait.
const warmDays = 8

// Warm copies the visitors of a generation's rollups, which are slow to read, before
// anyone asks. The newest days go first, for as long as there is room.
func (s *Store) Warm(ctx context.Context, gen *generation.Generation) error {
	if s.held == nil || len(gen.Sources) == 0 {
		return nil
	}
	ctx, end := s.Headroom.Begin(ctx, headroom.Warming, nil)
	defer end()
	return copies.Of(s.db).Read(ctx, func(ctx context.Context, on copies.Copy) error {
		shelf, err := s.Shelf(ctx, on, gen)
		if err != nil {
			return err
		}
		for _, reading := range shelf.newestFirst() {
			if s.held.WeightedSize()+reading.bytes(true) > uint64(s.config.Memory) {
				break
			}
			if err := headroom.Wait(ctx); err != nil {
				return err
			}
			if err := s.Copy(reading, true).readVisitors(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// newestFirst cuts the rollups that have visitors into readings of a few days, all of which are ready.
func (s *Shelf) newestFirst() (readings []Reading) {
	for _, r := range s.Rollups {
		for days := range slices.Chunk(slices.Sorted(maps.Keys(r.cells)), warmDays) {
			if reading := r.Over(days[0], days[len(days)-1]); len(r.visitors()) > 0 && len(reading.missing) == 0 {
				readings = append(readings, reading)
			}
		}
	}
	slices.SortStableFunc(readings, func(a, b Reading) int { return int(b.ready[0] - a.ready[0]) })
	return readings
}

func (r *Rollup) visitors() []*tags.Tag {
	return slices.DeleteFunc(slices.Collect(maps.Keys(r.states)), func(field *tags.Tag) bool { return r.states[field].Set == "" })
}

func (c *Copy) readVisitors(ctx context.Context) error {
	_, _, err := c.Kinds(ctx)
	for _, field := range c.visitors() {
		if err == nil {
			_, _, err = c.Sets(ctx, field)
		}
	}
	return err
}
