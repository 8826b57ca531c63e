package olap

import (
	"fmt"
	"slices"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// holds tests single values against a condition that is not lowered and names no pool.
func holds(cond rule.Cond, valueOf func(*tags.Tag) tags.Value) bool {
	switch c := cond.(type) {
	case nil:
		return true
	case rule.Const:
		return bool(c)
	case rule.And:
		return !slices.ContainsFunc(c, func(part rule.Cond) bool { return !holds(part, valueOf) })
	case rule.Or:
		return slices.ContainsFunc(c, func(part rule.Cond) bool { return holds(part, valueOf) })
	case rule.Not:
		return !holds(c.Cond, valueOf)
	case rule.Present:
		return valueOf(c.Tag) != nil
	case rule.In:
		value, found := valueOf(c.Tag), false
		if value != nil {
			_, found = slices.BinarySearchFunc(c.Values, value, tags.Compare)
		}
		return found
	case rule.Range:
		value := valueOf(c.Tag)
		return value != nil && (c.From == nil || tags.Compare(value, c.From) >= 0) && (c.To == nil || tags.Compare(value, c.To) < 0)
	case rule.Match:
		text, _ := valueOf(c.Tag).(string)
		return rule.HoldsForText(c, text)
	}
	panic(fmt.Sprintf("olap: a %T cannot be tested on values", cond))
}
