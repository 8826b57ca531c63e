package pool

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

func hours(n int) *time.Time { return new(time.Now().Add(time.Duration(n) * time.Hour)) }

func TestAPoolIsEmptyOutsideItsWindow(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	outcome := s.put("sale", Definition{Rule: "price < 3", Starts: hours(1), Ends: hours(3)})
	same(t, "the counts now and at the start", []int{outcome.Count, outcome.AtStart.Count}, []int{0, 2})
	s.put("in", Definition{Rule: "in pool 'sale'"})
	s.holds("sale", "")
	copied := replica{}
	after := s.page("sale").ChangesAfter

	s.build("sku,brand,cost a,Acme,1 b,Borg,2 c,Cora,3")
	s.flagged("sale", Broken, "price")
	s.restart()
	s.ahead.Store(int64(2 * time.Hour))
	after, _ = copied.follow(s, "sale", after, 10)
	same(t, "the feed after the start", copied.keys(), []string{"a", "b"})
	s.holds("in", "a b")

	// It ends while assort is stopped, and the first thing to happen is a build.
	s.ahead.Store(int64(4 * time.Hour))
	s.restart()
	s.build(brands)
	s.holds("sale", "")
	s.holds("in", "")
	s.flagged("in", "", "")
	copied.follow(s, "sale", after, 10)
	same(t, "the feed after the end", copied.keys(), nil)
}

func TestAPoolEndsOnTimeEvenIfItsRoundFails(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	s.put("sale", Definition{Rule: "price = 1", Ends: hours(1)})
	s.put("rest", Definition{Rule: "not in pool 'sale'"})
	s.db.Close()
	s.ahead.Store(int64(2 * time.Hour))
	same(t, "members", s.page("sale").Keys, nil)
	same(t, "membership", s.membership(s.ctx, MembershipRequest{Keys: []string{"a", "b"}}), map[string][]string{"a": {}, "b": {"rest"}})
	wantFault(t, errOf(s.Changes(s.ctx, ChangesRequest{Pool: "sale"})), fault.ErrUnavailable, "try again")
}

func TestAPoolStartsThoughNoOneReadsIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	ctx, stop := context.WithCancel(s.ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	work.Go(func() { s.Run(ctx) })
	s.put("sale", Definition{Starts: new(time.Now().Add(2 * time.Second))})
	// Short of the timer's longest sleep, which would hide a timer that was never set.
	for deadline := time.Now().Add(longestSleep - 10*time.Second); !slices.Contains(s.events(), "members_changed sale"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the pool did not start")
		}
	}
}
