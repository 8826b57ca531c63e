package rule

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule/internal/lex"
	"github.com/assort-dev/assort/tags"
)

// bound is a value of a tag's type, or a place beyond all such values.
type bound struct {
	value  tags.Value
	beyond int // -1 for below all, +1 for above all
}

var belowAll, aboveAll = bound{beyond: -1}, bound{beyond: 1}

// meaning is the run of a tag's possible values that equal a literal. Mostly
// that is a single one. It is many for a day against a time tag, and none for a
// literal that falls between two, such as 1.5 against an int.
type meaning struct {
	from, to bound // to is not included, and not set if single
	single   bool
}

func exactly(v tags.Value) meaning { return meaning{from: bound{value: v}, single: true} }

func justBelow(b bound) meaning { return meaning{from: b, to: b} }

// end returns the least possible value that is greater than the literal.
func (m meaning) end(tag *tags.Tag) bound {
	if !m.single {
		return m.to
	}
	switch v := m.from.value.(type) {
	case string:
		return bound{value: v + "\x00"}
	case float64:
		return floatBound(math.Nextafter(v, math.Inf(1)))
	}
	units := tag.Units(m.from.value)
	return unitsBound(tag, units.Add(units, big.NewInt(1)))
}

func unitsBound(tag *tags.Tag, units *big.Int) bound {
	if tag.Type != tags.Decimal && !units.IsInt64() {
		return bound{beyond: units.Sign()}
	}
	return bound{value: tag.FromUnits(units)}
}

func floatBound(f float64) bound {
	switch {
	case math.IsInf(f, 0):
		return bound{beyond: int(math.Copysign(1, f))}
	case f == 0: // of either sign
		return bound{value: 0.0}
	}
	return bound{value: f}
}

// kinds gives the words in which errors speak of each type.
var kinds = map[tags.Type]struct{ noun, example string }{
	tags.Bool:    {"true or false", "true or false"},
	tags.Int:     {"a number", "a number without quotes, such as 10"},
	tags.Decimal: {"a number", "a number without quotes, such as 19.99"},
	tags.Float:   {"a number", "a number without quotes, such as 4.5"},
	tags.String:  {noun: "text"},
	tags.List:    {noun: "a list of text"},
	tags.Day:     {"a date", "a real day such as '2026-03-01' or today - 7, with no time of day"},
	tags.Time:    {"a time", "a real day or time such as '2026-03-01', '2026-03-01 10:00', '2026-03-01T10:00:00+08:00' or today - 7"},
}

var errWrongType = errors.New("wrong type")

func (c *compiler) resolve(tag *tags.Tag, literal Literal) (meaning, error) {
	meant, err := c.interpret(tag, literal)
	if errors.Is(err, errWrongType) {
		kind, written := kinds[tag.Type], lex.Shorten(c.source[literal.Start:literal.End])
		example := fault.Say(kind.example)
		if kind.example == "" {
			example = fault.Say("it in quotes: %s", QuoteText(written))
		}
		return meant, c.errorf(literal.Extent, "%s is %s, and cannot be compared with %s; write %s",
			lex.Cite(tag.Name), fault.Say(kind.noun), written, example)
	} else if err != nil {
		return meant, c.errorf(literal.Extent, "%v", err)
	}
	return meant, nil
}

func (c *compiler) interpret(tag *tags.Tag, literal Literal) (meaning, error) {
	text, dated := literal.Text, tag.Type == tags.Day || tag.Type == tags.Time
	switch kind := literal.Kind; {
	case kind == TextLiteral && text == "":
		return meaning{}, fault.Say("no value is ever empty; write %s is missing, or is not missing", QuoteName(tag.Name))
	case kind == TextLiteral && (tag.Type == tags.String || tag.Type == tags.List):
		return exactly(norm.NFC.String(text)), nil
	case kind == BoolLiteral && tag.Type == tags.Bool:
		return exactly(text == "true"), nil
	case kind == NumberLiteral && tag.Type == tags.Float:
		return floatMeaning(text), nil
	case kind == NumberLiteral && tag.Type.Numeric():
		return exactMeaning(tag, text), nil
	case kind == TodayLiteral && dated:
		return c.dayMeaning(tag, c.Today+tags.Date(literal.Days)), nil
	case kind == TextLiteral && dated:
		if day, err := tags.ParseDate(text); err == nil {
			return c.dayMeaning(tag, day), nil
		} else if tag.Type == tags.Time {
			return c.timeMeaning(text)
		}
	}
	return meaning{}, errWrongType
}

// floatMeaning is the nearest float, as it is for the same digits in a file.
func floatMeaning(number string) meaning {
	f, _ := strconv.ParseFloat(number, 64) // too large a number gives an infinity
	if math.IsInf(f, 0) {
		return justBelow(floatBound(f))
	}
	if f == 0 {
		switch decimal.RequireFromString(number).Sign() {
		case 1:
			return justBelow(floatBound(math.SmallestNonzeroFloat64))
		case -1:
			return justBelow(floatBound(0))
		}
	}
	return exactly(floatBound(f).value)
}

func exactMeaning(tag *tags.Tag, number string) meaning {
	if tag.Type == tags.Int {
		if whole, err := strconv.ParseInt(number, 10, 64); err == nil {
			return exactly(whole)
		}
	}
	units := decimal.RequireFromString(number).Shift(int32(tag.Scale)) // the lexer has checked it
	ceiling := unitsBound(tag, units.Ceil().BigInt())
	if ceiling.value == nil || !units.IsInteger() {
		return justBelow(ceiling)
	}
	return exactly(ceiling.value)
}

func (c *compiler) dayMeaning(tag *tags.Tag, day tags.Date) meaning {
	if tag.Type == tags.Day {
		return exactly(day)
	}
	return meaning{from: bound{value: day.Start(c.Zone).UTC()}, to: bound{value: (day + 1).Start(c.Zone).UTC()}}
}

// The groups are the day, the minute, the second, microseconds, finer digits and the offset.
var timePattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[Tt ](\d\d?:\d\d)(?:(:\d\d)(?:(\.\d{1,6})(\d*))?)? ?([Zz]|[+-]\d\d(?::?\d\d)?)?$`)

func (c *compiler) timeMeaning(text string) (meaning, error) {
	parts := timePattern.FindStringSubmatch(text)
	if parts == nil {
		return meaning{}, errWrongType
	}
	second, finer, offset := cmp.Or(parts[3], ":00"), parts[5], strings.ToUpper(strings.ReplaceAll(parts[6], ":", ""))
	if len(offset) == len("+08") {
		offset += "00"
	}
	t, err := time.Parse(time.DateTime+"Z0700", parts[1]+" "+parts[2]+second+parts[4]+cmp.Or(offset, "Z"))
	if err != nil {
		return meaning{}, errWrongType
	}
	if offset == "" {
		t = time.Unix(tags.Instant(t.Unix(), c.Zone), int64(t.Nanosecond()))
	}
	if strings.Trim(finer, "0") != "" {
		return justBelow(bound{value: t.Add(time.Microsecond).UTC()}), nil
	}
	return exactly(t.UTC()), nil
}
