package nightly

import (
	"testing"
	"time"
)

func TestScheduleFollowsTheWallClock(t *testing.T) {
	for name, c := range map[string]struct {
		spec, zone, from string
		want             []string
	}{
		"time is read in the zone": {"0 2 * * *", "Asia/Shanghai", "2026-06-01T17:00:00Z", []string{"2026-06-02T02:00:00+08:00", "2026-06-03T02:00:00+08:00"}},
		"skipped hour still builds": {
			"0 2 * * *", "America/New_York", "2026-03-07T12:00:00Z", []string{"2026-03-08T03:00:00-04:00", "2026-03-09T02:00:00-04:00"},
		},
		"skipped hour still builds east of Greenwich": {
			"30 2 * * *", "Europe/Berlin", "2026-03-28T12:00:00Z", []string{"2026-03-29T03:30:00+02:00", "2026-03-30T02:30:00+02:00"},
		},
		"skipped midnight builds on its own day": {
			"@daily", "America/Santiago", "2026-09-05T12:00:00Z", []string{"2026-09-06T01:00:00-03:00", "2026-09-07T00:00:00-03:00"},
		},
		"repeated hour builds once": {
			"30 1 * * *", "America/New_York", "2026-10-31T12:00:00Z", []string{"2026-11-01T01:30:00-04:00", "2026-11-02T01:30:00-05:00"},
		},
		"interval ignores the clocks": {"@every 1h", "America/New_York", "2026-11-01T05:00:00Z", []string{"2026-11-01T01:00:00-05:00"}},
	} {
		t.Run(name, func(t *testing.T) {
			zone := must(time.LoadLocation(c.zone))
			schedule, at := must(parseSchedule(c.spec, zone)), must(time.Parse(time.RFC3339, c.from))
			for _, want := range c.want {
				at = schedule.next(at)
				same(t, "run", at.In(zone).Format(time.RFC3339), want)
			}
		})
	}
}
