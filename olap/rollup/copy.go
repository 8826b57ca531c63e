package rollup

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
)

const (
	// cellBytes is about what a question needs of a cell, besides its visitors.
	cellBytes = 128
	// visitorBytes is the most that one of the source's rows adds to a cell's visitors.
	visitorBytes = 4
)

// Copy is some days of a rollup as this process holds them, which spares a
// question its trip to ClickHouse. Each column is read when it is first needed,
// and comes by day and then by cell.
type Copy struct {
	*Rollup
	Days []tags.Date

	store *Store
	kinds *kinds
}

// heldKey names one day of one column. Cells refer to their kinds by position, so the kinds stand for the table.
type heldKey struct {
	kinds  *kinds
	column string
	day    tags.Date
}

type heldColumn struct {
	cells any // a slice
	bytes int
}

func (c heldColumn) weight() uint32 { return uint32(min(c.bytes, math.MaxUint32)) }

// bytes is about the most that a copy of the reading takes.
func (r Reading) bytes(withVisitors bool) uint64 {
	if withVisitors {
		return cellBytes*r.Cells + visitorBytes*r.Rows
	}
	return cellBytes * r.Cells
}

// Copy returns a reading's cells, or nil if they are not all ready or might not fit in memory.
func (s *Store) Copy(r Reading, withVisitors bool) *Copy {
	if s.held == nil || len(r.missing) > 0 || r.bytes(withVisitors) > uint64(s.config.Memory) {
		return nil
	}
	known, _ := s.kinds.LoadOrStore(r.table, &kinds{})
	return &Copy{Rollup: r.Rollup, Days: r.ready, store: s, kinds: known.(*kinds)}
}

// dropCopies frees the memory of every copy that is not in use.
func (s *Store) dropCopies() {
	if s.held != nil {
		s.kinds.Clear()
		s.held.InvalidateAll()
	}
}

// hold returns a column of a copy. read makes a cell's value from some
// expressions, and says how many bytes it refers to. One read runs at a time.
func hold[T any](ctx context.Context, c *Copy, read func(block []vector.Vector, row int) (T, int), exprs ...string) ([][]T, error) {
	s, list, days := c.store, strings.Join(exprs, ", "), make([][]T, len(c.Days))
	take := func() (absent []tags.Date) {
		for i, day := range c.Days {
			if held, ok := s.held.GetIfPresent(heldKey{c.kinds, list, day}); ok {
				days[i] = held.cells.([]T)
			} else if days[i] == nil {
				absent = append(absent, day)
			}
		}
		return absent
	}
	if len(take()) == 0 {
		return days, nil
	}
	select {
	case s.loading <- struct{}{}:
		defer func() { <-s.loading }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	absent := take()
	if len(absent) == 0 {
		return days, nil
	}
	type loading struct {
		cells        []T
		found, bytes int
	}
	loaded := map[tags.Date]*loading{}
	for _, day := range absent {
		loaded[day] = &loading{cells: make([]T, c.cells[day])}
	}
	query := fmt.Sprintf("SELECT %s, toUInt32(%s), %s FROM %s WHERE %s", cellColumn, generation.DayColumn, list, c.table, among(absent))
	err := c.db.Read(ctx, query, func(block []vector.Vector) error {
		for row, cell := range block[0].U32 {
			day := loaded[tags.Date(block[1].U32[row])]
			if day.found++; int(cell) < len(day.cells) {
				value, bytes := read(block[2:], row)
				day.cells[cell], day.bytes = value, day.bytes+bytes+int(unsafe.Sizeof(value))
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read rollup %s: %w", c.Name, err)
	}
	for day, held := range loaded {
		if held.found != len(held.cells) {
			return nil, fmt.Errorf("rollup %s has %d cells on %s, and had %d", c.Name, held.found, day, len(held.cells))
		}
		i, _ := slices.BinarySearch(c.Days, day)
		days[i] = held.cells
		s.held.Set(heldKey{c.kinds, list, day}, heldColumn{held.cells, held.bytes})
	}
	return days, nil
}
