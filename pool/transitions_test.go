package pool

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOldChangesAreMergedAndEveryCursorStillLeadsToTheMembers(t *testing.T) {
	t.Parallel()
	s, random := stockedShop(t, 8), rand.New(rand.NewPCG(3, 4))
	s.put("p", Definition{Rule: "stock > 0"})
	keys, copied, after := s.page("p").Keys, map[string]bool{}, ""
	read := func(into map[string]bool, after string, limit int) *Changes {
		page := must(s.Changes(s.ctx, ChangesRequest{Pool: "p", After: after, Limit: &limit}))
		for _, change := range page.Changes {
			if into[change.Key] = true; !change.Member {
				delete(into, change.Key)
			}
		}
		return page
	}
	after = read(copied, after, 100).Next
	stragglers := map[string]map[string]bool{}
	const rounds = 400
	for round := range rounds {
		first := random.IntN(len(keys) - 1)
		if member := slices.Contains(s.page("p").Keys, keys[first]); member {
			s.setStock(keys[first]+" "+keys[first+1], 0)
		} else {
			s.setStock(keys[first]+" "+keys[first+1], 1)
		}
		// One change at a time leaves some cursors inside a transition.
		if round < 100 {
			after = read(copied, after, 1).Next
			stragglers[after] = maps.Clone(copied)
		}
	}
	s.restart()
	want := s.page("p").Keys
	var rows int64
	if check(t, s.store.DB(s.ctx).Model(&transitionRow{}).Count(&rows).Error); rows > 256+64+3 {
		t.Fatalf("%d rounds have left %d rows", rounds, rows)
	}
	for after, copied := range stragglers {
		for page := (&Changes{Next: after, More: true}); page.More; {
			page = read(copied, page.Next, MaxPage)
		}
		same(t, "a straggler's members", slices.Sorted(maps.Keys(copied)), want)
	}
}
