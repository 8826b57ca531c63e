package pool

import (
	"fmt"
	"sync"
	"testing"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func TestAFollowerHasTheLeadersMembersHoweverFarBehindItWas(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, 20)
	follower, keys := must(New(s.config, s.deps)), []string{}
	for i := range 20 {
		keys = append(keys, fmt.Sprintf("p%02d", i))
	}
	agree := func(after string) {
		t.Helper()
		want := must(s.AppendMembership(s.ctx, nil, MembershipRequest{Keys: keys}))
		check(t, follower.Copy(s.ctx))
		// The store takes both for the leader, so the follower's state is lent to one that will not replace it.
		st := follower.state.Load()
		lent, borrower := st.movedOn(st.gen, st.entries), must(New(s.config, s.deps))
		lent.watched = nil
		lent.index.Store(st.indexed())
		borrower.swap(lent)
		same(t, "membership after "+after, string(must(borrower.AppendMembership(s.ctx, nil, MembershipRequest{Keys: keys}))), string(want))
		for name, e := range s.state.Load().entries {
			same(t, name+" after "+after, st.entries[name].served().Set().Hash(), e.served().Set().Hash())
		}
	}
	agree("a build")
	s.put("top", Definition{Rule: "stock > 0", Sort: []string{"-stock"}, Limit: new(3)})
	s.put("rest", Definition{Rule: "not in pool 'top'"})
	agree("two publishes")

	// The last lag is long enough for the transitions that it needs to have been merged.
	stock := int64(100)
	for _, lag := range []int{1, 2, 330} {
		for range lag {
			stock++
			s.setStock(keys[stock*7%20], stock)
			check(t, s.Settle(s.ctx))
		}
		agree(fmt.Sprint(lag, " live rounds"))
	}
	next := must(s.Members(s.ctx, MembersRequest{Pool: "top", Limit: new(1)})).Next
	same(t, "a list of a live pool needs the leader", follower.NeedsLeader("top", "") && follower.NeedsLeader("top", next), true)
	same(t, "its feed does", follower.NeedsLeader("top", s.page("top").ChangesAfter), false)
	wantFault(t, errOf(follower.resume(s.ctx, follower.state.Load(), "top", must(parseCursor(next, membersCursor)))), fault.ErrUnavailable, "ask again")

	check(t, s.Delete(s.ctx, "rest", 0))
	s.put("rest", Definition{Rule: "sku = 'p05'"})
	agree("a pool was deleted and made again")
	s.build(stocked(19, 19))
	agree("another build")
}

func TestAFollowerNeverHasThePoolsOfOneBuildWithTheProductsOfAnother(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(2, 2))
	s.put("all", Definition{Rule: "stock > 0"})
	deps := s.deps
	deps.Store = must(meta.Open(s.ctx, metatest.Location(t, s.dir)))
	defer deps.Store.Close()

	// The leader publishes when the follower has listed the pools, and is about to read one.
	publish := sync.OnceFunc(func() { s.build(stocked(3, 3)) })
	check(t, deps.Store.DB(s.ctx).Callback().Query().Before("gorm:query").Register("publish", func(tx *gorm.DB) {
		if tx.Statement.Table == "pools" {
			publish()
		}
	}))
	follower := must(New(s.config, deps))
	for _, want := range [][]int64{{1, 1, 2}, {2, 2, 3}} {
		check(t, follower.Copy(s.ctx))
		st := follower.state.Load()
		e := st.entries["all"]
		same(t, "the served build, and the pool's build and size", []int64{buildOf(st.gen), e.record.Build, int64(e.served().Len())}, want)
	}
}
