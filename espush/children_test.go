package espush

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/internal/generation"
)

func TestChildrenThatAreWrittenInStepsAreCompleteOnlyWhenRight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			all  generation.Changes
			at   progress
			held = map[uint32]uint64{}                 // the position of each child
			want = map[uint64]map[uint32]uint64{0: {}} // the same, as it should be at each version
		)
		step := func() {
			var due []child
			due, at = at.next(nil, nil, all, rapid.IntRange(1, 3).Draw(t, "most"))
			for _, c := range due {
				held[c.number()] = c.changes.Positions[c.at]
			}
			for number, position := range want[at.complete] {
				if held[number] < position {
					t.Fatalf("version %d counts as complete, but product %d is at %d and not %d", at.complete, number, held[number], position)
				}
			}
		}
		for position := uint64(1); position <= 12; position++ {
			want[position] = maps.Clone(want[position-1])
			for _, number := range rapid.SliceOfN(rapid.Uint32Range(1, 9), 1, 5).Draw(t, "batch") {
				all.Positions, all.Numbers, want[position][number] = append(all.Positions, position), append(all.Numbers, number), position
			}
			if rapid.Bool().Draw(t, "step") {
				step()
			}
		}
		for range 12 {
			step()
		}
		if at.complete != all.Version() {
			t.Fatalf("the children stop at version %d of %d", at.complete, all.Version())
		}
	})
}
