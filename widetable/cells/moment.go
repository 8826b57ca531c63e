package cells

import (
	"time"

	"github.com/assort-dev/assort/tags"
)

const (
	secondsPerDay   = 24 * 60 * 60
	microsPerSecond = 1_000_000
)

// moment is a date, perhaps with a time of day, as a cell wrote it.
type moment struct {
	year, month, day             int
	hour, minute, second, micros int
	offset                       int // seconds east of UTC

	hasClock, hasOffset bool
	shortYear           bool
	// unordered says that day and month are two numbers before the year. They
	// are stored as if the day came first.
	unordered bool
}

// scan reads the common spellings of dates and times. It does not check the calendar.
func (m *moment) scan(cell string) bool {
	*m = moment{}
	if len(cell) < len("1/1/26") || len(cell) > 64 {
		return false
	}
	c := cursor{cell}
	if !isDigit(cell[0]) && c.name(weekdayNames) > 0 {
		c.take(",")
		c.spaces()
	}
	if !m.scanDate(&c) {
		return false
	}
	if c.rest == "" {
		return true
	}
	if c.oneOf("Tt,") == 0 && !c.spaces() {
		return false
	}
	c.spaces()
	return m.scanClock(&c) && c.rest == ""
}

func (m *moment) scanDate(c *cursor) bool {
	first, length := c.number(4)
	switch length {
	case 0: // Mar 14, 2026
		if m.month = c.name(monthNames); m.month == 0 {
			return false
		}
		skipGap(c)
		m.day, _ = c.number(2)
		return skipGap(c) && m.scanYear(c)
	case 4:
		m.year = first
		return m.scanAfterYear(c)
	}
	m.day = first
	named := *c // 14 Mar 2026
	skipGap(&named)
	if m.month = named.name(monthNames); m.month > 0 {
		*c = named
		skipGap(c)
		return m.scanYear(c)
	}
	separator := c.oneOf("/.-")
	month, monthLength := c.number(2)
	m.month, m.unordered = month, true
	if separator == 0 || c.oneOf("/.-") != separator || !m.scanYear(c) {
		return false
	}
	// 1.2.10 and 10-12-14 are versions and sizes more often than dates.
	return !m.shortYear || separator == '/' || separator == '.' && length == 2 && monthLength == 2
}

func (m *moment) scanAfterYear(c *cursor) bool {
	separator := c.oneOf("-/.")
	if separator == 0 && !c.take("年") {
		return false
	}
	if m.month, _ = c.number(2); m.month == 0 {
		m.month = c.name(monthNames)
	}
	if separator == 0 && !c.take("月") || c.oneOf("-/.") != separator {
		return false
	}
	m.day, _ = c.number(2)
	return separator != 0 || c.take("日")
}

// skipGap passes what stands between a day, a month's name and a year.
func skipGap(c *cursor) bool {
	before := len(c.rest)
	_ = c.take("st") || c.take("nd") || c.take("rd") || c.take("th")
	c.oneOf("-/.,")
	c.spaces()
	return len(c.rest) < before
}

func (m *moment) scanYear(c *cursor) bool {
	year, length := c.number(4)
	if m.year, m.shortYear = year, length == 2; m.shortYear {
		m.year = fullYear(year)
	}
	return length == 2 || length == 4
}

// fullYear places a two-digit year from 1969 to 2068, as POSIX does.
func fullYear(short int) int { return 1969 + (short+31)%100 }

func (m *moment) scanClock(c *cursor) bool {
	var hourLength, length int
	m.hour, hourLength = c.number(2)
	if m.hasClock = hourLength > 0 && c.oneOf(":") != 0; !m.hasClock {
		return false
	}
	if m.minute, length = c.number(2); length == 2 && c.oneOf(":") != 0 {
		m.second, length = c.number(2)
	}
	ok := length == 2
	if ok && c.oneOf(".,") != 0 {
		m.micros, ok = c.fraction()
	}
	if c.rest == "" {
		return ok
	}
	c.spaces()
	m.scanHalfDay(c)
	c.spaces()
	m.scanOffset(c)
	return ok
}

// scanHalfDay applies an AM or PM to the hour.
func (m *moment) scanHalfDay(c *cursor) bool {
	switch {
	case m.hour > 12:
		return false
	case c.take("am") || c.take("a.m."):
		m.hour %= 12
	case c.take("pm") || c.take("p.m."):
		m.hour = m.hour%12 + 12
	default:
		return false
	}
	return true
}

func (m *moment) scanOffset(c *cursor) bool {
	m.hasOffset = c.take("Z") || c.take("UTC") || c.take("GMT")
	ahead := *c
	sign := ahead.oneOf("+-")
	hours, length := ahead.number(2)
	colon := ahead.oneOf(":")
	minutes, minuteLength := ahead.number(2)
	if sign == 0 || length == 0 || hours > 23 || minutes > 59 || minuteLength == 1 || colon != 0 && minuteLength == 0 {
		return m.hasOffset
	}
	*c, m.hasOffset, m.offset = ahead, true, (hours*60+minutes)*60
	if sign == '-' {
		m.offset = -m.offset
	}
	return true
}

func (m *moment) swap() { m.day, m.month = m.month, m.day }

// valid checks the calendar and the clock.
func (m *moment) valid() bool {
	if m.year < 1 || m.month < 1 || m.month > 12 || m.day < 1 || m.hour > 23 || m.minute > 59 || m.second > 59 {
		return false
	}
	return m.day <= 28 || m.wallClock().Day() == m.day
}

func (m *moment) wallClock() time.Time {
	return time.Date(m.year, time.Month(m.month), m.day, m.hour, m.minute, m.second, 0, time.UTC)
}

// date returns the day as written or, for a time with an offset, its day in zone.
func (m *moment) date(zone *time.Location) tags.Date {
	if m.hasOffset {
		return tags.DateOf(time.UnixMicro(m.unixMicro(zone)).In(zone))
	}
	return tags.Date((m.wallClock().Unix() - int64(m.hour*3600+m.minute*60+m.second)) / secondsPerDay)
}

func (m *moment) unixMicro(zone *time.Location) int64 {
	seconds := m.wallClock().Unix() - int64(m.offset)
	if !m.hasOffset && zone != time.UTC {
		seconds = tags.Instant(seconds, zone)
	}
	return seconds*microsPerSecond + int64(m.micros)
}

// scanDigits reads what only a declared type tells from a number: YYYYMMDD,
// YYYYMMDDHHmmss, and Unix seconds or milliseconds from 1973 on.
func (m *moment) scanDigits(cell string) bool {
	c := cursor{cell}
	count, length := c.number(exactDigits)
	micros := 0
	switch {
	case length == 8:
		return compactDate.scan(m, cell)
	case length == 14:
		return compactTime.scan(m, cell)
	case length == 12 || length == 13:
		count, micros = count/1000, count%1000*1000
	case length != 9 && length != 10:
		return false
	case c.take("."):
		micros, _ = c.fraction()
	}
	m.setClock(int64(count))
	m.micros, m.hasOffset = micros, true
	return c.rest == ""
}

// setClock makes m the time that a clock shows so many seconds after 1970 began.
func (m *moment) setClock(seconds int64) {
	t := time.Unix(seconds, 0).UTC()
	*m = moment{hasClock: true}
	year, month, day := t.Date()
	m.year, m.month, m.day = year, int(month), day
	m.hour, m.minute, m.second = t.Clock()
}
