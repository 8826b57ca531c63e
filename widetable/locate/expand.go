package locate

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

var (
	// braces leaves a glob's alternatives, such as {day,night}, alone.
	braces      = regexp.MustCompile(`(?i)\{ *day *([+\-:][^{},]*)?(\}|$)`)
	placeholder = regexp.MustCompile(`(?i)^\{ *day *(?:([+-]) *(\d{1,5}) *)?(?::((?:[a-z]+=|YYYY|YY|MM?|DD?|[^a-z%])+))?\}$`)
	datePart    = regexp.MustCompile(`(?i)[a-z]+=|YYYY|YY|MM?|DD?`)
)

// Expand fills in a path's {day}, which may be shifted and given a layout, as
// in {day-1} and {day+2:YYYY/MM/DD}.
func Expand(pattern string, day tags.Date) (string, error) {
	var err error
	expanded := braces.ReplaceAllStringFunc(pattern, func(written string) string {
		parts := placeholder.FindStringSubmatch(written)
		if parts == nil {
			err = fault.Invalid("%s in the path %s cannot be read; write {day}, {day-1} or {day-1:YYYYMMDD}", written, pattern)
			return ""
		}
		shift, _ := strconv.Atoi(parts[1] + parts[2]) // no shift reads as 0
		return spell(day+tags.Date(shift), parts[3])
	})
	if err != nil {
		return "", err
	}
	return expanded, nil
}

func spell(day tags.Date, layout string) string {
	iso := day.String()
	if layout == "" {
		return iso
	}
	year, rest, _ := strings.Cut(iso, "-")
	values := map[string]string{
		"YYYY": year, "YY": year[2:],
		"MM": rest[:2], "M": strings.TrimPrefix(rest[:2], "0"),
		"DD": rest[3:], "D": strings.TrimPrefix(rest[3:], "0"),
	}
	return datePart.ReplaceAllStringFunc(layout, func(part string) string {
		if value, ok := values[strings.ToUpper(part)]; ok {
			return value
		}
		return part // the name in year=YYYY
	})
}
