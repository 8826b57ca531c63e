package olap

import (
	"context"
	"math"
	"slices"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// groupProducts answers from the column cache if it can, and else from the day table.
func (r *run) groupProducts(ctx context.Context, q question) (*grouping, error) {
	gen, cond := r.view.Gen, rule.Lower(q.products)
	if !r.forced && r.deps.Cache != nil {
		if found, err := r.groupCached(ctx, cond, q); !selection.PassOn(ctx, selection.EngineCache, err) {
			return found, err
		}
	}
	if cond == rule.Const(false) {
		return &grouping{engine: selection.EngineClickHouse}, nil
	}
	table := relation{from: chpush.From(gen, cond, r.tagsOf(q)...), where: tosql.Where(cond), size: gen.Products, gen: gen, live: r.deps.LiveTable}
	return table.group(ctx, r.deps.DB, q)
}

func (r *run) groupCached(ctx context.Context, cond rule.Cond, q question) (*grouping, error) {
	if q.having != nil || q.within != nil || q.beyond != nil || slices.ContainsFunc(q.measures, func(m measure) bool { return m.where != rule.Const(true) }) {
		return nil, selection.ErrUnsupported
	}
	query := selection.GroupQuery{Cond: cond, Dimensions: q.dimensions, Order: q.order, Limit: q.limit}
	for _, m := range q.measures {
		if m.Fn == ratio { // a count keeps its place, and no group may be cut by that
			m.Fn, query.Order, query.Limit = selection.Count, nil, math.MaxInt
		}
		query.Measures = append(query.Measures, m.Measure)
	}
	cached, err := r.deps.Cache.Group(ctx, r.view.Gen, query)
	if err != nil {
		return nil, err
	}
	found := &grouping{engine: selection.EngineCache, groups: make([]group, len(cached.Groups)), total: group{cells: cached.Total, stored: query.Measures}}
	values := make([]tags.Value, 0, len(cached.Groups)*len(q.dimensions))
	for g, one := range cached.Groups {
		for d, stored := range one.Values {
			values = append(values, stored.Decode(q.dimensions[d]))
		}
		found.groups[g] = group{values: values[len(values)-len(one.Values):], cells: one.Cells, stored: query.Measures}
	}
	return found, nil
}

// searched restates a condition as the list of all the products that an engine selects by it.
func searched(ctx context.Context, engine selection.Engine, gen *generation.Generation, cond rule.Cond) (rule.Cond, error) {
	numbers, err := selection.ListMatches(ctx, engine, gen, rule.Lower(cond))
	if err != nil {
		return nil, err
	}
	return rule.InSet(members.NewSet(numbers)), nil
}
