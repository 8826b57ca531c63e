package members

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCompareFindsJoinersLeaversAndAChangeOfOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lists := rapid.SliceOfNDistinct(rapid.SampledFrom([]uint32{1, 2, 3, 63, 64, 65, 700}), 0, 6, rapid.ID)
		before, after := lists.Draw(t, "before"), lists.Draw(t, "after")
		having := func(list, other []uint32, wanted bool) []uint32 {
			return slices.DeleteFunc(slices.Clone(list), func(number uint32) bool { return slices.Contains(other, number) != wanted })
		}
		joiners, leavers, reordered := Compare(NewList(before), NewList(after))
		if !slices.Equal(joiners, having(after, before, false)) || !slices.Equal(leavers, having(before, after, false)) ||
			reordered == slices.Equal(having(before, after, true), having(after, before, true)) {
			t.Fatalf("got joiners %v, leavers %v and reordered %t", joiners, leavers, reordered)
		}
	})
}
