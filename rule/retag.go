package rule

import "github.com/assort-dev/assort/tags"

// Retag restates a Cond that is not yet lowered over other tags of the same
// types: the same values, stored somewhere else.
func Retag(cond Cond, moved func(*tags.Tag) *tags.Tag) Cond {
	return rewrite(cond, func(test Cond) Cond {
		switch t := test.(type) {
		case Present:
			return Present{moved(t.Tag)}
		case In:
			return In{moved(t.Tag), t.Values}
		case Range:
			return Range{moved(t.Tag), t.From, t.To}
		case Match:
			return Match{moved(t.Tag), t.Place, t.Text}
		}
		panic("rule: a lowered condition cannot be moved to other tags")
	})
}
