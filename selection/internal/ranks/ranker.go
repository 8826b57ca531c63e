package ranks

import (
	"math/bits"
	"slices"
	"sync"
)

const (
	fewEntries   = 12      // which are quickest compared with each other
	cellsAnEntry = 8       // a table of counts with more is slower than dealing
	mostCells    = 1 << 20 // and so is one that leaves the processor's cache
	pileBits     = 10      // dealing into more piles misses that cache too
)

// ranker counts, for each of some products, how many have a lower code. Nothing
// is put in order: codes in a narrow range are counted in a table, and others
// are dealt into piles until each pile's range is narrow.
type ranker struct {
	entries, spare []entry
	counts         []uint32
}

type entry struct {
	code   uint64
	number uint32
}

// Fresh memory costs more than the counting does.
var rankers = sync.Pool{New: func() any { return &ranker{counts: make([]uint32, mostCells)} }}

// tabulate fills a column from one table of counts by group and code, if that is
// small enough. It reads the products in order, and copies none of them.
func (r *ranker) tabulate(codes []uint64, c *Column) bool {
	var top uint64
	for _, code := range codes {
		top = max(top, code)
	}
	if top >= uint64(min(cellsAnEntry*len(codes), mostCells)/len(c.others)) {
		return false
	}
	width := top + 1
	cells := r.counts[:width*uint64(len(c.others))]
	cell := func(number int) *uint32 { return &cells[uint64(c.groups.Of(uint32(number)))*width+codes[number]] }
	clear(cells)
	for number := range codes {
		*cell(number)++
	}
	for group := range c.others {
		counts := cells[uint64(group)*width:][:width]
		counts[0] = 0 // the missing are not ranked
		c.setRanked(group, int(accumulate(counts)))
	}
	for number := range codes {
		c.below[number] = *cell(number)
	}
	return true
}

// rankAll fills below for the products that have a code, and returns how many do.
func (r *ranker) rankAll(codes []uint64, below []uint32) int {
	entries, n := sized(&r.entries, len(codes)), 0
	for number, code := range codes {
		entries[n] = entry{code, uint32(number)}
		n += int(min(code, 1))
	}
	r.rank(entries[:n], sized(&r.spare, n), 0, below)
	return n
}

// rankSome is rankAll among some products.
func (r *ranker) rankSome(codes []uint64, numbers, below []uint32) int {
	entries, n := sized(&r.entries, len(numbers)), 0
	// Reading all the codes first lets the waits for memory overlap.
	for i, number := range numbers {
		entries[i] = entry{codes[number], number}
	}
	for _, e := range entries {
		entries[n] = e
		n += int(min(e.code, 1))
	}
	r.rank(entries[:n], sized(&r.spare, n), 0, below)
	return n
}

func sized(buffer *[]entry, size int) []entry {
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	return *buffer
}

// rank adds to each count the products, ranked apart, that are lower than all these.
func (r *ranker) rank(entries, spare []entry, lower uint32, below []uint32) {
	if len(entries) <= fewEntries {
		for _, e := range entries {
			count := uint64(lower)
			for _, other := range entries {
				_, less := bits.Sub64(other.code, e.code, 0)
				count += less
			}
			below[e.number] = uint32(count)
		}
		return
	}
	least, greatest := entries[0].code, entries[0].code
	for _, e := range entries {
		least, greatest = min(least, e.code), max(greatest, e.code)
	}
	span := greatest - least
	if span < uint64(min(cellsAnEntry*len(entries), mostCells)) {
		starts := startsOf(r.counts[:span+1], entries, least, 0)
		for _, e := range entries {
			below[e.number] = lower + starts[e.code-least]
		}
		return
	}
	var piles [1 << pileBits]uint32
	shift := uint(bits.Len64(span)-min(pileBits, bits.Len(uint(len(entries)))-1)) & 63
	next := startsOf(piles[:span>>shift+1], entries, least, shift)
	for _, e := range entries {
		pile := &next[(e.code-least)>>shift]
		spare[*pile] = e
		*pile++
	}
	var start uint32
	for _, end := range next {
		if end > start {
			r.rank(spare[start:end], entries[start:end], lower+start, below)
		}
		start = end
	}
}

// startsOf fills each cell with the number of entries that fall in earlier ones.
func startsOf(cells []uint32, entries []entry, least uint64, shift uint) []uint32 {
	clear(cells)
	for _, e := range entries {
		cells[(e.code-least)>>(shift&63)]++
	}
	accumulate(cells)
	return cells
}

// accumulate replaces each count by the sum of those before it, and returns the sum of all.
func accumulate(counts []uint32) (sum uint32) {
	for i, count := range counts {
		counts[i], sum = sum, sum+count
	}
	return sum
}
