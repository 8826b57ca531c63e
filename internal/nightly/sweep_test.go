package nightly

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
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

func TestSweepArchivesADayBeforeItsTableGoesAndExpiresItLater(t *testing.T) {
	s := newShop(t)
	s.config.Builds.CursorLifetime = new(widetable.Span(time.Millisecond))
	s.open()
	snapshots := snapshot.New(snapshot.Deps{Meta: s.deps.Store, DB: s.deps.DB, Reader: selection.NewReader(s.deps.DB, nil)})
	s.Builder.deps.Snapshots = snapshots
	var first *snapshot.Record
	for _, day := range []string{"2026-03-01", "2026-03-02", "2026-03-03"} {
		build := s.build(on(day), meta.Published)
		record := &snapshot.Record{Pool: "shelf", Day: build.Day, Build: build.ID, Members: members.NewList([]uint32{1})}
		check(t, s.deps.Store.Write(t.Context(), func(tx *gorm.DB) error { return snapshot.Take(tx, record) }))
		first = cmp.Or(first, record)
	}
	has := func(role string) bool {
		var found uint8
		check(t, s.deps.DB.Row(t.Context(), "EXISTS TABLE "+generation.Names{Instance: s.deps.Store.Instance(), Build: first.Build}.Table(role), &found))
		return found == 1
	}
	eventually(t, "the day table goes", func() bool { s.sweep(); return !has(generation.DayRole) })
	var out strings.Builder
	check(t, snapshots.Export(t.Context(), &out, first, export.CSV, []string{"price"}))
	same(t, "lines exported", strings.Count(out.String(), "\n"), 2)

	archive := generation.Names{Instance: s.deps.Store.Instance(), Build: first.Build}.Table(generation.KeptRole)
	check(t, s.deps.DB.Exec(t.Context(), "ALTER TABLE "+archive+" ADD COLUMN spare UInt8, DROP COLUMN "+generation.LeafColumn))
	where := "table " + archive + " on " + s.deps.DB.Address()
	same(t, "what a build says of an archive that has drifted", s.build(Request{}, meta.Published).Warnings, []string{
		where + " lacks column leaf; undo that change, or use `assort restore`", where + " has a column spare that assort does not use; that was mended",
	})

	s.limits.keepSnapshots = time.Nanosecond
	s.sweep()
	same(t, "the archive is kept", has(generation.KeptRole), false)
}
