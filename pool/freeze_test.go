package pool

import (
	"slices"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/snapshot"
)

const shelf = "sku,rank,stock a,1,5 b,2,5 c,3,5 d,4,5"

func (s *shop) cause(key string) snapshot.Cause {
	return must(s.deps.Snapshots.Explain(s.ctx, must(s.Snapshot(s.ctx, "p", "", 0)), key)).Cause
}

func TestAFrozenPoolLosesOnlyThoseThatFailRequire(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(shelf)
	d := Definition{Rule: "rank < 10", Require: "stock > 0", Sort: []string{"rank"}, Limit: new(3)}
	s.put("p", d)
	s.events()
	must(s.SetFrozen(s.ctx, "p", true, FreezeRequest{}))
	same(t, "events", s.events(), []string{"published p", "frozen p"})
	wantFault(t, errOf(s.SetFrozen(s.ctx, "p", true, FreezeRequest{})), fault.ErrConflict, "frozen already")

	s.build("sku,rank,stock a,99,5 b,2,0 c,3,5 d,1,5")
	s.holds("p", "a c")
	same(t, "causes", []snapshot.Cause{s.cause("a"), s.cause("b"), s.cause("d")}, []snapshot.Cause{snapshot.ByFreeze, snapshot.ByRequire, snapshot.ByFreeze})

	// The tag of its rule and order is gone, and b is back in stock.
	s.restart()
	s.build("sku,stock a,5 b,5 c,5 d,5")
	s.holds("p", "a b c")
	s.flagged("p", "", "")
	same(t, "the cause", s.cause("b"), snapshot.ByFreeze)

	s.build("sku,rank,stock a,4,5 b,3,5 c,2,5 d,1,5")
	d.Frozen, d.Exclude, d.Ends = true, []string{"b"}, hours(5)
	s.put("p", d)
	s.holds("p", "a c")
	d.Limit = new(2)
	s.draft("p", d)
	wantFault(t, errOf(s.Publish(s.ctx, "p", PublishRequest{})), fault.ErrConflict, "is frozen, and version 4 changes limit")
	wantFault(t, errOf(s.SetFrozen(s.ctx, "p", false, FreezeRequest{})), fault.ErrConflict, "changes limit, and is not published")
	must(s.Restore(s.ctx, "p", RestoreRequest{Version: 3}))
	must(s.SetFrozen(s.ctx, "p", false, FreezeRequest{}))
	s.holds("p", "d c a")
}

func TestAPoolFrozenBeforeItsStartOpensWithThatListAfterARestart(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(shelf)
	s.put("p", Definition{Require: "stock > 0", Sort: []string{"rank"}, Limit: new(2), Starts: hours(1), Ends: hours(3)})
	s.put("empty", Definition{Rule: "rank > 100", Starts: hours(1)})
	s.put("missed", Definition{Starts: hours(4), Ends: hours(5)})
	must(s.SetFrozen(s.ctx, "p", true, FreezeRequest{}))
	s.build("sku,rank,stock a,4,0 b,3,5 c,2,5 d,1,5")
	s.build("sku,rank,stock a,4,5 b,3,5 c,2,5 d,1,5")
	s.holds("p", "")
	s.events()
	for _, step := range []struct {
		hours   int64
		members string
		events  []string
	}{
		{2, "a b", []string{"members_changed p", "started empty", "started p"}},
		{6, "", []string{"ended missed", "ended p", "members_changed p"}},
		{7, "", nil},
	} {
		s.ahead.Store(step.hours * int64(time.Hour))
		s.restart()
		s.holds("p", step.members)
		same(t, "events", slices.Sorted(slices.Values(s.events())), step.events)
	}
}
