package cells

import "strings"

var (
	monthNames = []string{"january", "february", "march", "april", "may", "june",
		"july", "august", "september", "october", "november", "december"}
	weekdayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// cursor takes pieces off the front of a cell. A method that finds nothing takes nothing.
type cursor struct{ rest string }

// take ignores letter case.
func (c *cursor) take(text string) bool {
	n := len(text)
	if len(c.rest) < n || c.rest[0]|0x20 != text[0]|0x20 || c.rest[:n] != text && !strings.EqualFold(c.rest[:n], text) {
		return false
	}
	c.rest = c.rest[n:]
	return true
}

// oneOf takes and returns one of the ASCII characters, or returns 0.
func (c *cursor) oneOf(characters string) byte {
	for i := range len(characters) {
		if b := characters[i]; c.rest != "" && c.rest[0] == b {
			c.rest = c.rest[1:]
			return b
		}
	}
	return 0
}

func (c *cursor) spaces() bool {
	before := len(c.rest)
	for b, size := symbol(c.rest); b == ' '; b, size = symbol(c.rest) {
		c.rest = c.rest[size:]
	}
	return len(c.rest) < before
}

// number takes up to most digits.
func (c *cursor) number(most int) (value, length int) {
	for ; length < most && length < len(c.rest) && isDigit(c.rest[length]); length++ {
		value = value*10 + int(c.rest[length]-'0')
	}
	c.rest = c.rest[length:]
	return value, length
}

// name takes a word that is one of the names, or its first three letters or
// more, and returns its position counted from 1, or 0.
func (c *cursor) name(names []string) int {
	n := 0
	for n < len(c.rest) && isLetter(c.rest[n]) {
		n++
	}
	for i := 0; i < len(names) && n >= 3; i++ {
		if name := names[i]; name[0] == c.rest[0]|0x20 && n <= len(name) && strings.EqualFold(name[:n], c.rest[:n]) {
			c.rest = c.rest[n:]
			return i + 1
		}
	}
	return 0
}

// fraction takes the digits after a point as microseconds, and drops any finer.
func (c *cursor) fraction() (micros int, ok bool) {
	micros, length := c.number(6)
	c.number(6)
	for range 6 - length {
		micros *= 10
	}
	return micros, length > 0
}
