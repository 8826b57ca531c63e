package sliced_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
)

func TestAnEditedColumnReadsAndFiltersAsItsCodesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SampledFrom([]uint64{1, 1 << 31, 1 << 63, math.MaxUint64 - 1<<42}).Draw(t, "base")
		step := rapid.SampledFrom([]uint64{1, 10_000, 1 << 20}).Draw(t, "step")
		reach := rapid.SampledFrom([]uint64{0, 3, 1000, 1 << 20}).Draw(t, "reach")
		near := rapid.Map(rapid.Uint64Range(0, reach), func(steps uint64) uint64 { return base + steps*step })
		usual := rapid.OneOf(near, near, near, rapid.Just(uint64(0)))
		anywhere := rapid.OneOf(usual, rapid.Uint64(), rapid.Map(near, func(code uint64) uint64 { return code + 1 }))
		size := rapid.SampledFrom([]int{1, 70, 900}).Draw(t, "rows")
		codes := rapid.SliceOfN(usual, size, size).Draw(t, "codes")
		column := sliced.NewEditable(slices.Clone(codes))
		for range 4 {
			rows := rapid.SliceOfN(rapid.Uint32Range(0, uint32(size-1)), 0, 5).Draw(t, "edited")
			values := rapid.SliceOfN(rapid.SampledFrom([]*rapid.Generator[uint64]{usual, anywhere}).Draw(t, "kind"), len(rows), len(rows)).Draw(t, "values")
			before, old := column, slices.Clone(codes)
			column = column.With(size, rows, values)
			for i, row := range rows {
				codes[row] = values[i]
			}
			a, b, negate := max(1, anywhere.Draw(t, "from")), max(1, anywhere.Draw(t, "to")), rapid.Bool().Draw(t, "negate")
			spans, set := []rule.Span{{First: min(a, b), Last: max(a, b)}}, bitset.New(size)
			set.Fill(size)
			column.Filter(spans, negate).Keep(set)
			for row, code := range codes {
				if column.At(row) != code || before.At(row) != old[row] || set.Has(row) != (rule.InSpans(spans, code) != negate) {
					t.Fatalf("row %d reads %d for %d, read %d for %d before, and passes %v: %t", row, column.At(row), code, before.At(row), old[row], spans, set.Has(row))
				}
			}
		}
	})
}

func TestAnEditableColumnIsAsNarrowAsItsValuesAreClose(t *testing.T) {
	prices := make([]uint64, 1000)
	for row := range prices {
		prices[row] = 1<<63 + 10_000*uint64(row+500)
	}
	if planes := sliced.NewEditable(prices).Planes(); planes != 10 {
		t.Errorf("a thousand prices a cent apart take %d planes; want 10", planes)
	}
}
