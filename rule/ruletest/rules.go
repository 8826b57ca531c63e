package ruletest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Rules generates valid rules over the shop. They use every operator, with
// literals at and next to the products' own values.
func (s *Shop) Rules() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		return writer{t, s, s.column(t)}.rule(upTo(t, 3))
	})
}

// column evens out the leaning of rapid's choices towards the first.
func (s *Shop) column(t *rapid.T) Column { return s.Columns[upTo(t, 1<<30)%len(s.Columns)] }

type writer struct {
	t    *rapid.T
	shop *Shop
	main Column // tested often, since tests of one tag are merged
}

func (w writer) rule(depth int) string {
	if depth == 0 {
		if pools := w.shop.Pools; len(pools) > 0 && upTo(w.t, 1<<30)%5 == 4 {
			return pick(w.t, "", "not ") + pools[upTo(w.t, 1<<30)%len(pools)].Test()
		}
		if upTo(w.t, 1) == 0 {
			return w.test(w.main)
		}
		return w.test(w.shop.column(w.t))
	}
	part := func() string { return w.rule(upTo(w.t, depth-1)) }
	switch joint := pick(w.t, " or ", " and ", "not", " OR ", "\nAnd ", "()"); joint {
	case "not":
		return "not " + part()
	case "()":
		return pick(w.t, "(", "not (") + w.rule(depth-1) + ")"
	default:
		text := part() + joint + w.several(joint, 2, part)
		return pick(w.t, "("+text+")", text)
	}
}

func (w writer) several(separator string, most int, part func() string) string {
	parts := make([]string, 1+upTo(w.t, most-1))
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

func (w writer) test(column Column) string {
	name := rule.QuoteName(column.Name)
	name = pick(w.t, name, strings.ToUpper(name), "`"+column.Name+"`")
	literal := func() string { return w.literal(column) }
	list := func() string { return " (" + w.several(", ", 12, literal) + ")" }
	not := pick(w.t, " ", " ", " not ")
	switch form := upTo(w.t, 1<<30) % 10; {
	case form == 9:
		return name + " is" + not + "missing"
	case column.Type == tags.List && form < 3:
		return name + " has all (" + w.several(", ", 2, literal) + ")"
	case column.Type == tags.List:
		return name + " has " + pick(w.t, "any", "none") + list()
	case form < 2:
		return name + pick(w.t, " = ", " != ", "==", "<>") + literal()
	case form == 2:
		return name + not + "in" + list()
	case column.Type == tags.Bool:
		return name
	case form == 3:
		return name + not + "between " + literal() + " and " + literal()
	case column.Type == tags.String && form > 4:
		return name + not + pick(w.t, "contains ", "starts with ", "ends with ") + w.fragment(column)
	case (column.Type == tags.Day || column.Type == tags.Time) && form == 4:
		return fmt.Sprint(name, not, "within ", upTo(w.t, 40), pick(w.t, " days", " day"))
	}
	return name + pick(w.t, " < ", " <= ", " > ", " >= ") + literal()
}

// sample returns one of a tag's values or, now and then, the fallback.
func sample[T any](w writer, column Column, fallback T) T {
	if values := w.shop.values(column.Name); len(values) > 0 && upTo(w.t, 7) < 7 {
		return pick(w.t, values...).(T)
	}
	return fallback
}

func (w writer) quoted(text string) string {
	return rule.QuoteText(pick(w.t, text, text, text, norm.NFD.String(text), strings.ToUpper(text), strings.ToLower(text), text+" "))
}

func (w writer) fragment(column Column) string {
	runes := []rune(sample(w, column, pick(w.t, words...)))
	runes = runes[upTo(w.t, len(runes)-1):]
	return w.quoted(string(runes[:len(runes)-upTo(w.t, len(runes)-1)]))
}

func (w writer) literal(column Column) string {
	switch column.Type {
	case tags.Bool:
		return pick(w.t, "true", "false", "TRUE")
	case tags.Int:
		return w.number(decimal.NewFromInt(sample[int64](w, column, 0)), 0)
	case tags.Decimal:
		return w.number(sample(w, column, decimal.Zero), column.Scale)
	case tags.Float:
		f := sample(w, column, 0.0)
		f = pick(w.t, f, f, math.Nextafter(f, math.MaxFloat64), math.Nextafter(f, -math.MaxFloat64))
		return w.orFarOut(strconv.FormatFloat(f, 'g', -1, 64))
	case tags.Day:
		return w.day(sample(w, column, w.shop.Day))
	case tags.Time:
		return w.time(sample(w, column, w.shop.Day.Start(w.shop.Zone)))
	}
	return w.quoted(sample(w, column, pick(w.t, words...)))
}

// number returns the value, its neighbour, or something between the two.
func (w writer) number(value decimal.Decimal, scale int) string {
	nudge := decimal.New(pick[int64](w.t, 0, 0, 1, -1), -int32(scale+pick(w.t, 0, 1, 12)))
	return w.orFarOut(value.Add(nudge).String())
}

func (w writer) orFarOut(number string) string {
	if upTo(w.t, 15) != 7 {
		return number
	}
	return pick(w.t, "1e400", "-1e400", "1e-400", "-1e-400", "-0", "1e30", "-1e39", "9223372036854775808", "-9223372036854775809", "18446744073709551616")
}

func (w writer) day(day tags.Date) string {
	day = min(max(day+pick[tags.Date](w.t, 0, 0, 1, -1), firstDay), lastDay)
	if upTo(w.t, 1) == 0 {
		return "'" + day.String() + "'"
	} else if day == w.shop.Day {
		return "today"
	}
	return fmt.Sprintf("today %+d", int(day-w.shop.Day))
}

func (w writer) time(t time.Time) string {
	if upTo(w.t, 1) == 0 {
		return w.day(w.shop.dayOf(t))
	}
	t = t.Add(pick(w.t, 0, 0, time.Microsecond, -time.Microsecond, 1, -1)).In(w.shop.Zone)
	return "'" + pick(w.t, t.Format(time.RFC3339Nano), t.UTC().Format(time.RFC3339Nano),
		t.Format("2006-01-02 15:04:05.999999999"), t.Format("2006-01-02 15:04")) + "'"
}
