package cells

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

// A spreadsheet holds a date as a count of days, and writes that to CSV if the cell has lost its format.
const (
	serialOf1970 = 25569
	serialOf2100 = 73051
	serialDigits = 5
)

var dateName = regexp.MustCompile(`(?i:date|datum|fecha|timestamp|日期|时间|[ _](at|on|am)$|^(dt|ts|time)$|` +
	`(^|[ _])(day|since|until|expires|expiry|created|modified|changed|listed|added|joined|launched|released|published)$)|[a-z](At|On)$`)

// NamesDates reports whether a column's name suggests that it holds dates or times.
func NamesDates(name string) bool { return dateName.MatchString(name) }

// serials is the evidence against a column's numbers being counts of days.
type serials struct {
	impossible bool // some number lies outside the years 1954 to 2064
	unlikely   bool // or outside 2009 to 2042
}

func (s *serials) add(cell string) {
	if !s.impossible {
		s.impossible = !isSerial(cell) || cell[0] < '2' || cell[0] > '5'
		s.unlikely = s.unlikely || cell < "40" || cell >= "52"
	}
}

func (s *serials) merge(other serials) {
	s.impossible, s.unlikely = s.impossible || other.impossible, s.unlikely || other.unlikely
}

func isSerial(cell string) bool {
	c := cursor{cell}
	_, length := c.number(serialDigits)
	return length == serialDigits && cell[0] != '0' && (c.rest == "" || c.oneOf(".,") != 0 && strings.Trim(c.rest, "0123456789") == "")
}

// doubtNumbers asks about numbers that both their size and their column's name
// take for dates, and warns of those that only their size does.
func (c *Census) doubtNumbers(name string) (warning string, err error) {
	const fewest = 3
	var m moment
	if name == "" || c.serials.impossible || !m.scanSerial(c.numbers.cell) {
		return "", nil
	}
	doubt := fmt.Sprintf("%s could be a number or a spreadsheet's way to write %s; set `type: date` or `type: time` if it is a date, and `type: int` or `type: decimal` if not",
		c.numbers, m.wallClock().Format(time.DateOnly))
	switch likely := !c.serials.unlikely && c.numbers.count >= fewest; {
	case NamesDates(name), likely && strings.HasSuffix(strings.ToLower(name), "ed"): // counted, shipped
		return "", fault.Invalid("%s", doubt)
	case likely:
		return "read as numbers, but " + doubt, nil
	}
	return "", nil
}

// scanSerial reads days from 1927 to 2099, and a fraction of one to the nearest second.
func (m *moment) scanSerial(cell string) bool {
	if !isSerial(cell) {
		return false
	}
	days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	m.setClock(int64(math.Round((days - serialOf1970) * secondsPerDay)))
	return err == nil && days < serialOf2100
}
