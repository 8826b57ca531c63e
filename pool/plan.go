package pool

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// plan is a Definition, checked against a round's generation and pools.
type plan struct {
	definition *Definition
	rule       rule.Cond
	require    rule.Cond // the pool's own
	order      []selection.Order
	caps       []capPlan
	uses       []snapshot.Use
}

// compile returns a fault.ErrInvalid if and only if the definition is at fault.
func (r *round) compile(d *Definition) (p *plan, err error) {
	p = &plan{definition: d}
	if p.rule, err = r.condition("rule", d.Rule, &p.uses); err != nil {
		return nil, err
	}
	if p.require, err = r.condition("require", d.Require, &p.uses); err != nil {
		return nil, err
	}
	scorer, err := selection.ResolveScore(r.gen.Catalogue, d.Score)
	if err != nil {
		return nil, err
	}
	if p.order, err = scorer.ResolveSort(r.gen.Catalogue, d.Order()); err != nil {
		return nil, err
	}
	p.caps = make([]capPlan, len(d.Caps))
	for i, limit := range d.Caps {
		if p.caps[i], err = planCap(r.gen.Catalogue, limit); err != nil {
			return nil, fault.Invalid("caps[%d]: %w", i, err)
		}
	}
	return p, nil
}

// condition adds to uses the members that its `in pool` tests were given.
func (r *round) condition(field, text string, uses *[]snapshot.Use) (rule.Cond, error) {
	compiled, err := selection.Compile(r.gen, text, func(pool string, day *tags.Date) (*members.Set, error) {
		list, err := r.resolve(pool, day)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(*uses, func(use snapshot.Use) bool { return use.Pool == pool && valueOf(use.Day) == valueOf(day) }) {
			*uses = append(*uses, snapshot.Use{Pool: pool, Day: day, Members: list})
		}
		if r.mirror != nil && day == nil {
			return r.mirror.Variable(pool, list), nil
		}
		return list.Set(), nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return compiled.Cond, nil
}

// resolve sees the pools as the round has left them so far, snapshots that it
// is about to take included.
func (r *round) resolve(pool string, day *tags.Date) (*members.List, error) {
	if r.like != nil && day != nil {
		for _, use := range r.like.Uses {
			if use.Pool == pool && valueOf(use.Day) == valueOf(day) {
				return use.Members, nil
			}
		}
	}
	switch e := r.entries[pool]; {
	case e != nil && day == nil:
		return e.served(), nil
	case e != nil && *day == e.record.Day:
		return e.record.Members, nil
	case day != nil:
		_, list, err := r.deps.Snapshots.Frozen(r.ctx, pool, *day)
		return list, err
	}
	switch row, err := lookUpPool(r.deps.Store.DB(r.ctx), pool); {
	case err != nil:
		return nil, err
	case row != nil:
		return nil, unpublished(fault.Invalid, pool)
	}
	return nil, fault.Invalid("unknown pool %.80q%s", pool, suggest.Hint(pool, slices.Sorted(maps.Keys(r.entries))))
}

func unpublished(kind func(string, ...any) error, pool string) error {
	return kind("pool %q is not published, so it has no members; publish it first", pool)
}

// requirement is as much of both requires as can be evaluated.
type requirement struct {
	cond  rule.Cond
	doubt string // why some of it cannot; "" if all can
	uses  []snapshot.Use
}

// requirement takes each top-level `and` condition by itself, so that one tag
// gone does not switch the others off.
func (r *round) requirement(d *Definition) (req requirement, err error) {
	var conds []rule.Cond
	for _, part := range []struct{ field, text string }{{"require in the configuration", r.require}, {"require", d.Require}} {
		cond, err := r.condition(part.field, part.text, &req.uses)
		if err == nil {
			conds = append(conds, cond)
			continue
		}
		if !errors.Is(err, fault.ErrInvalid) {
			return req, err
		}
		req.doubt = err.Error()
		for _, step := range snapshot.TopConditions(part.text) {
			if cond, err := r.condition(part.field, step, &req.uses); err == nil {
				conds = append(conds, cond)
			} else if !errors.Is(err, fault.ErrInvalid) {
				return req, err
			}
		}
	}
	req.cond = rule.All(conds...)
	return req, nil
}

const unverifiable = "no product can join while a require cannot be evaluated: "

// diagnose returns a plan of a published pool, or else the flag that it earns.
func (r *round) diagnose(e *entry) (*plan, requirement, *Flag, error) {
	req, err := r.requirement(&e.record.Definition)
	if err != nil {
		return nil, req, nil, err
	}
	if req.doubt != "" {
		return nil, req, &Flag{Kind: Unverified, Reason: unverifiable + req.doubt}, nil
	}
	p, err := r.compile(&e.record.Definition)
	if err == nil {
		p.among(e.record.Offers)
		err = r.checkTypes(e.Types)
	}
	if errors.Is(err, fault.ErrInvalid) {
		return nil, req, &Flag{Kind: Broken, Reason: err.Error()}, nil
	}
	return p, req, nil, err
}

// checkTypes catches a tag that is still accepted but means something else, as
// when a price to sort by has become text.
func (r *round) checkTypes(published map[string]tags.Type) error {
	for _, name := range slices.Sorted(maps.Keys(published)) {
		tag, was := r.gen.Catalogue.Lookup(name), published[name]
		if tag != nil && tag.Type != was && (!tag.Type.Numeric() || !was.Numeric()) {
			return fault.Invalid("the type of tag %q has changed from %s to %s; check the pool, and publish it again", tag.Name, was, tag.Type)
		}
	}
	return nil
}
