// Package ordered puts rows in the order of a selection, and sorts no further
// than its caller reads. Where the rows come from is the engines' business.
package ordered

import (
	"bytes"
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/assort-dev/assort/internal/vector"
)

// Level is one level of an order. Missing values come last in both directions.
type Level struct {
	Values     *vector.Vector // codes or texts, by row
	Descending bool
}

// weight returns a number that sorts as a row's code should.
func (l Level) weight(row uint32) uint64 {
	code := l.Values.Uint(int(row))
	if l.Descending {
		return ^code
	}
	return code - 1 // 0 wraps round to the top
}

func (l Level) coded() bool { return l.Values.TextEnds == nil }

func (l Level) compare(a, b uint32) int {
	if l.coded() {
		return cmp.Compare(l.weight(a), l.weight(b))
	}
	x, y := l.Values.Text(int(a)), l.Values.Text(int(b))
	if l.Descending || len(x) == 0 || len(y) == 0 {
		x, y = y, x
	}
	return bytes.Compare(x, y)
}

// item carries what settles most comparisons.
type item struct {
	weight    uint64 // of the first level, if that is coded
	rank, row uint32
}

// Rows yields each row in the order of levels. Ties break by ranks, which are distinct.
func Rows(ranks []uint32, levels []Level) iter.Seq[int] {
	return func(yield func(int) bool) {
		items, rest := make([]item, len(ranks)), levels
		for row, rank := range ranks {
			items[row] = item{rank: rank, row: uint32(row)}
		}
		if len(rest) > 0 && rest[0].coded() {
			for row := range items {
				items[row].weight = rest[0].weight(uint32(row))
			}
			rest = rest[1:]
		}
		visit(items, yield, func(a, b item) int {
			if a.weight != b.weight {
				return cmp.Compare(a.weight, b.weight)
			}
			for _, level := range rest {
				if result := level.compare(a.row, b.row); result != 0 {
					return result
				}
			}
			return cmp.Compare(a.rank, b.rank)
		})
	}
}

// visit is a quicksort that yields the left part before it sorts the right.
func visit(items []item, yield func(int) bool, compare func(a, b item) int) bool {
	const short = 1024
	for len(items) > short {
		var sample [9]item
		for i := range sample {
			sample[i] = items[rand.IntN(len(items))]
		}
		slices.SortFunc(sample[:], compare)
		pivot, left := sample[len(sample)/2], 0
		for i, it := range items {
			if compare(it, pivot) < 0 {
				items[i], items[left] = items[left], it
				left++
			}
		}
		if !visit(items[:left], yield, compare) {
			return false
		}
		items = items[left:]
	}
	slices.SortFunc(items, compare)
	for _, it := range items {
		if !yield(int(it.row)) {
			return false
		}
	}
	return true
}
