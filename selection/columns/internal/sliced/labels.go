package sliced

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

// mostCodes is how many different codes are worth labelling. The table that
// turns labels back into codes then takes no more than a few planes.
func mostCodes(rows int) int { return max(rows/24, 256) }

// PeakBytes bounds what New allocates, its result included.
func PeakBytes(rows int, greatest uint64) int64 {
	const perCode = 160 // in a growing map, the lists of codes and weights, and the table
	codes := int64(min(uint64(min(rows, mostCodes(rows))), greatest) + 1)
	peak := int64(bits.Len64(greatest)+1)*bitset.Bytes(rows) + perCode*codes
	return peak + 4*int64(min(greatest, uint64(rows))+1)
}

// relabel replaces codes by labels in which common codes differ from all the
// others within the first few bits, so that tests of them read few planes. It
// returns no table if it left the codes as they are.
func relabel[T Code](codes []T) (table []uint64, planes int) {
	greatest := uint64(slices.Max(codes))
	var seen tally
	if greatest <= uint64(len(codes)) {
		seen.small = make([]uint32, greatest+1)
	} else {
		seen.large = map[uint64]uint32{}
	}
	distinct := 0
	for _, code := range codes {
		count := seen.get(uint64(code))
		if count == 0 {
			if distinct++; distinct > mostCodes(len(codes)) {
				return nil, bits.Len64(greatest)
			}
		}
		seen.set(uint64(code), count+1)
	}
	sorted := seen.codes()
	before := make([]int, distinct+1) // how many rows have a lesser code
	for i, code := range sorted {
		before[i+1] = before[i] + int(seen.get(code))
	}
	// Spare labels are what lets a common code have a short prefix to itself.
	planes = min(bits.Len(uint(distinct+distinct/3-1)), bits.Len64(uint64(^T(0))))
	table = make([]uint64, 1<<planes)
	spread(table, sorted, before)
	for label, code := range slices.Backward(table) {
		seen.set(code, uint32(label))
	}
	for row, code := range codes {
		codes[row] = T(seen.get(uint64(code)))
	}
	return table, planes
}

// spread fills a table with codes so that each half has about half of the rows.
func spread(table, codes []uint64, before []int) {
	if len(codes) == 1 {
		for label := range table {
			table[label] = codes[0]
		}
		return
	}
	half, middle := len(table)/2, (before[0]+before[len(codes)])/2
	cut, _ := slices.BinarySearch(before, middle)
	if cut > 0 && middle-before[cut-1] < before[cut]-middle {
		cut--
	}
	cut = min(max(cut, 1, len(codes)-half), len(codes)-1, half)
	spread(table[:half], codes[:cut], before[:cut+1])
	spread(table[half:], codes[cut:], before[cut:])
}

// tally keeps a number for each code, in an array if the codes are small enough.
type tally struct {
	small []uint32
	large map[uint64]uint32
}

func (t *tally) get(code uint64) uint32 {
	if t.small != nil {
		return t.small[code]
	}
	return t.large[code]
}

func (t *tally) set(code uint64, number uint32) {
	if t.small != nil {
		t.small[code] = number
	} else {
		t.large[code] = number
	}
}

// codes returns, in order, those whose number is not 0.
func (t *tally) codes() []uint64 {
	codes := slices.Sorted(maps.Keys(t.large))
	for code, number := range t.small {
		if number > 0 {
			codes = append(codes, uint64(code))
		}
	}
	return codes
}
