package scaffold

import (
	"strings"
	"time"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// settle gives each column the type that its name and cells show, where a build would not dare to.
func (c *column) settle() {
	switch {
	case c.Problem != nil || c.filled == 0:
	case c.Type == tags.Int && codeName.MatchString(c.words):
		c.Type, c.declared = tags.String, "a code, so that any leading zeros are kept"
	case c.Type == tags.Int || c.Type == tags.String:
		if kind := c.digitDates(); kind != "" {
			c.Type, c.declared = kind, "written in digits alone"
		}
	}
}

// digitDates returns the type of a column that is named for dates and holds
// only the likes of 20260314 or Unix times, or else "".
func (c *column) digitDates() (kind tags.Type) {
	const dayDigits, firstYear, lastYear, never = 8, 1970, 2100, 9999
	parser, err := cells.NewParser(cells.Decision{Reading: cells.Reading{Type: tags.Time}, Declared: true}, nil)
	if err != nil || !cells.NamesDates(c.Name) {
		return ""
	}
	for value := range c.values {
		micros, present, err := parser.Whole(value)
		switch year := time.UnixMicro(micros).UTC().Year(); {
		case err == nil && !present:
		case err != nil || len(value) < dayDigits || strings.Trim(value, "0123456789") != "" || year < firstYear || year > lastYear && year != never:
			return ""
		case len(value) > dayDigits:
			kind = tags.Time
		case kind == "":
			kind = tags.Day
		}
	}
	return kind
}
