package selection

import (
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// plan is a Request, checked against one generation.
type plan struct {
	gen      *generation.Generation
	members  uint64 // the digest of the pools in view
	text     string // of the rule
	compiled *rule.Compiled
	cond     rule.Cond   // lowered
	steps    []rule.Cond // lowered; none unless a funnel is wanted
	scorer   *Scorer     // nil for none
	scoring  *scoring    // nil unless there are products to score
	order    []Order
	columns  []*tags.Tag
	limit    int
	after    *Position
}

// newPlan takes what it can from the plan of the page before, which may be nil.
func newPlan(view *View, request Request, from *cursor, before *plan) (p *plan, err error) {
	p = &plan{gen: view.Gen, members: view.digest, text: request.Rule}
	if p.limit, err = CheckLimit(request.Limit, DefaultLimit, MaxLimit); err != nil {
		return nil, err
	}
	if before != nil && before.text == p.text && before.gen.Catalogue == p.gen.Catalogue && before.members == p.members {
		p.compiled = before.compiled
	} else if p.compiled, err = view.Compile(request.Rule); err != nil {
		return nil, err
	}
	p.cond = rule.Lower(rule.All(view.Within, p.compiled.Cond))
	if request.Funnel {
		within := view.Within
		for _, step := range p.compiled.Steps {
			p.steps, within = append(p.steps, rule.Lower(rule.All(within, step.Cond))), nil
		}
	}
	if p.scorer, err = ResolveScore(p.gen.Catalogue, request.Score); err != nil {
		return nil, err
	}
	if request.Shares && p.scorer == nil {
		return nil, fault.Invalid("shares are those of a score's parts, so give `score` too")
	}
	if p.order, err = p.scorer.ResolveSort(p.gen.Catalogue, request.Sort); err != nil {
		return nil, err
	}
	if err = p.resolveColumns(request.Columns); err != nil {
		return nil, err
	}
	if from != nil {
		p.after, err = from.resume(p.binding(), p.order)
	}
	return p, err
}

// ResolveSort checks the entries of a sort, such as "-price", against a catalogue.
func ResolveSort(catalogue *tags.Catalogue, entries []string) ([]Order, error) {
	return (*Scorer)(nil).ResolveSort(catalogue, entries)
}

// ResolveSort checks a sort that may name the score. The Scorer may be nil.
func (s *Scorer) ResolveSort(catalogue *tags.Catalogue, entries []string) (order []Order, err error) {
	for _, entry := range entries {
		name, descending := ParseSort(entry)
		tag, err := s.find(catalogue, name)
		switch {
		case err != nil:
			return nil, fault.Invalid("sort: %w", err)
		case tag.Type == tags.List:
			return nil, fault.Invalid("sort: %q is a list, and lists have no order; sort by a tag with one value for each product", tag.Name)
		case sortLevel(order, tag) >= 0:
			continue // its first mention settled every tie that it can
		case len(order) == MaxSort:
			return nil, fault.Invalid("sort has more than %d tags", MaxSort)
		}
		level := Order{Tag: tag, Descending: descending}
		if s != nil && tag == s.Tag {
			level.Scorer = s
		}
		order = append(order, level)
	}
	return order, nil
}

// sortLevel returns the position of a tag in an order, or -1.
func sortLevel(order []Order, tag *tags.Tag) int {
	return slices.IndexFunc(order, func(level Order) bool { return level.Tag == tag })
}

func (p *plan) resolveColumns(names []string) (err error) {
	if len(names) == 0 {
		names = p.usualColumns()
	}
	if p.columns, err = p.scorer.ResolveColumns(p.gen.Catalogue, names); err != nil {
		return err
	}
	return CheckCells(p.limit, len(p.columns))
}

func (p *plan) usualColumns() []string {
	names := UsualColumns(p.gen.Catalogue)
	for _, step := range p.compiled.Steps {
		for _, tag := range rule.Tags(step.Cond) {
			names = append(names, tag.Name)
		}
	}
	for _, level := range p.order {
		names = append(names, level.Tag.Name)
	}
	if p.scorer != nil {
		names = append(names, ScoreName)
	}
	for _, tag := range p.scorer.Tags() {
		names = append(names, tag.Name)
	}
	return names
}
