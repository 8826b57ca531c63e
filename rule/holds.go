package rule

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/assort-dev/assort/tags"
)

// Holds tests one row against a Cond that is not lowered and names no pool.
func Holds(cond Cond, valueOf func(*tags.Tag) tags.Value) bool {
	switch c := cond.(type) {
	case Const:
		return bool(c)
	case And:
		return !slices.ContainsFunc(c, func(part Cond) bool { return !Holds(part, valueOf) })
	case Or:
		return slices.ContainsFunc(c, func(part Cond) bool { return Holds(part, valueOf) })
	case Not:
		return !Holds(c.Cond, valueOf)
	case Codes, Among:
		panic(fmt.Sprintf("rule: a %T cannot be tested on values", cond))
	}
	switch value := valueOf(tagOf(cond)).(type) {
	case nil:
		return false
	case []string:
		return slices.ContainsFunc(value, func(item string) bool { return HoldsForText(cond, item) })
	default:
		return holdsForValue(cond, value)
	}
}

func holdsForValue(test Cond, value tags.Value) bool {
	switch t := test.(type) {
	case In:
		_, found := slices.BinarySearchFunc(t.Values, value, tags.Compare)
		return found
	case Range:
		return (t.From == nil || tags.Compare(value, t.From) >= 0) && (t.To == nil || tags.Compare(value, t.To) < 0)
	case Match:
		return t.Holds(tags.Fold(value.(string)))
	}
	return true
}

// InSpans reports whether a code lies in one of spans, which are sorted and apart.
func InSpans(spans []Span, code uint64) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].Last >= code })
	return i < len(spans) && spans[i].First <= code
}

// HoldsForText reports whether a lowered test of a tag that is stored as text
// holds for one text, or list item.
func HoldsForText(test Cond, text string) bool {
	if text == "" {
		return false
	}
	switch t := test.(type) {
	case In:
		_, found := slices.BinarySearchFunc(t.Values, text, func(value tags.Value, text string) int { return cmp.Compare(value.(string), text) })
		return found
	case Range:
		return (t.From == nil || text >= t.From.(string)) && (t.To == nil || text < t.To.(string))
	case Match:
		return t.Holds(tags.Fold(text))
	}
	return true
}

// Holds reports whether a text that is folded already passes the test.
func (m Match) Holds(folded string) bool {
	switch m.Place {
	case AtStart:
		return strings.HasPrefix(folded, m.Text)
	case AtEnd:
		return strings.HasSuffix(folded, m.Text)
	}
	return strings.Contains(folded, m.Text)
}
