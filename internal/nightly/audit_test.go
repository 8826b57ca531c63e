package nightly

import (
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/meta"
)

func TestWhatIsDoneToBuildsIsAudited(t *testing.T) {
	s := newShop(t)
	await, resume := s.pauseBuilds()
	s.open()
	ann, day := auth.With(t.Context(), auth.Actor{Name: "ann"}), on("2026-03-02")

	must(s.Start(ann, Request{Day: day.Day, Force: true}))
	await()
	must(s.Cancel(ann, 1))
	close(resume)
	s.ended(must(s.start(t.Context(), day, meta.Report{Scheduled: true})), meta.Published)
	s.ended(must(s.Start(ann, on("2026-03-01"))), meta.Held)
	must(s.Release(ann, 3, false))
	must(s.Rollback(ann))
	must(s.Cancel(ann, 3)) // it has ended, so nothing changes

	var got []string
	for _, e := range must(audit.List(s.deps.Store.DB(ann), audit.Filter{})).Entries {
		got = append(got, strings.Join([]string{e.Actor, e.Action, e.Subject, e.Detail}, "|"))
	}
	same(t, "the log", got, []string{
		"ann|build.rollback|3|back to build 2",
		"ann|build.release|3|day 2026-03-01; in place of build 2",
		"ann|build.start|3|day 2026-03-01",
		"system:assort|build.start|2|day 2026-03-02; scheduled",
		"ann|build.cancel|1|",
		"ann|build.start|1|day 2026-03-02; forced",
	})
}
