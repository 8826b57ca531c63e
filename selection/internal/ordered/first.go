package ordered

import (
	"cmp"
	"slices"
)

// First returns the first rows that Rows would yield, among those that admit
// accepts: all if it is nil. It holds no more than twice the limit, and most
// rows cost it one comparison.
func First(ranks []uint32, levels []Level, limit int, admit func(row int) bool) []int {
	compare := func(a, b int) int {
		for _, level := range levels {
			if result := level.compare(uint32(a), uint32(b)); result != 0 {
				return result
			}
		}
		return cmp.Compare(ranks[a], ranks[b])
	}
	var (
		best  []int
		last  = -1 // the worst row that may still be among the first
		bar   uint64
		coded = len(levels) > 0 && levels[0].coded()
	)
	for row := range ranks {
		if last >= 0 && (coded && levels[0].weight(uint32(row)) > bar || compare(row, last) > 0) || admit != nil && !admit(row) {
			continue
		}
		if best = append(best, row); len(best) == 2*limit {
			slices.SortFunc(best, compare)
			if best, last = best[:limit], best[limit-1]; coded {
				bar = levels[0].weight(uint32(last))
			}
		}
	}
	slices.SortFunc(best, compare)
	return best[:min(limit, len(best))]
}
