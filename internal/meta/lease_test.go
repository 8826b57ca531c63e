package meta

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
)

const lapsed = -time.Second

func TestOneOfManyRacingBuildsGetsTheLease(t *testing.T) {
	path := newPath(t)
	stores := []*Store{open(t, path), open(t, path), open(t, path)}
	var begun atomic.Int32
	var racers sync.WaitGroup
	for i := range 12 {
		racers.Go(func() {
			_, err := stores[i%len(stores)].Begin(t.Context(), day, Report{}, time.Hour)
			if err == nil {
				begun.Add(1)
			} else if !errors.Is(err, fault.ErrConflict) || !strings.Contains(err.Error(), "build 1 ") {
				t.Errorf("got %v, want a conflict that names build 1", err)
			}
		})
	}
	racers.Wait()
	if builds := must(stores[0].Builds(t.Context(), 20)); begun.Load() != 1 || len(builds) != 1 {
		t.Errorf("%d began and %d were recorded", begun.Load(), len(builds))
	}
}

func TestBuildThatLostItsLeaseRecordsNothing(t *testing.T) {
	path, ctx := newPath(t), t.Context()
	first, second := open(t, path), open(t, path)
	slow := must(first.Begin(ctx, day, Report{}, lapsed))
	next := begin(t, second)
	_, pruned := slow.Prune(ctx, 1, 0)
	for _, err := range []error{
		pruned, slow.Renew(ctx, Report{}), slow.Publish(ctx, outcome(slow), time.Hour),
		slow.Hold(ctx, outcome(slow), time.Hour), slow.Fail(ctx, Report{}),
	} {
		wantFault(t, err, ErrLeaseLost, "")
	}
	if diff := cmp.Diff([]int64{1}, must(second.FailInterrupted(ctx, false))); diff != "" {
		t.Error(diff)
	}
	check(t, next.Publish(ctx, outcome(next), time.Hour))
	if base := begin(t, first).Base; base == nil || base.Names.Build != 2 {
		t.Errorf("the next build begins from %v, want the other process's build", base)
	}
}

func TestOwnerFailsARunningBuildWithoutWaitingForItsLease(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	check(t, begin(t, s).Renew(ctx, Report{Stage: "load clickhouse", Progress: "half"}))
	if ids := must(s.FailInterrupted(ctx, false)); len(ids) != 0 {
		t.Fatalf("failed %v, whose lease is live", ids)
	}
	must(s.FailInterrupted(ctx, true))
	build := must(s.Build(ctx, 1))
	if build.State != Failed || !strings.HasPrefix(build.Error, "interrupted") || build.Stage != "load clickhouse" || build.Progress != "" || build.Finished == nil {
		t.Errorf("got %+v", build)
	}
	begin(t, s)
}

func TestSweepGivesWayToABuildButNotTheReverse(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	sweep := must(s.BeginSweep(ctx, time.Hour))
	kept := must(sweep.Prune(ctx, 1, 0))
	if build := begin(t, s); build.Build <= kept.Newest {
		t.Errorf("the sweep would not spare build %d", build.Build)
	}
	wantFault(t, sweep.EndSweep(ctx), ErrLeaseLost, "")
	_, err := s.BeginSweep(ctx, time.Hour)
	wantFault(t, err, fault.ErrConflict, "build 1")
}
