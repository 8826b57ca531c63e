package selection

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Select answers a request.
func (s *Service) Select(ctx context.Context, request Request) (*Answer, error) {
	return s.Pager().Select(ctx, request)
}

// Pager answers the pages of one selection. It reads the rule only once, which
// for a long list of keys is half of a page's work.
type Pager struct {
	service *Service
	last    atomic.Pointer[plan]
}

// Pager returns a Pager that has answered nothing yet.
func (s *Service) Pager() *Pager { return &Pager{service: s} }

// Select answers as Service.Select would.
func (pager *Pager) Select(ctx context.Context, request Request) (*Answer, error) {
	var (
		s      = pager.service
		from   *cursor
		pinned memberships
		err    error
	)
	if request.Cursor != "" {
		if from, err = parseCursor(request.Cursor); err != nil {
			return nil, err
		}
		pinned, _ = s.pinned.GetIfPresent(from.members)
	}
	scope := Scope{Pool: request.Pool, Day: request.Day, Engine: request.Engine, Cache: request.Cache, Rules: []string{request.Rule}}
	view, err := s.deps.open(ctx, scope, from, pinned)
	if err != nil && pinned == nil {
		if pinned = s.recall(ctx, from); pinned != nil {
			view, err = s.deps.open(ctx, scope, from, pinned)
		}
	}
	if err != nil {
		return nil, err
	}
	planned := sync.OnceValues(func() (*plan, error) {
		p, err := newPlan(view, request, from, pager.last.Load())
		pager.last.Store(p)
		return p, err
	})
	compute := func(ctx context.Context) (*Answer, error) {
		p, err := planned()
		if err != nil {
			return nil, err
		}
		return s.answer(ctx, p, request)
	}
	var answer *Answer
	if scope.Stored() {
		var read []*tags.Tag
		if view.Gen.Live != nil { // or else a stored answer needs no plan
			p, err := planned()
			if err != nil {
				return nil, err
			}
			read = p.tags()
		}
		answer, err = s.answers.Get(ctx, view.Gen.Names.Build, view.QuestionOf(request, read...), compute)
	} else {
		answer, err = compute(ctx)
	}
	if err == nil && answer.Next != "" && view.pools != nil {
		s.pinned.Set(view.digest, view.pools)
	}
	return answer, err
}

func (s *Service) answer(ctx context.Context, p *plan, request Request) (*Answer, error) {
	reader := s.deps.Reader
	if request.Engine != "" {
		reader = reader.uncached()
	}
	if p.scorer != nil && p.limit > 0 {
		var err error
		if p.scoring, err = reader.scoring(ctx, p.gen, p.scorer); err != nil {
			return nil, err
		}
	}
	found, engine, err := s.route(ctx, p, request.Engine)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Count: found.Count, Day: p.gen.Day.String(), Engine: engine}
	if p.gen.Catalogue.Parent != "" {
		answer.Parents = new(uint64)
		if *answer.Parents, err = reader.parents(ctx, p.gen, found.settled(ctx, p, engine)); err != nil {
			return nil, err
		}
	}
	if request.Funnel {
		answer.Funnel = make([]FunnelStep, len(p.steps))
		for i, step := range p.compiled.Steps {
			answer.Funnel[i] = FunnelStep{Condition: step.Text, Count: found.funnel[i]}
		}
	}
	hits := found.Hits
	if len(hits) > p.limit {
		hits = hits[:p.limit]
		answer.Next = cursor{build: p.gen.Names.Build, members: p.members, binding: p.binding(), Position: hits[p.limit-1].Position}.String()
	}
	answer.Columns = make([]string, len(p.columns))
	for i, tag := range p.columns {
		answer.Columns[i] = tag.Name
	}
	answer.Items, err = s.items(ctx, p, hits, request.Engine == "")
	if err != nil || !request.Shares || len(hits) == 0 {
		return answer, err
	}
	scored, err := p.scoring.explain(ctx, p.gen, numbersOf(hits))
	for i := range scored {
		answer.Items[i].Shares = scored[i].Shares
	}
	return answer, err
}

// matches is all that one engine says of a plan.
type matches struct {
	Page   // with one hit past the limit, if there is one
	funnel []uint64
	by     Engine
}

// evaluate asks an engine no more than the plan needs.
func (p *plan) evaluate(ctx context.Context, engine Engine) (found matches, err error) {
	found.by = engine
	paged := p.limit > 0 && p.cond != rule.Const(false)
	if paged {
		if scoreLevel(p.order) >= 0 {
			engine = scoredEngine{engine, p.scoring}
		}
		query := PageQuery{Cond: p.cond, Order: p.order, After: p.after, Limit: p.limit + 1}
		if found.Page, err = engine.Page(ctx, p.gen, query); err != nil {
			return found, err
		}
	}
	steps := p.steps
	if paged && len(steps) <= 1 {
		found.funnel = []uint64{found.Count}
		return found, nil
	}
	if len(steps) == 0 {
		steps = []rule.Cond{p.cond}
	}
	found.funnel = make([]uint64, len(steps))
	if end := slices.Index(steps, rule.Cond(rule.Const(false))); end >= 0 {
		steps = steps[:end] // nothing is left from there on
	}
	if len(steps) > 0 {
		counts, err := engine.Counts(ctx, p.gen, steps)
		if err != nil {
			return found, err
		}
		copy(found.funnel, counts)
	}
	found.Count = found.funnel[len(found.funnel)-1]
	return found, nil
}
