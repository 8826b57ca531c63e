package ordered

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assort-dev/assort/internal/vector"
)

func TestRowsComeInOrderWithTheMissingLastAndStopWhenTold(t *testing.T) {
	const rows = 5000 // enough to be partitioned
	random := rand.New(rand.NewPCG(1, 2))
	var codes, texts vector.Vector
	ranks := make([]uint32, rows)
	for row, rank := range random.Perm(rows) {
		ranks[row], codes.U8 = uint32(rank), append(codes.U8, uint8(random.IntN(4)))
		texts.Bytes = append(texts.Bytes, "aaa"[:random.IntN(4)]...)
		texts.TextEnds = append(texts.TextEnds, len(texts.Bytes))
	}
	// Each value is from 0, for missing, to 3.
	place := func(level Level, row int) int {
		value := int(codes.U8[row])
		if level.Values == &texts {
			value = len(texts.Text(row))
		}
		if level.Descending {
			return -value
		}
		return cmp.Or(value, 4)
	}
	for i, levels := range [][]Level{nil, {{&codes, false}, {&texts, true}}, {{&codes, true}}, {{&texts, false}, {&codes, true}}, {{&texts, true}, {&codes, false}}} {
		want := random.Perm(rows)
		slices.SortFunc(want, func(a, b int) (order int) {
			for _, level := range levels {
				order = cmp.Or(order, place(level, a)-place(level, b))
			}
			return cmp.Or(order, cmp.Compare(ranks[a], ranks[b]))
		})
		if !slices.Equal(slices.Collect(Rows(ranks, levels)), want) {
			t.Errorf("order %d is wrong", i)
		}
		for row := range Rows(ranks, levels) {
			if row != want[0] {
				t.Errorf("order %d starts with row %d, and not %d", i, row, want[0])
			}
			break
		}
	}
}
