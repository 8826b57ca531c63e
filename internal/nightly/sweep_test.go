package nightly

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/widetable"
)

func withoutRejects(remains []string) []string {
	return slices.DeleteFunc(remains, func(what string) bool { return strings.HasSuffix(what, " rejects") })
}

func TestSweepKeepsTheServedThePreviousAndTheHeld(t *testing.T) {
	s := newShop(t).withSearch()
	s.config.Builds = Builds{CursorLifetime: new(widetable.Span(time.Millisecond)), KeepHeld: new(1), KeepRejects: new(2)}
	s.open()
	for range 3 {
		s.build(Request{}, meta.Published)
	}
	s.write("products.csv", products(5))
	s.build(Request{}, meta.Held)
	s.build(Request{}, meta.Held)
	same(t, "remains", s.remains(), []string{
		"2 day", "2 index", "2 rejects", "3 day", "3 index", "3 rejects", "4 rejects", "5 day", "5 index", "5 rejects",
	})
	_, err := s.Release(t.Context(), 4, true)
	wantFault(t, err, fault.ErrGone, "expired")
	wantFault(t, s.Rejects(t.Context(), 1, "", func(widetable.Reject) error { return nil }), fault.ErrGone, "last 2 builds")
	must(s.Rollback(t.Context()))
	s.wantServing(2, 20)
}

func TestServerSweepsWithoutAScheduleAndSparesLiveCursors(t *testing.T) {
	s := newShop(t).open()
	for range 3 {
		s.build(Request{}, meta.Published)
	}
	s.write("products.csv", products(5))
	s.limits.heldLifetime, s.pace.sweep = time.Second, 50*time.Millisecond
	s.build(Request{}, meta.Held)

	go s.RunSchedule(t.Context())
	eventually(t, "the held build is swept", func() bool { return !slices.Contains(s.remains(), "4 day") })
	same(t, "remains", withoutRejects(s.remains()), []string{"1 day", "2 day", "3 day"})
	same(t, "builds", len(must(s.deps.Store.Builds(t.Context(), 10))), 4)
}
