package cells

import (
	"fmt"
	"strings"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/records"
)

// A spreadsheet shows, and saves to CSV, only the first digits of a number that is this long.
const shortestSpoilt, shownDigits = 12, 6

// Census gathers the evidence on one column, in constant memory. The zero
// value is ready. Use one for each goroutine, and Merge them.
type Census struct {
	values  int // cells that are neither empty nor a marker
	markers int // N/A and the like
	lists   int

	numbers    tally
	marks      split     // by the decimal mark that they allow
	sizes      [3]extent // by side; undecided holds the numbers that have no mark
	unclear    [3]int    // of marks.either, how many are written with a point and with a comma
	zeroOrOne  int
	padded     tally // 007
	huge       tally // whole, and past int64
	shortened  tally // 4.00638E+12, as spreadsheets spoil a barcode
	serials    serials
	currencies [2]tally
	currency   rune // of currencies[0]; currencies[1] has all others

	dates      tally
	orders     split // of the dates whose day and month differ and come first
	clocks     tally
	shortYears tally

	words    tally                // all that is neither number nor date
	flags    [falseLetter + 1]int // by meaning
	codes    tally
	measures tally
}

// tally counts cells of a kind, and keeps the first.
type tally struct {
	count int
	cell  string
	at    Place
}

func (t *tally) add(cell string, at Place) {
	if t.count++; t.count == 1 {
		t.cell, t.at = strings.Clone(shorten(cell)), at
	}
}

func (t *tally) merge(other tally) {
	if t.count == 0 {
		t.cell, t.at = other.cell, other.at
	}
	t.count += other.count
}

func (t tally) String() string { return fmt.Sprintf("%q (%s)", t.cell, t.at) }

// extent is the room that numbers need.
type extent struct {
	digits, scale int
	fractional    bool // some were not written as an int would be
	nonzero       int
	finer         int // truly need more places than a decimal has
}

func (e *extent) add(x *number) {
	if x.n > 0 {
		e.nonzero++
	}
	if x.places() > tags.MaxScale {
		if !x.isNoisy(tags.MaxScale) {
			e.finer++
		}
		x.round(tags.MaxScale)
	}
	e.digits, e.scale = max(e.digits, x.point), max(e.scale, x.places())
	if x.exponent { // R writes a round million among whole numbers as 1e+06
		_, whole := x.units(0)
		e.fractional = e.fractional || !whole
	} else if x.marked {
		e.fractional = true
	}
}

func (e *extent) merge(other extent) {
	e.digits, e.scale = max(e.digits, other.digits), max(e.scale, other.scale)
	e.fractional = e.fractional || other.fractional
	e.nonzero += other.nonzero
	e.finer += other.finer
}

// Add takes one cell. It allocates only to keep the first example of a kind.
func (c *Census) Add(cell string, at Place) {
	if cell = trim(cell); cell == "" {
		return
	}
	c.values++
	if c.addPlain(cell, at) {
		return
	}
	startsAsWord := isLetter(cell[0])
	if !startsAsWord && (c.addDate(cell, at) || c.addNumber(cell, at)) {
		return
	}
	switch word := meaningOf(cell); {
	case word == noValue:
		if c.values--; cell != hiveNull {
			c.markers++
		}
		return
	case word != plainWord:
		c.flags[word]++
	case cell[0] == records.ListMark[0]:
		c.lists++
	case startsAsWord && isDigitOrClock(cell[len(cell)-1]) && c.addDate(cell, at):
		return
	case c.codes.count == 0 && isCode(cell): // one is enough
		c.codes.add(cell, at)
	case !startsAsWord && isMeasure(cell):
		c.measures.add(cell, at)
	}
	c.words.add(cell, at)
}

// isDigitOrClock tells whether a date could end so: in a digit, AM, PM, a.m., Z, UTC or GMT.
func isDigitOrClock(b byte) bool {
	return isDigit(b) || b|0x20 == 'm' || b == '.' || b == 'Z' || b == 'C' || b == 'T'
}

// addPlain is the short way for most numbers. It agrees with addNumber.
func (c *Census) addPlain(cell string, at Place) bool {
	units, places, ok := plainNumber(cell, '.')
	if !ok || places == 3 || places > tags.MaxScale {
		return false
	}
	c.numbers.add(cell, at)
	c.serials.add(cell)
	size, digits := &c.sizes[undecided], len(cell)
	if places >= 0 {
		c.marks.only[decimalPoint].add(cell, at)
		size, digits = &c.sizes[decimalPoint], digits-places-1
		for places > size.scale && cell[digits+places] == '0' {
			places--
		}
		size.scale, size.fractional = max(size.scale, places), true
	} else if digits == 1 && units <= 1 {
		c.zeroOrOne++
	}
	first := 0
	if cell[0] == '-' {
		first = 1
	}
	if cell[first] != '0' {
		size.digits = max(size.digits, digits-first)
	}
	if units != 0 {
		size.nonzero++
	}
	return true
}

func (c *Census) addNumber(cell string, at Place) bool {
	var x, y number
	asPoint := x.scan(cell, '.')
	unmarked := asPoint && !x.marked && !x.grouped
	asComma := !unmarked && y.scan(cell, ',')
	switch {
	case unmarked:
		if _, fits := x.units(0); !fits && !x.exponent {
			c.huge.add(cell, at)
		}
		c.sizes[undecided].add(&x)
	case asPoint && asComma:
		c.marks.either.add(cell, at)
		if x.marked {
			c.unclear[decimalPoint]++
		} else {
			c.unclear[decimalComma]++
		}
		c.sizes[decimalPoint].add(&x)
		c.sizes[decimalComma].add(&y)
	case asPoint:
		c.marks.only[decimalPoint].add(cell, at)
		c.sizes[decimalPoint].add(&x)
	case asComma:
		c.marks.only[decimalComma].add(cell, at)
		c.sizes[decimalComma].add(&y)
		x = y
	default:
		return false
	}
	c.numbers.add(cell, at)
	c.serials.add(cell)
	if x.exponent && x.marked && x.n <= shownDigits && x.point >= shortestSpoilt && strings.Contains(cell, "E+") {
		c.shortened.add(cell, at)
	}
	if x.padded {
		c.padded.add(cell, at)
	}
	if x.currency != 0 {
		c.currencyTally(x.currency).add(cell, at)
	}
	return true
}

func (c *Census) currencyTally(symbol rune) *tally {
	if c.currency != 0 && c.currency != symbol {
		return &c.currencies[1]
	}
	c.currency = symbol
	return &c.currencies[0]
}

func (c *Census) addDate(cell string, at Place) bool {
	var m moment
	if !m.scan(cell) {
		return false
	}
	asWritten, swapped := m.valid(), false
	if m.unordered && m.day != m.month {
		m.swap()
		switch swapped = m.valid(); {
		case asWritten && swapped:
			c.orders.either.add(cell, at)
		case asWritten:
			c.orders.only[dayFirst].add(cell, at)
		case swapped:
			c.orders.only[monthFirst].add(cell, at)
		}
	}
	if !asWritten && !swapped {
		return false
	}
	c.dates.add(cell, at)
	if m.hasClock {
		c.clocks.add(cell, at)
	}
	if m.shortYear && m.unordered {
		c.shortYears.add(cell, at)
	}
	return true
}

// Merge adds another census of the same column, as if its cells came after these.
func (c *Census) Merge(other *Census) {
	c.values += other.values
	c.markers += other.markers
	c.lists += other.lists
	c.zeroOrOne += other.zeroOrOne
	c.marks.merge(&other.marks)
	c.orders.merge(&other.orders)
	for i := range c.sizes {
		c.sizes[i].merge(other.sizes[i])
		c.unclear[i] += other.unclear[i]
	}
	for i := range c.flags {
		c.flags[i] += other.flags[i]
	}
	if other.currency != 0 {
		c.currencyTally(other.currency).merge(other.currencies[0])
		c.currencies[1].merge(other.currencies[1])
	}
	c.padded.merge(other.padded)
	c.shortened.merge(other.shortened)
	c.serials.merge(other.serials)
	c.huge.merge(other.huge)
	c.clocks.merge(other.clocks)
	c.shortYears.merge(other.shortYears)
	c.codes.merge(other.codes)
	c.measures.merge(other.measures)
	c.numbers.merge(other.numbers)
	c.dates.merge(other.dates)
	c.words.merge(other.words)
}
