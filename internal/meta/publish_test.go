package meta

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
)

func prune(t *testing.T, s *Store, maxHeld int) []int64 {
	t.Helper()
	sweep := must(s.BeginSweep(t.Context(), time.Hour))
	return slices.Sorted(maps.Keys(must(sweep.Prune(t.Context(), maxHeld, 0)).Generations))
}

func TestCursorsReachRetiredGenerationsUntilTheyExpire(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	_, err := s.Current(ctx)
	wantFault(t, err, fault.ErrConflict, "assort build")

	publishNext(t, s, time.Hour)
	first := must(s.Current(ctx))
	publishNext(t, s, time.Hour)
	publishNext(t, s, lapsed)
	holdNext(t, s, time.Hour)
	check(t, s.Close()) // the answers come from memory

	wantServing(t, s, 3)
	if must(s.ByID(ctx, 1)) != first || must(s.ByID(ctx, 3)) != must(s.Current(ctx)) {
		t.Error("a generation was decoded twice")
	}
	for _, id := range []int64{2, 4, 5} {
		_, err := s.ByID(ctx, id)
		wantFault(t, err, fault.ErrGone, "first page")
	}
}

func TestCursorExpiresWithNoChangeToTheStore(t *testing.T) {
	s := open(t, newPath(t))
	publishNext(t, s, time.Hour)
	publishNext(t, s, 50*time.Millisecond)
	time.Sleep(60 * time.Millisecond)
	_, err := s.ByID(t.Context(), 1)
	wantFault(t, err, fault.ErrGone, "build 1")
}

func TestOvertakenBuildCannotPublishButCanBeHeld(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	holdNext(t, s, time.Hour)
	lease := begin(t, s)
	check(t, s.Release(ctx, 1, false, time.Hour))
	wantFault(t, lease.Publish(ctx, outcome(lease), time.Hour), ErrOvertaken, "")
	check(t, lease.Hold(ctx, outcome(lease), time.Hour))
	wantServing(t, s, 1)
}

func TestRelease(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	holdNext(t, s, time.Hour)
	holdNext(t, s, lapsed)
	publishNext(t, s, time.Hour)

	wantFault(t, s.Release(ctx, 9, true, time.Hour), fault.ErrNotFound, "no build 9")
	wantFault(t, s.Release(ctx, 3, true, time.Hour), fault.ErrConflict, "build 3 is published")
	wantFault(t, s.Release(ctx, 2, true, time.Hour), fault.ErrGone, "expired")
	wantFault(t, s.Release(ctx, 1, false, time.Hour), fault.ErrConflict, "build 3 has gone into service")
	if must(s.Build(ctx, 1)).Expired || !must(s.Build(ctx, 2)).Expired {
		t.Error("only build 2 should show as expired")
	}
	wantServing(t, s, 3)

	check(t, s.Release(ctx, 1, true, time.Hour))
	wantServing(t, s, 1)
	build := must(s.Build(ctx, 1))
	if build.State != Published || !build.Serving || build.Error != "" || build.Holds != nil || !slices.Equal(build.Warnings, []string{"too few"}) {
		t.Errorf("got %+v", build)
	}
	if back := must(s.Rollback(ctx, time.Hour)); back != 3 {
		t.Errorf("rolled back to %d, want the build that the release replaced", back)
	}
}

func TestRollbackNeverReturnsToTheBadBuild(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	_, err := s.Rollback(ctx, time.Hour)
	wantFault(t, err, fault.ErrConflict, "no build has been published")
	for range 3 {
		publishNext(t, s, time.Hour)
	}
	must(s.Rollback(ctx, time.Hour))
	publishNext(t, s, time.Hour)
	for _, want := range []int64{2, 1} {
		must(s.Rollback(ctx, time.Hour))
		wantServing(t, s, want)
	}
	_, err = s.Rollback(ctx, time.Hour)
	wantFault(t, err, fault.ErrConflict, "nothing to go back to")
	for _, build := range must(s.Builds(ctx, 10)) {
		if build.RolledBack == (build.ID == 1) || build.Serving != (build.ID == 1) {
			t.Errorf("got %+v", build)
		}
	}
}

func TestPruneKeepsOnlyWhatCanStillBeServed(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	publishNext(t, s, time.Hour) // 1: cursors expired
	publishNext(t, s, lapsed)    // 2: cursors live
	publishNext(t, s, time.Hour) // 3: cursors expired
	publishNext(t, s, lapsed)    // 4: cursors expired, but the previous one
	publishNext(t, s, lapsed)    // 5: served
	for range 3 {
		holdNext(t, s, time.Hour)
	}
	if diff := cmp.Diff([]int64{2, 4, 5, 7, 8}, prune(t, s, 2)); diff != "" {
		t.Error(diff)
	}
	wantFault(t, s.Release(ctx, 6, true, time.Hour), fault.ErrGone, "expired")
	must(s.Rollback(ctx, lapsed))
	_, err := s.Rollback(ctx, lapsed)
	wantFault(t, err, fault.ErrConflict, "build 3, which build 4 replaced, is no longer kept")

	holdNext(t, s, lapsed)
	if diff := cmp.Diff([]int64{2, 4, 7, 8}, prune(t, s, 5)); diff != "" {
		t.Error(diff)
	}
}
