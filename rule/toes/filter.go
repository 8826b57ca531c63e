// Package toes translates a lowered rule into a query for the search engine,
// and finds the indices that the query needs to ask.
//
// A translation is exact or it is refused. Running it is the job of package
// searchengine.
package toes

import (
	"fmt"

	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

// The limits of a query: the stricter engine's, at its default settings.
const (
	maxClauses = 1024
	maxDepth   = 30
	maxTerms   = 65_536 // in one clause
)

type object = search.Object

// Translator translates conditions over one catalogue.
type Translator struct {
	packing map[string]searchdoc.Terms
	live    Live
}

// New returns a Translator for a catalogue that espush has planned.
func New(catalogue *tags.Catalogue) *Translator {
	return &Translator{packing: searchdoc.Packing(catalogue)}
}

// Filter returns the query for the products that meet cond, which has been
// through rule.Lower. An error says why the search engine cannot answer it.
func (t *Translator) Filter(cond rule.Cond) (search.Object, error) {
	if err := checkMembers(cond); err != nil {
		return nil, err
	}
	s, err := t.set(cond)
	if err != nil {
		return nil, err
	}
	if s.complement {
		s = intersect(test("term", searchdoc.KindField, searchdoc.Product), s)
	}
	switch {
	case s.clauses > maxClauses:
		return nil, fmt.Errorf("the rule takes %d clauses, and the search engine allows %d", s.clauses, maxClauses)
	case s.depth >= maxDepth: // the caller wraps the query in one more
		return nil, fmt.Errorf("the rule nests %d deep, and the search engine allows %d", s.depth, maxDepth-1)
	}
	return s.query, nil
}

// set is the products that query matches or, if complement is set, all others.
// Since query itself only ever matches products, negations need no clause of
// their own, and the complement is taken at most once, at the top.
type set struct {
	query          object
	complement     bool
	clauses, depth int
}

var nothing = set{query: object{"match_none": object{}}, clauses: 1, depth: 1}

func test(kind, field string, argument any) set {
	return set{query: object{kind: object{field: argument}}, clauses: 1, depth: 1}
}

func (s set) not() set {
	s.complement = !s.complement
	return s
}

func (t *Translator) set(cond rule.Cond) (set, error) {
	switch c := cond.(type) {
	case rule.Const:
		if c {
			return nothing.not(), nil
		}
		return nothing, nil
	case rule.Not:
		s, err := t.set(c.Cond)
		return s.not(), err
	case rule.And:
		return t.combine(intersect, c)
	case rule.Or:
		return t.combine(unite, c)
	case rule.Among:
		return among(c), nil
	}
	return t.overlaid(cond, rule.Tags(cond)[0])
}

// test translates a test of one tag, as the documents that it names hold it.
func (t *Translator) test(cond rule.Cond) (set, error) {
	switch c := cond.(type) {
	case rule.Codes:
		return t.codes(c)
	case rule.Present:
		return present(c.Tag)
	case rule.In:
		return keywords(c)
	case rule.Range:
		return keywordRange(c)
	case rule.Match:
		return substring(c)
	}
	return set{}, fmt.Errorf("the search engine has no test for %T", cond)
}

func (t *Translator) combine(join func(...set) set, conds []rule.Cond) (set, error) {
	sets := make([]set, len(conds))
	for i, cond := range conds {
		var err error
		if sets[i], err = t.set(cond); err != nil {
			return set{}, err
		}
	}
	return join(sets...), nil
}

func intersect(sets ...set) set {
	if len(sets) == 1 {
		return sets[0]
	}
	var (
		all           set
		inside, apart []object
	)
	for _, s := range sets {
		all.clauses, all.depth = all.clauses+s.clauses, max(all.depth, s.depth+1)
		if s.complement {
			apart = append(apart, s.query)
		} else {
			inside = append(inside, s.query)
		}
	}
	switch {
	case inside == nil:
		all.query, all.complement = object{"bool": object{"should": apart}}, true
	case apart == nil:
		all.query = object{"bool": object{"filter": inside}}
	default:
		all.query = object{"bool": object{"filter": inside, "must_not": apart}}
	}
	return all
}

// unite reuses sets.
func unite(sets ...set) set {
	if len(sets) == 0 {
		return nothing
	}
	for i := range sets {
		sets[i] = sets[i].not()
	}
	return intersect(sets...).not()
}

// NotIndexed reports that the search engine holds too little of a tag for a
// purpose, such as "sort by".
func NotIndexed(tag *tags.Tag, purpose string) error {
	return fmt.Errorf("the search engine was not given what it needs to %s %q; "+
		"leave `engine` out, or add the tag to `search.index` and build again", purpose, tag.Name)
}
