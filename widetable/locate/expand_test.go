package locate

import (
	"strings"
	"testing"

	"github.com/assort-dev/assort/tags"
)

func TestExpand(t *testing.T) {
	day, err := tags.ParseDate("2026-03-01")
	if err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{
		"dt={day}/{day-1}.csv":            "dt=2026-03-01/2026-02-28.csv",
		"{day+2:YYYYMMDD}":                "20260303",
		"{day:YYYY/MM/DD}/*":              "2026/03/01/*",
		"{day - 1:yy.M.d}":                "26.2.28",
		"{day:year=YYYY/month=MM/day=DD}": "year=2026/month=03/day=01",
		"{day,night}/{daytime,x}.csv":     "{day,night}/{daytime,x}.csv",
	} {
		if got, err := Expand(pattern, day); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
	for _, pattern := range []string{"{day-x}", "{day:%Y%m%d}", "{day:HH}", "{day-1", "{day:}"} {
		if _, err := Expand(pattern, day); err == nil || !strings.Contains(err.Error(), "{day-1:YYYYMMDD}") {
			t.Errorf("%s: got %v, want an error with an example", pattern, err)
		}
	}
}
