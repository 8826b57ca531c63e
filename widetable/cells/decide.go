package cells

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

const defaultSeparator = "|"

// Decide says how to read the column. Its error, for a column that is ambiguous
// or contradicts itself, gives an example and the setting that settles it.
func (c *Census) Decide(h Hints) (Decision, error) {
	declared, err := c.declaredType(h)
	if err != nil {
		return Decision{}, err
	}
	d := Decision{Reading: Reading{Type: cmp.Or(declared, h.Published.Type)}, Declared: declared != ""}
	if d.Type == "" {
		d.Type, d.Warning = c.infer()
		if h.Labels && c.numbers.count < c.values {
			d.Type, d.Warning = tags.String, ""
		}
	}
	d.Empty = c.values == 0
	switch d.Type {
	case tags.Int, tags.Decimal, tags.Float:
		err = c.decideNumbers(&d, h)
	case tags.Day, tags.Time:
		err = c.decideDates(&d, h)
	case tags.String, tags.List:
		d.Empty = c.values+c.markers == 0
		if d.Type == tags.List && d.Declared {
			d.Separator = cmp.Or(h.Declared.Separator, defaultSeparator)
		} else if d.Type == tags.List {
			d.Separator = h.Published.Separator
		}
	}
	if err != nil {
		return Decision{}, err
	}
	if c.shortened.count > 0 && (d.Type == tags.String || d.Type == tags.Int && !d.Declared) {
		d.Warning = fmt.Sprintf("%s looks like a long code whose last digits a spreadsheet has lost; if it is one, export the column again as text", c.shortened)
	}
	return d, nil
}

// declaredType returns the type that the config gives, or implies by a separator or a date format.
func (c *Census) declaredType(h Hints) (tags.Type, error) {
	switch r := h.Declared; {
	case r.Type != "" && !slices.Contains(tags.Types, r.Type):
		return "", fault.Invalid("unknown type %q; use one of %q", r.Type, tags.Types)
	case r.Type != "":
		return r.Type, nil
	case r.Separator != "":
		return tags.List, nil
	case r.Layout == "" || markOf(r.Layout) != undecided:
		return "", nil
	}
	l, err := parseLayout(h.Declared.Layout)
	if l.hasClock() || c.clocks.count > 0 && h.Published.Type != tags.Day || h.Published.Type == tags.Time {
		return tags.Time, err
	}
	return tags.Day, err
}

// infer finds the kind of the column. Int stands for any number, for decideNumbers to widen.
func (c *Census) infer() (kind tags.Type, warning string) {
	if c.lists > 0 {
		return tags.List, ""
	}
	prevails := func(count int) bool {
		return count > 0 && areStrays(c.values-count, count, c.values)
	}
	// Among whole numbers, one code such as A17 shows that all are codes.
	coded := c.codes.count > 0 && !c.fractional()
	mostly := func(count int) bool { return count*2 > c.values }
	numberSpoiler := c.numberSpoiler()
	switch flags := c.flagCount(); {
	case flags >= c.numbers.count && prevails(flags):
		return tags.Bool, ""
	case prevails(c.numbers.count) && !coded && numberSpoiler == "":
		return tags.Int, ""
	case prevails(c.dates.count) && c.clocks.count > 0:
		return tags.Time, ""
	case prevails(c.dates.count):
		return tags.Day, ""
	case mostly(c.numbers.count - max(c.padded.count, c.huge.count)):
		cause := cmp.Or(numberSpoiler, fmt.Sprintf("%s is not a number", cmp.Or(c.codes, c.words, c.dates)))
		warning = "read as text, though mostly numbers, because " + cause
	case mostly(c.dates.count):
		warning = fmt.Sprintf("read as text, though mostly dates, because %s is not a date", cmp.Or(c.codes, c.words, c.numbers))
	case mostly(c.measures.count+c.numbers.count) && c.measures.count > 0:
		return tags.String, fmt.Sprintf("read as text, because %s has a unit; to compare such values as numbers, set `type: decimal` and name the `unit`", c.measures)
	default:
		return tags.String, ""
	}
	return tags.String, warning + "; set its `type` to choose"
}

func (c *Census) flagCount() int {
	words := c.flags[trueWord] + c.flags[falseWord]
	if words == 0 && (c.flags[trueLetter] == 0 || c.flags[falseLetter] == 0) {
		return 0
	}
	return words + c.flags[trueLetter] + c.flags[falseLetter] + c.zeroOrOne
}

func (c *Census) fractional() bool {
	return slices.ContainsFunc(c.sizes[:], func(e extent) bool { return e.fractional })
}

// numberSpoiler says which cell would lose its meaning as a number, if one would.
func (c *Census) numberSpoiler() string {
	switch {
	case c.padded.count > 0:
		return fmt.Sprintf("%s starts as a code does, with a zero or a plus", c.padded)
	case c.huge.count > 0 && !c.fractional():
		return fmt.Sprintf("%s is too large for a whole number", c.huge)
	case c.currencies[1].count > 0:
		return c.mixedCurrencies()
	}
	return ""
}

func (c *Census) mixedCurrencies() string {
	return fmt.Sprintf("%s and %s are in different currencies", c.currencies[0], c.currencies[1])
}

func (c *Census) decideNumbers(d *Decision, h Hints) error {
	if c.currencies[1].count > 0 {
		return fault.Invalid("%s; convert them to one, or set `type: string`", c.mixedCurrencies())
	}
	mark, err := c.decimalMark(h)
	if err != nil {
		return err
	}
	size := c.sizes[undecided]
	size.merge(c.sizes[mark])
	inferred := !d.Declared && h.Published.Type == ""
	if inferred {
		if d.Warning, err = c.doubtNumbers(h.Name); err != nil {
			return err
		}
	}
	switch {
	case inferred && (size.finer*2 > size.nonzero || size.digits+size.scale > maxDigits):
		d.Type = tags.Float
	case inferred && size.fractional, !d.Declared && d.Type == tags.Int && size.scale > 0:
		d.Type = tags.Decimal
	}
	d.DecimalComma = mark == decimalComma
	if d.Type == tags.Decimal {
		d.Scale = size.scale
	}
	if d.Type != tags.Float {
		d.Digits = min(size.digits, maxDigits-d.Scale)
	}
	return nil
}

// decimalMark goes by the config, the column itself, the last build, the rest of the file and its delimiter, in this order.
func (c *Census) decimalMark(h Hints) (side, error) {
	const setting = "set `format: \"1,234.5\"` for a decimal point or `format: \"1.234,5\"` for a decimal comma"
	if format := h.Declared.Layout; format != "" {
		if mark := markOf(format); mark != undecided {
			return mark, nil
		}
		return undecided, fault.Invalid("the format %q is not one for numbers; %s", format, setting)
	}
	published := undecided
	if h.Published.DecimalComma || h.Declared.DecimalComma {
		published = decimalComma
	} else if t := h.Published.Type; t.Numeric() && (t != tags.Int || c.unclear[decimalPoint] == 0) {
		// Whole numbers may have had no mark at all, so they cannot vouch for 1.234.
		published = decimalPoint
	}
	evidence := c.marks
	if h.Delimiter == 0 && c.unclear[decimalPoint] > 0 && published != decimalComma {
		// JSON and workbooks write their numbers with a point, whatever the locale, but their text may not.
		if published == undecided && c.marks.only[decimalPoint].count+c.marks.only[decimalComma].count == 0 && markOfFile(h.Others) == decimalComma {
			return undecided, fault.Invalid("%s could be a fraction or, like the numbers that other columns hold as text, have a point between thousands; %s", c.marks.either, setting)
		}
		evidence.only[decimalPoint].merge(tally{c.unclear[decimalPoint], c.marks.either.cell, c.marks.either.at})
	}
	mark, ok := evidence.verdict(published, c.values)
	switch {
	case !ok:
		return undecided, fault.Invalid("%s and %s use points and commas in opposite ways; make them agree, or %s, or `type: string`",
			evidence.only[decimalPoint], evidence.only[decimalComma], setting)
	case mark != undecided:
		return mark, nil
	case c.marks.either.count == 0:
		return decimalPoint, nil
	}
	if mark = cmp.Or(markOfFile(h.Others), c.markOfDelimiter(h.Delimiter)); mark != undecided {
		return mark, nil
	}
	return undecided, fault.Invalid("%s could be a fraction or a number of thousands, and no other value shows which; %s", c.marks.either, setting)
}

// markOfFile returns the decimal mark on which all columns of numbers agree.
func markOfFile(columns []*Census) side {
	var used [3]bool
	for _, column := range columns {
		if kind, _ := column.infer(); kind == tags.Int {
			mark, _ := column.marks.verdict(undecided, column.values)
			used[mark] = true
		}
	}
	switch {
	case used[decimalPoint] == used[decimalComma]:
		return undecided
	case used[decimalPoint]:
		return decimalPoint
	}
	return decimalComma
}

// markOfDelimiter relies on why the delimiters differ: where commas part cells
// they are no decimal mark, and semicolons are chosen so that they can be.
func (c *Census) markOfDelimiter(delimiter rune) side {
	switch {
	case delimiter == ',':
		return decimalPoint
	case delimiter == ';' && c.unclear[decimalPoint] == 0:
		return decimalComma
	}
	return undecided
}

func (c *Census) decideDates(d *Decision, h Hints) error {
	const setting = "set `format: " + dayFirstLayout + "` or `format: " + monthFirstLayout + "`"
	if d.Type == tags.Day && !d.Declared && c.clocks.count > 0 {
		d.Warning = fmt.Sprintf("stays a date, so %s loses its time of day; set `type: time` to keep it", c.clocks)
	}
	if d.Layout = h.Declared.Layout; d.Layout != "" {
		_, err := parseLayout(d.Layout)
		return err
	}
	published := undecided
	if l, err := parseLayout(h.Published.Layout); err == nil {
		d.Layout, published = h.Published.Layout, l.order()
	}
	order, ok := c.orders.verdict(published, c.values)
	switch {
	case !ok:
		return fault.Invalid("%s has the day first and %s the month first; make them agree, or %s",
			c.orders.only[dayFirst], c.orders.only[monthFirst], setting)
	case order == undecided && c.orders.either.count > 0:
		return fault.Invalid("%s could have the day or the month first, and no other value shows which; %s, or `type: string` if it is no date",
			c.orders.either, setting)
	case order == published:
		return nil
	case order == dayFirst:
		d.Layout = dayFirstLayout
	default:
		d.Layout = monthFirstLayout
	}
	if c.shortYears.count > 0 {
		d.Warning = fmt.Sprintf("%s is read with its two-digit year last, from 1969 to 2068; set `format` if that is wrong", c.shortYears)
	}
	return nil
}
