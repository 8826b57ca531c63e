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
	year, month, day := d.utc().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	// Where clocks change at midnight, midnight may not exist, or come twice.
	changed, changes := start.ZoneBounds()
	if DateOf(start) < d {
		return changes
	}
	if before := changed.Add(-time.Second); !changed.IsZero() && DateOf(before) == d {
		_, offset := before.Zone()
		return d.utc().Add(-time.Duration(offset) * time.Second).In(zone)
	}
	return start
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
