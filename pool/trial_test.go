package pool

import (
	"testing"

	"github.com/assort-dev/assort/internal/fault"
)

func TestATrialShowsADraftAndSavesNothing(t *testing.T) {
	s := newShop(t)
	s.build(stocked(6, 6))
	s.put("shelf", Definition{Rule: "rank < 3"})
	draft := Draft{Definition: Definition{Rule: "rank > 0", Sort: []string{"-rank"}, Limit: new(4), Include: []string{"p01"}}}

	trial := must(s.Try(s.ctx, "shelf", draft, 3))
	same(t, "the first members", trial.First, []string{"p01", "p05", "p04"})
	same(t, "before, count, join and leave", []int{trial.Before, trial.Count, trial.Join, trial.Leave}, []int{3, 4, 3, 2})
	same(t, "the latest version", must(s.Get(s.ctx, "shelf")).Version.Version, 1)
	same(t, "the members", s.page("shelf").Keys, []string{"p00", "p01", "p02"})

	draft.Starts = hours(1)
	trial = must(s.Try(s.ctx, "unsaved", draft, 1))
	same(t, "the first member of a pool that has yet to start", trial.First, []string{"p01"})
	wantFault(t, errOf(s.Get(s.ctx, "unsaved")), fault.ErrNotFound, "no pool")
	wantFault(t, errOf(s.Try(s.ctx, "shelf", Draft{Definition: Definition{Rule: "rnak > 0"}}, 1)), fault.ErrInvalid, "rnak")
}

func TestAnOverviewHasTheLatestAuthorAndEachDaysLastSize(t *testing.T) {
	s := newShop(t)
	s.build(stocked(6, 6))
	s.put("shelf", Definition{Rule: "rank < 3"})
	s.put("shelf", Definition{Rule: "stock > 0"})
	s.build(stocked(6, 5))
	must(s.Save(s.as(bob), "shelf", Draft{}))

	shelf := must(s.List(s.ctx, ListRequest{Overview: true}))[0]
	same(t, "the author", shelf.Author, "bob")
	same(t, "the trend", shelf.Trend, []int{6, 5})
}
