package similar

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// bound is one end of a range.
type bound struct {
	value  float64 // as written
	strict bool
	open   bool // there is no bound
	cost   float64

	ours, others int // of each sample's values, how many lie below the cut that it makes
}

// sorted returns the values that are not missing, in order.
func sorted(numbers []float64) []float64 {
	present := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	slices.Sort(present)
	return present
}

// ranges enters the ranges with round ends that hold nearly all examples.
func (c *contest) ranges(today tags.Date) {
	ours, others := sorted(c.ours.numbers), sorted(c.others.numbers)
	if c.presence(len(ours), len(others)); len(ours) == 0 {
		return
	}
	lows, highs := c.bounds(ours, others, -1, today), c.bounds(ours, others, 1, today)
	for _, low := range lows {
		for _, high := range highs {
			if low.open && high.open || low.strict && !high.open || high.strict && !low.open {
				continue
			}
			cost := low.cost + high.cost
			switch {
			case low.open || high.open:
			case low.value == high.value:
				cost = low.cost + 1
			default:
				cost += 2 // any sample has a greatest and a least, which is no sign of a bound
			}
			c.enter(high.ours-low.ours, high.others-low.others, cost, func() string { return c.spellRange(low, high) })
		}
	}
}

// bounds returns the candidates for the low end of a range, on side -1, or for the high.
func (c *contest) bounds(ours, others []float64, side float64, today tags.Date) []bound {
	found := []bound{{open: true}}
	if side > 0 {
		found[0].ours, found[0].others = len(ours), len(others)
	}
	add := func(b bound) {
		beyond := b.strict == (side < 0) // values equal to the bound lie below the cut
		below := func(values []float64) int {
			return sort.Search(len(values), func(i int) bool { return values[i] > b.value || values[i] == b.value && !beyond })
		}
		b.ours, b.others = below(ours), below(others)
		if !slices.ContainsFunc(found[1:], func(old bound) bool { return old.value == b.value && old.strict == b.strict }) {
			found = append(found, b)
		}
	}
	for _, left := range []int{0, 1, 2, len(ours) / 50, len(ours) / 20, len(ours) / 10, len(ours) / 5} { // examples left outside
		if left >= len(ours) {
			continue
		}
		edge := ours[left]
		if side > 0 {
			edge = ours[len(ours)-1-left]
		}
		for _, b := range c.roundings(edge, side, today) {
			add(b)
			if b.strict = true; b.value != edge && (c.tag.Type == tags.Decimal || c.tag.Type == tags.Float) {
				b.cost += 0.1
				add(b)
			}
		}
	}
	return found
}

// roundings returns a value rounded toward a side, ever more finely and at ever more cost.
func (c *contest) roundings(edge, side float64, today tags.Date) (found []bound) {
	if !c.tag.Type.Numeric() {
		day := tags.Date(edge).Start(time.UTC)
		month := tags.DateOf(time.Date(day.Year(), day.Month(), 1, 0, 0, 0, 0, time.UTC))
		if side > 0 {
			month = tags.DateOf(time.Date(day.Year(), day.Month()+1, 0, 0, 0, 0, 0, time.UTC))
		}
		found = []bound{{value: float64(month), cost: 3}}
		for _, age := range []float64{365, 180, 90, 60, 30, 14, 7} {
			if start := float64(today) - age; side < 0 && start <= edge {
				found = append(found[:1], bound{value: start, cost: 2.5})
			}
		}
		return append(found, bound{value: edge, cost: 5})
	}
	if edge*side <= 0 {
		found = append(found, bound{cost: 1.5})
	}
	if edge == 0 {
		return found
	}
	magnitude := int(math.Floor(math.Log10(math.Abs(edge))))
	for i, multiple := range []float64{5, 1, 5, 1, 1} {
		exponent := magnitude - []int{0, 0, 1, 1, 2}[i]
		if c.tag.Type == tags.Int && exponent < 0 || exponent < -300 || exponent > 300 {
			break
		}
		// The small push keeps 0.3 from being rounded down to 0.2 by the noise of floats.
		steps := side * math.Ceil(side*edge/(multiple*math.Pow10(exponent))-1e-9)
		value, _ := strconv.ParseFloat(strconv.Itoa(int(steps*multiple))+"e"+strconv.Itoa(exponent), 64)
		found = append(found, bound{value: value, cost: []float64{2, 2.5, 3.5, 4.5, 7}[i]})
	}
	if c.tag.Type == tags.Int { // such as a maker's number
		found = append(found, bound{value: edge, cost: max(9, 2.3*float64(magnitude+1))})
	}
	return found
}

func (c *contest) spellRange(low, high bound) string {
	literal := func(b bound) string {
		if c.tag.Type.Numeric() {
			if plain := strconv.FormatFloat(b.value, 'f', -1, 64); len(plain) <= 20 {
				return plain
			}
			return strconv.FormatFloat(b.value, 'e', -1, 64)
		}
		return rule.QuoteText(tags.Date(b.value).String())
	}
	equal := map[bool]string{false: "= ", true: " "}
	switch {
	case high.open:
		return c.name + " >" + equal[low.strict] + literal(low)
	case low.open:
		return c.name + " <" + equal[high.strict] + literal(high)
	case low.value == high.value:
		return c.name + " = " + literal(low)
	}
	return c.name + " between " + literal(low) + " and " + literal(high)
}
