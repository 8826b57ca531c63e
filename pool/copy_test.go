package pool

import (
	"fmt"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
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
