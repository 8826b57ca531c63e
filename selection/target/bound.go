package target

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// longestNumber is written out. Only a float can be longer, and takes an exponent.
const longestNumber = 45

// coarsen turns a time into its day, where the rule compares it with days.
func (d *dial) coarsen(value tags.Value) tags.Value {
	instant, isTime := value.(time.Time)
	if !isTime {
		return value
	}
	was := d.test.Values[d.moved()]
	if _, err := tags.ParseDate(was.Text); err == nil || was.Kind != rule.TextLiteral {
		return tags.DateOf(instant.In(d.gen.Zone.Location))
	}
	return value
}

// set moves the bound so that it keeps last and not next, which may be nil. A
// bound that was relative to today stays so.
func (d *dial) set(last, next tags.Value) Threshold {
	test := d.test
	test.Values = slices.Clone(test.Values)
	if test.Op != rule.OpBetween && test.Op != rule.OpWithin {
		test.Op = map[string]rule.Op{Highest: rule.OpAtLeast, Lowest: rule.OpAtMost}[d.keep]
	}
	bound, threshold := &test.Values[d.moved()], tags.JSON(last, d.gen.Zone.Location)
	switch day, isDay := last.(tags.Date); {
	case isDay && test.Op == rule.OpWithin:
		bound.Days = int(d.gen.Day - day)
		bound.Text = strconv.Itoa(bound.Days)
	case isDay && bound.Kind == rule.TodayLiteral:
		bound.Days = int(day - d.gen.Day)
	case d.tag.Type.Numeric():
		number := tags.AsDecimal(last)
		if next != nil {
			number = roundest(number, tags.AsDecimal(next))
		}
		text := number.String()
		if len(text) > longestNumber {
			text = strconv.FormatFloat(number.InexactFloat64(), 'e', -1, 64)
		}
		*bound, threshold = rule.Literal{Kind: rule.NumberLiteral, Text: text}, json.Number(text)
	default:
		*bound = rule.Literal{Kind: rule.TextLiteral, Text: threshold.(string)}
	}
	return Threshold{Threshold: threshold, Condition: spell(&test), Rule: d.before + spell(&test) + d.after}
}

// roundest returns the number with the fewest digits from kept toward cut, short of cut itself.
func roundest(kept, cut decimal.Decimal) decimal.Decimal {
	largest := decimal.Max(kept.Abs(), cut.Abs())
	for places := -int32(largest.NumDigits()) - largest.Exponent(); ; places++ {
		rounded := kept.RoundFloor(places)
		if kept.LessThan(cut) {
			rounded = kept.RoundCeil(places)
		}
		// A float's neighbours are too close for a number between them to be told apart.
		apart := rounded.InexactFloat64() != cut.InexactFloat64()
		if rounded.Equal(kept) || apart && rounded.Cmp(cut) == kept.Cmp(cut) {
			return rounded
		}
	}
}
