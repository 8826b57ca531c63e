package toes

import (
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Indices returns those of gen's indices that can hold a product that meets
// cond, which has been through rule.Lower. There may be none.
func Indices(gen *generation.Generation, cond rule.Cond) []string {
	levels := map[*tags.Tag]int{}
	for level, name := range gen.Catalogue.Category {
		// Only for text is a leaf's path sure to be the tag's very value, and only until that changes.
		if tag := gen.Catalogue.Lookup(name); tag.Type == tags.String && gen.Live.Of(tag).Len() == 0 {
			levels[tag] = level
		}
	}
	var names []string
	needed := make([]bool, len(gen.Indices))
	for _, leaf := range gen.Leaves {
		if len(names) == len(gen.Indices) {
			break
		}
		if !needed[leaf.Index] && (category{levels, leaf.Path}).judge(cond) != never {
			needed[leaf.Index], names = true, append(names, gen.Indices[leaf.Index])
		}
	}
	slices.Sort(names)
	return names
}

// verdict is how a condition fares over all the products of a category.
type verdict int

const (
	never verdict = iota - 1
	maybe
	always
)

type category struct {
	levels map[*tags.Tag]int
	path   []string
}

func (c category) judge(cond rule.Cond) verdict {
	switch t := cond.(type) {
	case rule.Const:
		return surely(bool(t))
	case rule.Not:
		return -c.judge(t.Cond)
	case rule.And:
		least := always
		for _, part := range t {
			least = min(least, c.judge(part))
		}
		return least
	case rule.Or:
		most := never
		for _, part := range t {
			most = max(most, c.judge(part))
		}
		return most
	case rule.Codes:
		return c.test(t.Tag, func(text string) bool {
			at, found := slices.BinarySearch(t.Tag.Storage.Dictionary, text)
			return found && rule.InSpans(t.Spans, uint64(at)+1)
		})
	case rule.Present, rule.In, rule.Range, rule.Match:
		return c.test(rule.Tags(cond)[0], func(text string) bool { return rule.HoldsForText(cond, text) })
	}
	return maybe
}

func (c category) test(tag *tags.Tag, passes func(text string) bool) verdict {
	level, known := c.levels[tag]
	if !known {
		return maybe
	}
	return surely(c.path[level] != "" && passes(c.path[level]))
}

func surely(holds bool) verdict {
	if holds {
		return always
	}
	return never
}
