package rule

import (
	"cmp"
	"slices"
	"sort"

	"github.com/assort-dev/assort/tags"
)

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
