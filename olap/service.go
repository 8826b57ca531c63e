package olap

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/querylog"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/answers"
	"github.com/assort-dev/assort/tags"
)

const answerBytes = 32 << 20

// Service answers breakdowns.
type Service struct {
	// Headroom, if set before KeepWarm, pauses the warming of answers.
	Headroom *headroom.Governor

	deps     selection.Deps
	provider Provider       // nil for none
	zone     *time.Location // of the provider's rows, until there is a generation
	rollups  *rollup.Store  // nil for none
	answers  *answers.Store[*Answer]
	habits   habits
}

// Option gives a Service more to answer from.
type Option func(*Service)

// WithRollups lets the rollups and dictionaries of a store answer in place of raw rows.
func WithRollups(store *rollup.Store) Option { return func(s *Service) { s.rollups = store } }

// WithProvider adds sources that no build makes, whose days are those of a zone.
func WithProvider(provider Provider, zone *time.Location) Option {
	return func(s *Service) { s.provider, s.zone = provider, zone }
}

// New returns a Service over the products and sources of each generation.
func New(deps selection.Deps, options ...Option) *Service {
	if deps.Reader == nil {
		deps.Reader = selection.NewReader(deps.DB, deps.Cache)
		deps.Reader.UseLiveTable(deps.LiveTable)
	}
	s := &Service{deps: deps, answers: answers.New(answerBytes, (*Answer).size)}
	for _, option := range options {
		option(s)
	}
	return s
}

func (a *Answer) size() int {
	size := answers.Size(a.Columns) + a.Figures.size()
	if a.Previous != nil {
		size += a.Previous.size()
	}
	return size
}

func (f Figures) size() int {
	size := answers.Size(f.Total)
	for _, row := range slices.Concat(f.Rows, f.Other) {
		size += answers.Size(row)
	}
	return size
}

// Query answers a query.
func (s *Service) Query(ctx context.Context, query Query) (*Answer, error) {
	return s.query(ctx, query, true)
}

// query answers one that someone asked, or else one that is being warmed.
func (s *Service) query(ctx context.Context, query Query, asked bool) (*Answer, error) {
	scope := query.scope()
	about, err := s.open(ctx, query, scope)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(about, query)
	if err != nil {
		return nil, err
	}
	compute := func(ctx context.Context) (*Answer, error) { return s.compute(ctx, p, query.Engine) }
	var version string
	if about.source != nil {
		version = about.source.Version
	}
	if !scope.Stored() || about.source != nil && version == "" {
		return compute(ctx)
	}
	normal := query.normal()
	if asked {
		s.habits.note(normal)
	}
	return s.answers.Get(ctx, about.view.Gen.Names.Build, about.view.QuestionOf([2]any{normal, version}, append(p.fields(), rule.Tags(p.products)...)...), compute)
}

// compute answers on the forced engine, or else on the fastest that can.
func (s *Service) compute(ctx context.Context, p *plan, forced string) (answer *Answer, err error) {
	var search selection.Engine
	if forced == selection.EngineSearch {
		if search, err = s.deps.AwaitSearch(ctx, p.view.Gen); err != nil {
			return nil, err
		}
	}
	ctx, cancel := selection.WithTimeLimit(querylog.With(ctx, sync.OnceValue(p.note)))
	defer cancel()
	r := &run{Service: s, subject: p.subject, forced: forced != ""}
	if p.source == nil {
		p.products, p.rows = rule.All(p.products, p.rows), rule.Const(true)
	}
	if search != nil {
		if p.products != nil {
			if p.products, err = searched(ctx, search, p.view.Gen, p.products); err != nil {
				return nil, err
			}
		}
		defer func() {
			if answer != nil {
				answer.Engine = selection.EngineSearch
			}
		}()
	}
	if p.source == nil {
		return p.answer(ctx, r.groupProducts)
	}
	return p.answer(ctx, r.groupRows)
}

// run is the answering of one plan.
type run struct {
	*Service
	subject
	forced bool // past every cache and rollup

	narrowed string // the SQL that picks the rows of the plan's products, once it is known
}

// tagsOf returns the products' tags that a question reads, apart from its rule.
func (r *run) tagsOf(q question) (read []*tags.Tag) {
	for _, field := range q.fields() {
		if r.isTag(field) && !slices.Contains(read, field) {
			read = append(read, field)
		}
	}
	return read
}
