package rule

import (
	"cmp"
	"slices"

	"github.com/assort-dev/assort/tags"
)

// All returns the simplest Cond that holds where all of conds do. It passes
// over nil ones.
func All(conds ...Cond) Cond { return join(false, conds) }

// rewrite replaces each test of a tag in cond, and simplifies what results.
func rewrite(cond Cond, replace func(test Cond) Cond) Cond {
	each := func(conds []Cond) []Cond {
		replaced := make([]Cond, len(conds))
		for i, cond := range conds {
			replaced[i] = rewrite(cond, replace)
		}
		return replaced
	}
	switch c := cond.(type) {
	case Const, Among:
		return c
	case And:
		return join(false, each(c))
	case Or:
		return join(true, each(c))
	case Not:
		return negate(rewrite(c.Cond, replace))
	}
	return replace(cond)
}

func negate(cond Cond) Cond {
	switch c := cond.(type) {
	case Const:
		return !c
	case Not:
		return c.Cond
	}
	return Not{cond}
}

// join returns the Or, or else the And, of conds that are each simple already.
func join(or bool, conds []Cond) Cond {
	flat := make([]Cond, 0, len(conds))
	for _, cond := range conds {
		if constant, ok := cond.(Const); ok {
			if bool(constant) == or {
				return constant
			}
		} else if inner, ok := cond.(Or); ok && or {
			flat = append(flat, inner...)
		} else if inner, ok := cond.(And); ok && !or {
			flat = append(flat, inner...)
		} else if cond != nil {
			flat = append(flat, cond)
		}
	}
	switch flat = mergeSets(or, flat); {
	case len(flat) == 0:
		return Const(!or)
	case len(flat) == 1:
		return flat[0]
	case or:
		return Or(flat)
	}
	return And(flat)
}

// mergeSets makes one test of the sets that an Or allows for one tag, or that
// an And forbids. It reuses conds.
func mergeSets(or bool, conds []Cond) []Cond {
	if len(conds) < 2 {
		return conds
	}
	signed := func(cond Cond) Cond {
		if or {
			return cond
		}
		return negate(cond)
	}
	type subject struct {
		tag   *tags.Tag
		coded bool
	}
	type group struct {
		position int
		sets     []Cond
	}
	groups := map[subject]group{}
	kept := conds[:0]
	for _, cond := range conds {
		var about subject
		if _, negated := cond.(Not); negated != or {
			switch set := signed(cond).(type) {
			case In:
				about = subject{set.Tag, false}
			case Codes:
				about = subject{set.Tag, true}
			}
		}
		g, seen := groups[about]
		if !seen {
			g.position, kept = len(kept), append(kept, cond)
		}
		if about.tag != nil {
			groups[about] = group{g.position, append(g.sets, signed(cond))}
		}
	}
	for about, g := range groups {
		if len(g.sets) > 1 {
			kept[g.position] = signed(union(about.tag, g.sets))
		}
	}
	return kept
}

// union takes sets that are all In or all Codes.
func union(tag *tags.Tag, sets []Cond) Cond {
	var (
		values []tags.Value
		spans  []Span
	)
	for _, set := range sets {
		if in, ok := set.(In); ok {
			values = append(values, in.Values...)
		} else {
			spans = append(spans, set.(Codes).Spans...)
		}
	}
	if values != nil {
		return In{tag, sortedSet(values)}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	merged := spans[:0]
	for _, span := range spans {
		merged = addSpan(merged, span.First, span.Last+1)
	}
	return Codes{tag, merged}
}

func sortedSet(values []tags.Value) []tags.Value {
	slices.SortFunc(values, tags.Compare)
	return slices.CompactFunc(values, func(a, b tags.Value) bool { return tags.Compare(a, b) == 0 })
}

// addSpan adds the codes from first up to but not including end, if there are
// any. No span in spans may start after first.
func addSpan(spans []Span, first, end uint64) []Span {
	if first >= end {
		return spans
	}
	if n := len(spans); n > 0 && first <= spans[n-1].Last+1 {
		spans[n-1].Last = max(spans[n-1].Last, end-1)
		return spans
	}
	return append(spans, Span{first, end - 1})
}
