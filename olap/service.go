package olap

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/answers"
)

const answerBytes = 32 << 20

// Service answers breakdowns.
type Service struct {
	deps    selection.Deps
	table   dayTable
	answers *answers.Store[*Answer]
}

// New returns a Service.
func New(deps selection.Deps) *Service {
	return &Service{
		deps:  deps,
		table: dayTable{selection.DayTable{DB: deps.DB}},
		answers: answers.New(answerBytes, func(answer *Answer) int {
			size := answers.Size(answer.Columns) + answers.Size(answer.Total)
			for _, row := range answer.Rows {
				size += answers.Size(row)
			}
			return size
		}),
	}
}

// Query answers a query.
func (s *Service) Query(ctx context.Context, query Query) (*Answer, error) {
	scope := selection.Scope{Pool: query.Pool, Day: query.Day, Engine: query.Engine, Cache: query.Cache, Rules: []string{query.Rule, query.Where}}
	view, err := s.deps.Open(ctx, scope)
	if err != nil {
		return nil, err
	}
	compute := func(ctx context.Context) (*Answer, error) {
		p, err := newPlan(view, query)
		if err != nil {
			return nil, err
		}
		groups, engine, err := s.route(ctx, view.Gen, p.GroupQuery, query.Engine)
		if err != nil {
			return nil, err
		}
		return p.answer(groups, engine)
	}
	if !scope.Stored() {
		return compute(ctx)
	}
	return s.answers.Get(ctx, view.Gen.Names.Build, view.Question(query), compute)
}

// route groups on the forced engine, or else on the fastest that can.
func (s *Service) route(ctx context.Context, gen *generation.Generation, query selection.GroupQuery, forced string) (groups selection.Groups, engine string, err error) {
	var search selection.Engine
	if forced == selection.EngineSearch {
		if search, err = s.deps.AwaitSearch(ctx, gen); err != nil {
			return groups, "", err
		}
	}
	ctx, cancel := selection.WithTimeLimit(ctx)
	defer cancel()
	if search != nil {
		numbers, err := matching(ctx, search, gen, query.Cond)
		if err != nil {
			return groups, "", err
		}
		query.Cond = rule.InSet(members.NewSet(numbers))
		groups, err = s.table.Group(ctx, gen, query)
		return groups, selection.EngineSearch, err
	}
	if forced == "" && s.deps.Cache != nil {
		if groups, err = s.deps.Cache.Group(ctx, gen, query); !selection.PassOn(ctx, selection.EngineCache, err) {
			return groups, selection.EngineCache, err
		}
	}
	groups, err = s.table.Group(ctx, gen, query)
	return groups, selection.EngineClickHouse, err
}

// matching returns the numbers of all the products that an engine selects.
func matching(ctx context.Context, engine selection.Engine, gen *generation.Generation, cond rule.Cond) (*roaring.Bitmap, error) {
	numbers := roaring.New()
	query := selection.PageQuery{Cond: cond, Limit: selection.MaxLimit}
	for more := cond != rule.Const(false); more; {
		page, err := engine.Page(ctx, gen, query)
		if err != nil {
			return nil, err
		}
		for _, hit := range page.Hits {
			numbers.Add(hit.Number)
		}
		if more = len(page.Hits) == query.Limit; more {
			query.After = &page.Hits[query.Limit-1].Position
		}
	}
	return numbers, nil
}
