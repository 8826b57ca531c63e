package tracking

import (
	"context"
	"slices"
	"sort"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// filter is a condition as a tree over plain bits. All that cannot change has
// been worked out, and is one leaf of each junction.
type filter struct {
	leaf    members.Marks
	parts   []filter // if there is no leaf: all must pass
	negated bool
}

// pass returns those among some products, of one word of bits, that pass.
func (f *filter) pass(word int, among uint64) uint64 {
	passed := among
	if f.leaf != nil {
		passed &= f.leaf[word]
	}
	for i := 0; i < len(f.parts) && passed != 0; i++ {
		passed = f.parts[i].pass(word, passed)
	}
	if f.negated {
		return among &^ passed
	}
	return passed
}

func (f *filter) passes(number uint32) bool { return f.pass(int(number/64), 1<<(number%64)) != 0 }

// filter passes only products of the catalogue. It adds the tests that it reads to tests.
func (m *Mirror) filter(ctx context.Context, cond rule.Cond, tests *[]*test) (filter, error) {
	cond = rule.Lower(cond)
	all, ok := cond.(rule.And)
	if !ok {
		all = rule.And{cond}
	}
	return m.junction(ctx, append(rule.And{rule.Const(true)}, all...), tests)
}

func (m *Mirror) junction(ctx context.Context, all []rule.Cond, tests *[]*test) (f filter, err error) {
	var fixed []rule.Cond
	for _, cond := range all {
		if !m.varies(cond) {
			fixed = append(fixed, cond)
			continue
		}
		part, err := m.part(ctx, cond, tests)
		if err != nil {
			return f, err
		}
		f.parts = append(f.parts, part)
	}
	if fixed != nil {
		f.leaf, err = m.matching(ctx, rule.All(fixed...))
	}
	return f, err
}

func (m *Mirror) varies(cond rule.Cond) bool {
	switch c := cond.(type) {
	case rule.And:
		return slices.ContainsFunc(c, m.varies)
	case rule.Or:
		return slices.ContainsFunc(c, m.varies)
	case rule.Not:
		return m.varies(c.Cond)
	case rule.Among:
		return m.standIns[c.Set] != nil
	}
	return slices.ContainsFunc(rule.Tags(cond), func(tag *tags.Tag) bool { return tag.Live })
}

// part takes a condition that varies.
func (m *Mirror) part(ctx context.Context, cond rule.Cond, tests *[]*test) (f filter, err error) {
	var t *test
	switch c := cond.(type) {
	case rule.And:
		return m.junction(ctx, c, tests)
	case rule.Or:
		none := make(rule.And, len(c))
		for i := range c {
			none[i] = rule.Not{Cond: c[i]}
		}
		return m.part(ctx, rule.Not{Cond: none}, tests)
	case rule.Not:
		f, err = m.part(ctx, c.Cond, tests)
		f.negated = !f.negated
		return f, err
	case rule.Among:
		t = m.standIns[c.Set]
	default:
		key := rule.Fingerprint(cond)
		if t = m.tests[key]; t == nil {
			t = &test{tag: rule.Tags(cond)[0], holds: judge(cond)}
			if t.passing, err = m.matching(ctx, cond); err != nil {
				return f, err
			}
			m.tests[key] = t
		}
	}
	if !slices.Contains(*tests, t) {
		*tests = append(*tests, t)
	}
	return filter{leaf: t.passing}, nil
}

// judge returns what tries a changed value against a lowered test of one tag.
func judge(cond rule.Cond) func(changes *generation.Changes, at int) bool {
	holds := func(string) bool { return true }
	switch c := cond.(type) {
	case rule.Codes:
		return func(changes *generation.Changes, at int) bool {
			code := changes.Codes[at]
			if len(c.Spans) == 1 {
				return c.Spans[0].First <= code && code <= c.Spans[0].Last
			}
			i := sort.Search(len(c.Spans), func(i int) bool { return code <= c.Spans[i].Last })
			return i < len(c.Spans) && c.Spans[i].First <= code
		}
	case rule.In:
		holds = func(text string) bool {
			_, found := slices.BinarySearchFunc(c.Values, tags.Value(text), tags.Compare)
			return found
		}
	case rule.Range:
		holds = func(text string) bool {
			return (c.From == nil || text >= c.From.(string)) && (c.To == nil || text < c.To.(string))
		}
	case rule.Match:
		holds = func(text string) bool { return c.Holds(tags.Fold(text)) }
	}
	return func(changes *generation.Changes, at int) bool {
		if len(changes.Lists) > 0 {
			return slices.ContainsFunc(changes.Lists[at], holds)
		}
		return changes.Texts[at] != "" && holds(changes.Texts[at])
	}
}
