package postings

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

func TestTermKeepsItsRowsWhateverTheGaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SampledFrom([]int{1, 500, 400_000}).Draw(t, "rows")
		gaps := rapid.SliceOf(rapid.SampledFrom([]int{0, 1, 1, 2, 7, skip - 1, skip, skip + 1, skip + 2, 2*skip + 1})).Draw(t, "gaps")
		index, want, row := New(rows, 1), bitset.New(rows), 0
		for _, gap := range gaps {
			if row+gap < rows {
				row += gap
				index.Add(0, row)
				want.Add(row)
			}
		}
		got, spare := bitset.New(rows), bitset.New(rows)
		got.Fill(rows)
		spare.Fill(rows)
		if index.Keep(got, 0, spare); !slices.Equal(got, want) {
			t.Fatalf("kept %v, want %v", slices.Collect(got.Rows()), slices.Collect(want.Rows()))
		}
	})
}
