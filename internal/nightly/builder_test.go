package nightly

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

func TestBuildPublishesBothEngines(t *testing.T) {
	s := newShop(t).withSearch()
	s.deps.Zone = must(time.LoadLocation("Pacific/Kiritimati"))
	build := s.open().build(Request{}, meta.Published)

	s.wantServing(1, 20)
	same(t, "day", build.Day, tags.DateOf(build.Started.In(s.deps.Zone)))
	same(t, "categories", build.Categories, []meta.Category{
		{Category: "Coffee", Source: 10, ClickHouse: 10, Search: new(uint64(10))},
		{Category: "Tea", Source: 10, ClickHouse: 10, Search: new(uint64(10))},
	})
	same(t, "remains", s.remains(), []string{"1 day", "1 index", "1 rejects"})
	same(t, "published", s.published, []int64{1})
	var stages []string
	for _, stage := range build.Stages {
		stages = append(stages, stage.Name)
	}
	slices.Sort(stages) // the two engines' stages end in either order
	same(t, "stages", stages, []string{"create tables", "load clickhouse", "load search", "read sources", "reconcile clickhouse", "reconcile search"})
	if !build.Serving || build.Products != 20 || len(build.Sources) != 2 || build.Stage != "" || build.Warnings != nil {
		t.Errorf("got %+v", build)
	}
}

func TestDayIsRebuiltAndRolledBack(t *testing.T) {
	s := newShop(t).open()
	s.build(on("2026-03-01"), meta.Published)
	s.write("products.csv", products(22))
	s.build(on("2026-03-01"), meta.Published)
	s.wantServing(2, 22)

	same(t, "rolled back to", must(s.Rollback(t.Context())).ID, 1)
	s.wantServing(1, 20)
	same(t, "published", s.published, []int64{1, 2, 1})
	_, err := s.Rollback(t.Context())
	wantFault(t, err, fault.ErrConflict, "nothing to go back to")
}

func TestPastDayIsHeldAndRewritesNoHistory(t *testing.T) {
	s := newShop(t).open()
	history := []*meta.Build{s.build(on("2026-03-01"), meta.Published), s.build(on("2026-03-02"), meta.Published)}
	s.write("products.csv", products(21))
	held := s.build(on("2026-03-01"), meta.Held)
	same(t, "reason", held.Error, "2026-03-01 is older than 2026-03-02, the day being served")
	s.wantServing(2, 20)

	same(t, "released", must(s.Release(t.Context(), held.ID, false)).State, meta.Published)
	s.wantServing(3, 21)
	same(t, "published", s.published, []int64{1, 2, 3})
	for _, was := range history {
		was.Serving = false
		same(t, "earlier record", must(s.deps.Store.Build(t.Context(), was.ID)), was)
	}
}

func TestFailedBuildLeavesYesterdayServedAndNoDebris(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*shop)
		want  string
	}{
		"file is missing":      {func(s *shop) { check(s.t, os.Remove(filepath.Join(s.deps.Base, "stock/0.csv"))) }, "stock"},
		"no products are left": {func(s *shop) { s.write("products.csv", products(0)) }, "no products"},
		"step panics": {func(s *shop) {
			s.Builder.deps.Search = func(_ context.Context, wait bool) (*search.Client, error) {
				if wait {
					panic("out of range")
				}
				return s.client, nil
			}
		}, "a fault in assort: out of range"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t).withSearch().open()
			s.build(Request{}, meta.Published)
			c.spoil(s)
			if build := s.build(Request{Force: true}, meta.Failed); !strings.Contains(build.Error, c.want) {
				t.Errorf("got %q, want %q", build.Error, c.want)
			}
			s.wantServing(1, 20)
			same(t, "remains", withoutRejects(s.remains()), []string{"1 day", "1 index"})
		})
	}
}

func TestSecondBuildIsRefusedInAnyProcessAndCloseFailsTheFirst(t *testing.T) {
	s := newShop(t)
	await, _ := s.pauseBuilds()
	first := s.open().Builder
	first.pace.leaseTerm = 2 * time.Second
	id := must(first.Start(t.Context(), Request{}))
	await()
	time.Sleep(first.pace.leaseTerm) // only the heartbeat keeps the lease now

	second := s.open().Builder
	for _, b := range []*Builder{first, second} {
		_, err := b.Start(t.Context(), Request{})
		wantFault(t, err, fault.ErrConflict, "build 1 is still running")
	}
	second.sweep()
	if running := must(s.deps.Store.Build(t.Context(), id)); running.Stage == "" || running.Products != 20 || len(withoutRejects(s.remains())) == 0 {
		t.Errorf("running build shows as %+v, with %v", running, s.remains())
	}
	wantFault(t, first.Rejects(t.Context(), id, "", func(widetable.Reject) error { return nil }), fault.ErrConflict, "running")

	first.Close()
	if build := s.ended(id, meta.Failed); !strings.HasPrefix(build.Error, "cancelled") {
		t.Errorf("got %q", build.Error)
	}
	same(t, "remains", s.remains(), []string{"1 rejects"})
	_, err := first.Start(t.Context(), Request{})
	wantFault(t, err, fault.ErrUnavailable, "stopping")
}

func TestBuildThatLosesItsLeasePublishesNothing(t *testing.T) {
	for name, stalled := range map[string]bool{"running build is stopped by its heartbeat": false, "stalled build is stopped at the publish": true} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			await, resume := s.pauseBuilds()
			slow := s.open().Builder
			if stalled {
				slow.pace.leaseTerm, slow.pace.report = 2*time.Second, time.Hour
			}
			id := must(slow.Start(t.Context(), Request{}))
			await()

			s.deps.Search = nil
			s.write("products.csv", products(21))
			if s.open(); stalled {
				s.ended(id, meta.Failed) // once the lease has run out
			} else {
				check(t, s.Recover(t.Context()))
			}
			s.build(Request{}, meta.Published)
			if stalled {
				close(resume)
			}
			if build := must(slow.Wait(t.Context(), id)); build.State != meta.Failed {
				t.Errorf("got %+v", build)
			}
			s.wantServing(2, 21)
			same(t, "published", s.published, []int64{2})
			same(t, "remains", withoutRejects(s.remains()), []string{"2 day"})
		})
	}
}

func TestBuildDoesNotUndoAReleaseMadeWhileItRan(t *testing.T) {
	s := newShop(t)
	await, resume := s.pauseBuilds()
	s.write("products.csv", products(20)+"p0,Tea,1\n")
	first := must(s.open().Start(t.Context(), Request{}))
	await()
	resume <- struct{}{}
	held := s.ended(first, meta.Held)

	id := must(s.Start(t.Context(), Request{Force: true}))
	await()
	must(s.Release(t.Context(), held.ID, false))
	close(resume)
	same(t, "checks", checks(s.ended(id, meta.Held).Holds), []string{"rejects", "overtaken"})
	s.wantServing(1, 20)

	_, err := s.Release(t.Context(), id, false)
	wantFault(t, err, fault.ErrConflict, "build 1 has gone into service")
	must(s.Release(t.Context(), id, true))
	s.wantServing(2, 20)
}

func TestOwnerRecoversFromAKilledBuildAtOnce(t *testing.T) {
	s := newShop(t).open()
	killed := must(s.deps.Store.Begin(t.Context(), 0, meta.Report{}, time.Hour))
	names := generation.Names{Instance: s.deps.Store.Instance(), Build: killed.Build}
	check(t, s.deps.DB.Exec(t.Context(), "CREATE TABLE "+names.Table(generation.DayRole)+" (n UInt8) ENGINE = Memory"))
	s.write("scratch/1/part", "half")

	check(t, s.open().Recover(t.Context()))
	if build := s.ended(1, meta.Failed); !strings.HasPrefix(build.Error, "interrupted") {
		t.Errorf("got %q", build.Error)
	}
	s.build(Request{}, meta.Published)
	same(t, "remains", s.remains(), []string{"2 day", "2 rejects"})
}
