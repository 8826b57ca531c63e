package distinct_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/olap/internal/distinct"
)

func TestGroupsAndTheirTotalCountEachNumberOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top := rapid.SampledFrom([]uint32{0, 63, 64, 500, 100_000}).Draw(t, "top")
		set := rapid.Map(rapid.SliceOfDistinct(rapid.Uint32Range(0, top), rapid.ID), func(numbers []uint32) distinct.Set { return slices.Sorted(slices.Values(numbers)) })
		counter, all := distinct.New(top), map[uint32]bool{}
		for _, sets := range rapid.SliceOf(rapid.SliceOf(set)).Draw(t, "groups") {
			seen := map[uint32]bool{}
			for _, number := range slices.Concat(sets...) {
				seen[number] = true
			}
			if got := counter.Group(sets); got != uint64(len(seen)) {
				t.Fatalf("%v has %d numbers, not %d", sets, len(seen), got)
			}
			maps.Copy(all, seen)
		}
		if got := counter.Total(); got != uint64(len(all)) {
			t.Fatalf("the total is %d, not %d", len(all), got)
		}
	})
}
