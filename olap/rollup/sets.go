package rollup

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
)

// CellSQL names a row of a rollup to Sets.Count.
const CellSQL = "bitShiftLeft(toUInt64(toUInt32(" + generation.DayColumn + ")), 32) + " + cellColumn

// mostCells is where listing the cells of each group costs more than ClickHouse takes to merge them.
const mostCells = 2_000_000

// Sets has the visitors of a rollup's cells for some days, in this process.
// Marking them in one plain bitset is several times quicker than ClickHouse's
// merging of bitmaps, which allocates for every cell.
type Sets struct {
	first tags.Date
	days  []*daySets
	top   uint32
}

type dayKey struct {
	table, column string
	day           tags.Date
}

// daySets holds each cell's visitors as the gaps between their numbers. A gap
// of 0 says that the next two items are the halves of a whole number.
type daySets struct {
	cells []cellSet
	gaps  []uint16
	top   uint32 // the greatest number
}

type cellSet struct{ first, end, size uint32 }

func (d *daySets) bytes() uint32 {
	const cellBytes = 12
	return uint32(min(cellBytes*cap(d.cells)+2*cap(d.gaps), math.MaxUint32))
}

func (d *daySets) add(cell uint32, numbers []uint32) {
	slices.Sort(numbers) // small sets come in any order
	first, last := len(d.gaps), uint32(0)
	for _, number := range numbers {
		if gap := number - last; gap <= math.MaxUint16 {
			d.gaps = append(d.gaps, uint16(gap))
		} else {
			d.gaps = append(d.gaps, 0, uint16(number>>16), uint16(number))
		}
		last = number
	}
	if lacking := int(cell) + 1 - len(d.cells); lacking > 0 {
		d.cells = append(d.cells, make([]cellSet, lacking)...)
	}
	d.cells[cell], d.top = cellSet{uint32(first), uint32(len(d.gaps)), uint32(len(numbers))}, max(d.top, last)
}

// Sets returns the visitors in one of a reading's columns, or nil if ClickHouse should count them.
func (s *Store) Sets(ctx context.Context, r Reading, field *tags.Tag) (*Sets, error) {
	// A row makes one visitor at most, and most make none that is new to its cell.
	column := r.states[field].Set
	if s.sets == nil || column == "" || len(r.ready) == 0 || len(r.missing) > 0 || r.Cells > mostCells || 2*r.Rows > uint64(s.config.Memory) {
		return nil, nil
	}
	sets := &Sets{first: r.ready[0], days: make([]*daySets, r.ready[len(r.ready)-1]-r.ready[0]+1)}
	take := func(days []tags.Date) (absent []tags.Date) {
		for _, day := range days {
			if held, ok := s.sets.GetIfPresent(dayKey{r.table, column, day}); ok {
				sets.put(day, held)
			} else {
				absent = append(absent, day)
			}
		}
		return absent
	}
	absent := take(r.ready)
	if len(absent) == 0 {
		return sets, nil
	}
	select {
	case s.loading <- struct{}{}:
		defer func() { <-s.loading }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if absent = take(absent); len(absent) == 0 {
		return sets, nil
	}
	loaded := map[tags.Date]*daySets{}
	for _, day := range absent {
		loaded[day] = &daySets{}
	}
	query := fmt.Sprintf("SELECT toUInt32(%s), %s, bitmapToArray(%s) FROM %s WHERE %s", generation.DayColumn, cellColumn, column, r.table, among(absent))
	err := s.db.Read(ctx, query, func(block []vector.Vector) error {
		for row, day := range block[0].U32 {
			first, end := block[2].Items(row)
			loaded[tags.Date(day)].add(block[1].U32[row], block[2].U32[first:end])
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the visitors of rollup %s: %w", r.Name, err)
	}
	for day, held := range loaded {
		if uint64(len(held.cells)) != r.cells[day] {
			return nil, fmt.Errorf("rollup %s has %d cells on %s, and had %d", r.Name, len(held.cells), day, r.cells[day])
		}
		held.gaps = slices.Clone(held.gaps) // without the room to grow
		sets.put(day, held)
		s.sets.Set(dayKey{r.table, column, day}, held)
	}
	return sets, nil
}

func (s *Sets) put(day tags.Date, held *daySets) {
	s.days[day-s.first], s.top = held, max(s.top, held.top)
}

func (s *Sets) cell(name uint64) (gaps []uint16, size uint32) {
	day := s.days[tags.Date(name>>32)-s.first]
	cell := day.cells[uint32(name)]
	return day.gaps[cell.first:cell.end], cell.size
}

// bitsets holds bitsets that are all zero.
var bitsets = sync.Pool{New: func() any { return new([]uint64) }}

// Count returns how many different visitors some cells have, each named by CellSQL.
func (s *Sets) Count(cells []uint64) (count uint64) {
	if len(cells) == 1 {
		_, size := s.cell(cells[0])
		return uint64(size)
	}
	held := bitsets.Get().(*[]uint64)
	defer bitsets.Put(held)
	if words := int(s.top>>6) + 1; len(*held) < words {
		*held = make([]uint64, words)
	}
	seen := (*held)[:s.top>>6+1]
	for _, name := range cells {
		gaps, _ := s.cell(name)
		count += mark(seen, gaps)
	}
	// Clearing a word costs about a sixteenth of finding one.
	if count*16 > uint64(len(seen)) {
		clear(seen)
		return count
	}
	for _, name := range cells {
		gaps, _ := s.cell(name)
		for i, number := 0, uint32(0); i < len(gaps); {
			i, number = step(gaps, i, number)
			seen[number>>6] = 0
		}
	}
	return count
}

// mark sets the bits of some numbers, and returns how many were not set.
func mark(seen []uint64, gaps []uint16) (added uint64) {
	for i, number := 0, uint32(0); i < len(gaps); {
		i, number = step(gaps, i, number)
		word := seen[number>>6]
		added += ^word >> (number & 63) & 1
		seen[number>>6] = word | 1<<(number&63)
	}
	return added
}

func step(gaps []uint16, i int, last uint32) (next int, number uint32) {
	if gap := gaps[i]; gap != 0 {
		return i + 1, last + uint32(gap)
	}
	return i + 3, uint32(gaps[i+1])<<16 | uint32(gaps[i+2])
}
