package selection

import (
	"context"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
)

// listedShare is the part of a catalogue up to which listing a rule's matches is
// quicker than walking all products in order until a page of them match.
const listedShare = 8

// liveSorted is the search engine for pages in the order of a live tag. The
// engine cannot sort products exactly by their children, so it says which match
// and ClickHouse puts those in order.
type liveSorted struct {
	Engine
	table DayTable
}

func (e liveSorted) Page(ctx context.Context, gen *generation.Generation, query PageQuery) (Page, error) {
	if gen.Live.Changed(tagsOfOrder(query.Order)...) == nil {
		return e.Engine.Page(ctx, gen, query)
	}
	counts, err := e.Counts(ctx, gen, []rule.Cond{query.Cond})
	if err != nil {
		return Page{}, err
	}
	if counts[0] <= gen.Products/listedShare {
		matching, err := ListMatches(ctx, e.Engine, gen, query.Cond)
		if err != nil {
			return Page{}, err
		}
		query.Cond = rule.InSet(members.NewSet(matching))
		return e.table.Page(ctx, gen, query)
	}
	page := Page{Count: counts[0]}
	walk := PageQuery{Cond: rule.Const(true), Order: query.Order, After: query.After, Limit: min(2*listedShare*query.Limit, MaxLimit)}
	for {
		run, err := e.table.Page(ctx, gen, walk)
		if err != nil {
			return Page{}, err
		}
		matching, err := ListMatches(ctx, e.Engine, gen, rule.All(query.Cond, rule.InSet(members.SetOf(numbersOf(run.Hits)...))))
		if err != nil {
			return Page{}, err
		}
		for _, hit := range run.Hits {
			if matching.Contains(hit.Number) && len(page.Hits) < query.Limit {
				page.Hits = append(page.Hits, hit)
			}
		}
		if len(page.Hits) == query.Limit || len(run.Hits) < walk.Limit {
			return page, nil
		}
		walk.After, walk.Limit = &run.Hits[walk.Limit-1].Position, MaxLimit
	}
}
