package pool

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
)

func TestReorderedMeansThatThoseWhoStayedChangedPlaces(t *testing.T) {
	lists := rapid.SliceOfDistinct(rapid.Uint32Range(1, 8), rapid.ID)
	among := func(list, other []uint32) []uint32 {
		return slices.DeleteFunc(slices.Clone(list), func(n uint32) bool { return !slices.Contains(other, n) })
	}
	rapid.Check(t, func(t *rapid.T) {
		before, after := lists.Draw(t, "before"), lists.Draw(t, "after")
		m := between(members.NewList(before), members.NewList(after))
		same(t, "reordered", m.reordered, !slices.Equal(among(before, after), among(after, before)))
		same(t, "still", m.still(), slices.Equal(before, after))
	})
}

func TestTheFeedReplaysToTheMembers(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(9, 9))
	s.put("p", Definition{Rule: "rank < 5", Sort: []string{"-rank"}})
	first := must(s.Changes(s.ctx, ChangesRequest{Pool: "p", Limit: new(2)}))
	same(t, "the first page", first.Changes, []Change{{"p04", true}, {"p03", true}})

	s.put("p", Definition{Rule: "rank >= 3", Sort: []string{"-rank"}})
	s.build(stocked(7, 7)) // two members leave the catalogue
	s.restart()
	var after string
	for limit := 1; limit < 14; limit++ {
		copied, reordered := replica{"p04": true, "p03": true}, false
		after, reordered = copied.follow(s, "p", first.Next, limit)
		same(t, "the replica", copied.keys(), []string{"p03", "p04", "p05", "p06"})
		same(t, "reordered", reordered, false)
	}
	same(t, "changes_after", s.page("p").ChangesAfter, after)
	same(t, "the feed at its end", must(s.Changes(s.ctx, ChangesRequest{Pool: "p", After: after})), &Changes{Next: after})

	s.put("p", Definition{Rule: "rank >= 3"})
	page := must(s.Changes(s.ctx, ChangesRequest{Pool: "p", After: after}))
	same(t, "a change of order alone", page, &Changes{Next: s.page("p").ChangesAfter, Reordered: true})

	check(t, s.Unpublish(s.ctx, "p", 0))
	same(t, "leavers of an unpublished pool", len(must(s.Changes(s.ctx, ChangesRequest{Pool: "p", After: page.Next})).Changes), 4)
	s.restart()
	s.put("p", Definition{Rule: "rank = 0"})
	copied := replica{"p03": true, "p04": true, "p05": true, "p06": true}
	copied.follow(s, "p", page.Next, 3)
	same(t, "the replica once published again", copied.keys(), []string{"p00"})
}

func TestAFeedCursorThatCannotGoOnIsGone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	changes := func(after string) error { return errOf(s.Changes(s.ctx, ChangesRequest{Pool: "p", After: after})) }
	s.put("p", Definition{})
	behind := s.page("p").ChangesAfter
	s.put("p", Definition{Limit: new(2)})
	level := s.page("p").ChangesAfter
	s.ahead.Store(int64(31 * 24 * time.Hour))
	s.build(brands)
	wantFault(t, changes(behind), fault.ErrGone, "no longer kept")
	check(t, changes(level))
	s.holds("p", "a b")
	for _, mangled := range []string{"0", level[1:], level + "A", must(s.Members(s.ctx, MembersRequest{Pool: "p", Limit: new(1)})).Next} {
		wantFault(t, changes(mangled), fault.ErrInvalid, "no cursor")
	}
	check(t, s.Delete(s.ctx, "p", 0))
	wantFault(t, changes(level), fault.ErrGone, "deleted")
	s.put("p", Definition{})
	wantFault(t, changes(behind), fault.ErrGone, "deleted")
}
