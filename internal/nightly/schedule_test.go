package nightly

import (
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

func (s *shop) builds() []*meta.Build { return must(s.deps.Store.Builds(s.t.Context(), 100)) }

func TestScheduledBuildWaitsForItsMarkerWithoutTheLease(t *testing.T) {
	s := newShop(t)
	s.config.Schedule, s.deps.Sources.Sources[0].Ready = "@every 1s", "_SUCCESS"
	go s.open().RunSchedule(t.Context())
	eventually(t, "the build waits", func() bool { return s.logged("waits for ready markers") })

	if manual := s.build(Request{}, meta.Held); manual.ID != 1 || manual.Scheduled {
		t.Errorf("got %+v", manual)
	}
	s.write("stock/_SUCCESS", "")
	eventually(t, "the build starts", func() bool { return len(s.builds()) > 1 })
	same(t, "scheduled", s.ended(2, meta.Published).Scheduled, true)
}

func TestScheduledBuildIsHeldAsLateAtItsDeadline(t *testing.T) {
	s := newShop(t)
	s.config.Builds.ReadyWait, s.deps.Sources.Sources[0].Ready = new(widetable.Span(200*time.Millisecond)), "_SUCCESS"
	due := time.Now()
	check(t, s.open().runScheduled(t.Context(), due))
	same(t, "checks", checks(s.ended(1, meta.Held).Holds), []string{"late"})
	same(t, "day", s.builds()[0].Day, tags.DateOf(due.UTC()))
}

func TestScheduledRunThatMeetsAManualBuild(t *testing.T) {
	for name, c := range map[string]struct {
		due    time.Duration // from the start of the manual build
		builds int
	}{
		"follows one that began before it was due":      {time.Millisecond, 2},
		"is skipped for one that began once it was due": {0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			await, resume := s.pauseBuilds()
			must(s.open().Start(t.Context(), Request{}))
			await()
			done := make(chan error)
			go func() { done <- s.runScheduled(t.Context(), s.builds()[0].Started.Add(c.due)) }()
			eventually(t, "the run waits", func() bool { return s.logged("waits for another") })
			close(resume)
			check(t, <-done)
			s.wantServing(int64(c.builds), 20)
		})
	}
}

func TestRunsMissedWhileDownAreMadeUpForOnce(t *testing.T) {
	s := newShop(t)
	s.config.Schedule = "@every 1s"
	if due := s.open().firstDue(t.Context()); due.Before(time.Now().Truncate(time.Second)) {
		t.Errorf("a new data folder is due at %v", due)
	}
	started := s.build(Request{}, meta.Published).Started
	time.Sleep(time.Until(started.Add(3 * time.Second)))
	now := time.Now()
	first := s.firstDue(t.Context())
	if latest := s.latestDue(first); !first.Before(now) || latest.Before(now.Add(-time.Second)) || latest.After(time.Now()) {
		t.Errorf("at %v the first run due is %v, and the one made is %v", now, first, latest)
	}
}
