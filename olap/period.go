package olap

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// grain is the name of a time dimension.
type grain string

const (
	grainPrefix = "time:"

	hourly    grain = "time:hour"
	daily     grain = "time:day"
	weekly    grain = "time:week"
	monthly   grain = "time:month"
	quarterly grain = "time:quarter"
	yearly    grain = "time:year"
)

var grains = []grain{hourly, daily, weekly, monthly, quarterly, yearly}

// daySQL gives the first day of a row's period. ClickHouse's own functions for
// this return a type that starts in 1970.
var daySQL = map[grain]string{
	daily:     "@",
	weekly:    "(@ - positiveModulo(@ + 3, 7))",
	monthly:   "(@ + 1 - toDayOfMonth(toDate32(@)))",
	quarterly: "toInt32(makeDate32(toYear(toDate32(@)), toQuarter(toDate32(@)) * 3 - 2, 1))",
	yearly:    "(@ + 1 - toDayOfYear(toDate32(@)))",
}

// field returns the grain as a column of a source with a time.
func (g grain) field(source *generation.Events, zone *time.Location) (*tags.Tag, error) {
	field := &tags.Tag{Name: string(g), Type: tags.Day, Storage: tags.Storage{Form: tags.Open}}
	if g != hourly {
		field.Storage.Column = strings.ReplaceAll(daySQL[g], "@", generation.DayColumn)
		return field, nil
	}
	dated := source.Columns.Lookup(source.Time)
	if dated.Type != tags.Time {
		return nil, fault.Invalid("%s needs times, and column %s holds only dates; use %s", g, dated.Name, daily)
	}
	micros := "assumeNotNull(" + dated.OpenSQL() + ")"
	field.Type = tags.Time
	field.Storage.Column = fmt.Sprintf("(%s - positiveModulo(%[1]s + toInt64(timezoneOffset(fromUnixTimestamp64Micro(%[1]s, %s))) * 1000000, 3600000000))",
		micros, sqltext.String(zone.String()))
	return field, nil
}

// start returns the first day of the period, a day or longer, that a day is in.
func (g grain) start(day tags.Date) tags.Date {
	at := day.Start(time.UTC)
	switch g {
	case weekly:
		return day - tags.Date(at.Weekday()+6)%7
	case monthly:
		return day + 1 - tags.Date(at.Day())
	case quarterly:
		return addMonths(monthly.start(day), -int(at.Month()-1)%3)
	case yearly:
		return day + 1 - tags.Date(at.YearDay())
	}
	return day
}

// periods lists those that a span of days touches, as the dimension's values.
func (g grain) periods(days span, zone *time.Location) (starts []tags.Value, err error) {
	add := func(start tags.Value) {
		if len(starts) == 0 || tags.Compare(starts[len(starts)-1], start) < 0 {
			starts = append(starts, start)
		}
		if len(starts) > maxGroups {
			err = fault.Invalid("%s to %s has more than %d periods of %s; use fewer days or a longer period", days.first, days.last, maxGroups, g)
		}
	}
	if g != hourly {
		for day := days.first; day <= days.last && err == nil; day++ {
			add(g.start(day))
		}
		return starts, err
	}
	// Some clocks change by half an hour.
	for at, end := days.first.Start(zone), (days.last + 1).Start(zone); at.Before(end) && err == nil; at = at.Add(time.Hour / 2) {
		add(at.Add(-time.Duration(at.Minute())*time.Minute - time.Duration(at.Second())*time.Second).UTC())
	}
	return starts, err
}

// span is a run of days, both ends included.
type span struct{ first, last tags.Date }

var allDays = span{math.MinInt32, math.MaxInt32}

func parseSpan(from, to string) (days span, err error) {
	days = allDays
	if from != "" {
		if days.first, err = tags.ParseDate(from); err != nil {
			return days, fault.Invalid("from: %w", err)
		}
	}
	if to != "" {
		if days.last, err = tags.ParseDate(to); err != nil {
			return days, fault.Invalid("to: %w", err)
		}
	}
	if days.first > days.last {
		return days, fault.Invalid("`from` (%s) is after `to` (%s); swap them", days.first, days.last)
	}
	return days, nil
}

func (s span) holds(day tags.Date) bool { return s.first <= day && day <= s.last }

func (s span) sql() string {
	if s == allDays {
		return "1"
	}
	return fmt.Sprintf("(%s BETWEEN %d AND %d)", generation.DayColumn, s.first, s.last)
}

// earlier returns the span to compare with.
func (s span) earlier(comparison string) (span, error) {
	months := 12
	switch whole := monthly.start(s.first) == s.first && monthly.start(s.last+1) == s.last+1; {
	case comparison != "previous" && comparison != "year":
		return s, fault.Invalid("unknown compare %q; use previous or year", comparison)
	case s.first == allDays.first || s.last == allDays.last:
		return s, fault.Invalid("`compare` needs both `from` and `to`")
	case comparison == "year":
	case !whole:
		return span{2*s.first - s.last - 1, s.first - 1}, nil
	default:
		first, end := s.first.Start(time.UTC), (s.last + 1).Start(time.UTC)
		months = (end.Year()-first.Year())*12 + int(end.Month()-first.Month())
	}
	first := addMonths(s.first, -months)
	return span{first, max(first, addMonths(s.last+1, -months)-1)}, nil
}

func addMonths(day tags.Date, months int) tags.Date {
	return tags.DateOf(day.Start(time.UTC).AddDate(0, months, 0))
}
