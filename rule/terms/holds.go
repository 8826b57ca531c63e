package terms

import (
	"slices"
	"strings"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// holds tests a value against a condition on its tag alone. It may be missing
// only for a test of presence.
func holds(cond rule.Cond, value tags.Value) bool {
	switch c := cond.(type) {
	case rule.Const:
		return bool(c)
	case rule.And:
		return !slices.ContainsFunc(c, func(part rule.Cond) bool { return !holds(part, value) })
	case rule.Or:
		return slices.ContainsFunc(c, func(part rule.Cond) bool { return holds(part, value) })
	case rule.Not:
		return !holds(c.Cond, value)
	case rule.In:
		if items, isList := value.([]string); isList {
			return slices.ContainsFunc(items, func(item string) bool { return holds(c, item) })
		}
		_, found := slices.BinarySearchFunc(c.Values, value, tags.Compare)
		return found
	case rule.Range:
		return (c.From == nil || tags.Compare(value, c.From) >= 0) && (c.To == nil || tags.Compare(value, c.To) < 0)
	case rule.Match:
		return finders[c.Place](tags.Fold(value.(string)), c.Text)
	}
	return value != nil
}

var finders = map[rule.Place]func(text, part string) bool{rule.Anywhere: strings.Contains, rule.AtStart: strings.HasPrefix, rule.AtEnd: strings.HasSuffix}
