package widetable

import (
	"fmt"
	"time"

	"github.com/assort-dev/assort/internal/sqltext"
)

const microsPerDay = int64(fullDay / time.Microsecond)

// offsetSQL returns how far the zone is ahead of UTC at an instant, both in microseconds.
func offsetSQL(instant string, zone *time.Location) string {
	// ClickHouse's calendar ends where people's "never" does not, so its first and last years stand in.
	first, last := time.Date(1901, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2299, 1, 1, 0, 0, 0, 0, time.UTC)
	return fmt.Sprintf("(toInt64(timezoneOffset(fromUnixTimestamp64Micro(least(greatest(ifNull(%s, 0), %d), %d), %s))) * 1000000)",
		instant, first.UnixMicro(), last.UnixMicro(), sqltext.String(zone.String()))
}

// instantSQL is tags.Instant in microseconds. ClickHouse's own conversion moves a skipped hour back.
func instantSQL(wall string, zone *time.Location) string {
	before := offsetSQL(fmt.Sprintf("%s - %d", wall, microsPerDay), zone)
	after := offsetSQL(wall+" - "+before, zone)
	return fmt.Sprintf("(%s - if(%s = %s, %[3]s, %s))", wall, offsetSQL(wall+" - "+after, zone), after, before)
}

// daySQL returns the day, in the zone, of an instant in microseconds.
func daySQL(instant string, zone *time.Location) string {
	local := fmt.Sprintf("(%s + %s)", instant, offsetSQL(instant, zone))
	return fmt.Sprintf("intDiv(%s - positiveModulo(%[1]s, %d), %[2]d)", local, microsPerDay)
}
