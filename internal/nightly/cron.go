package nightly

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// schedule is a cron spec read on the wall clock of a zone.
type schedule struct {
	spec cron.Schedule
	zone *time.Location
}

func parseSchedule(text string, zone *time.Location) (*schedule, error) {
	if strings.Contains(text, "TZ=") {
		return nil, errors.New("takes its time zone from the timezone setting; leave out TZ=")
	}
	spec, err := cron.ParseStandard(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf(`%q is not a cron schedule (%w); write minute, hour, day, month and weekday, as in "0 2 * * *"`, text, err)
	}
	if spec.Next(time.Now().UTC()).IsZero() {
		return nil, fmt.Errorf("%q names a day that never comes", text)
	}
	return &schedule{spec: spec, zone: zone}, nil
}

// next returns the first run after t. Left to itself, cron would skip a 02:00
// build on the night that clocks go forward, and run a 01:30 one twice when they
// go back. So it is given a clock that never changes, and its answer is put in
// the zone afterwards.
func (s *schedule) next(t time.Time) time.Time {
	if _, interval := s.spec.(cron.ConstantDelaySchedule); interval {
		return s.spec.Next(t)
	}
	for wall := sameClock(t.In(s.zone), time.UTC); ; {
		if wall = s.spec.Next(wall); wall.IsZero() {
			return t.AddDate(5, 0, 0) // as far as cron looks
		}
		due := sameClock(wall, s.zone)
		// A time that the clocks skip may come out before the gap; it runs after it.
		due = due.Add(max(0, wall.Sub(sameClock(due, time.UTC))))
		if due.After(t) {
			return due
		}
	}
}

// sameClock returns when zone's clocks show what t's do.
func sameClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
