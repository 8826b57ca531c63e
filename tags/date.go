package tags

import (
	"fmt"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// Date is a calendar day, counted from 1970-01-01.
type Date int32

// DateOf returns the calendar day of t, in t's own zone.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// ParseDate reads YYYY-MM-DD.
func ParseDate(s string) (Date, error) {
	t, err := time.Parse(time.DateOnly, s)
	if err != nil {
		return 0, fmt.Errorf("%q is not a date; write it as YYYY-MM-DD", s)
	}
	return DateOf(t), nil
}

// Start returns the day's first instant in zone.
func (d Date) Start(zone *time.Location) time.Time {
	return time.Unix(Instant(int64(d)*secondsPerDay, zone), 0).In(zone)
}

// Instant finds when the zone's clocks showed wall, both in Unix seconds: the
// first time if they did twice, and as if they had not yet changed if they
// skipped it. time.Date promises neither.
func Instant(wall int64, zone *time.Location) int64 {
	offsetAt := func(instant int64) int64 {
		_, offset := time.Unix(instant, 0).In(zone).Zone()
		return int64(offset)
	}
	before := offsetAt(wall - secondsPerDay)
	if after := offsetAt(wall - before); after != before && offsetAt(wall-after) == after {
		return wall - after
	}
	return wall - before
}

func (d Date) utc() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Date) String() string { return d.utc().Format(time.DateOnly) }

// MarshalText writes YYYY-MM-DD.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads YYYY-MM-DD.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}
