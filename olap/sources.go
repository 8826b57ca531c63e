package olap

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// Provider describes rows that no build makes, as they are now.
//
// From must have generation.DayColumn if the rows have a time, and no
// generation.NumberColumn: products are found by the key, which may be "" if
// the rows have none. Answers are stored under the Version, unless that is "".
type Provider interface {
	Names() []string
	// Events returns nil for a name that is not one of its own.
	Events(ctx context.Context, name string) (*generation.Events, error)
}

func (q Query) scope() selection.Scope {
	scope := selection.Scope{Pool: q.Pool, Day: q.Day, Engine: q.Engine, Cache: q.Cache, Rules: []string{q.Rule, q.Where}}
	for _, measure := range q.Measures {
		scope.Rules = append(scope.Rules, measure.Where)
	}
	return scope
}

// open finds what a query is about.
func (s *Service) open(ctx context.Context, query Query, scope selection.Scope) (about subject, err error) {
	about.view, err = s.deps.Open(ctx, scope)
	if query.Source == "" || tags.Key(query.Source) == productsSource {
		return about, err
	}
	unbuilt := errors.Is(err, fault.ErrConflict)
	if err != nil && !unbuilt {
		return about, err
	}
	names := []string{productsSource}
	if !unbuilt {
		// A snapshot has its own day's tags, and the rows are those known now.
		if about.owner = about.view.Gen; query.Pool != "" && query.Day != "" {
			if about.owner, err = s.deps.Generations.Current(ctx); err != nil {
				return about, err
			}
		}
		if about.source = about.owner.Source(query.Source); about.source != nil {
			return about, nil
		}
		for _, source := range about.owner.Sources {
			names = append(names, source.Name)
		}
	}
	about.owner = nil
	if s.provider != nil {
		var failure error
		if about.source, failure = s.provider.Events(ctx, query.Source); failure != nil {
			return about, failure
		}
		names = append(names, s.provider.Names()...)
	}
	switch {
	case unbuilt && (about.source == nil || strings.TrimSpace(query.Rule) != "" || query.Pool != ""):
		return about, err
	case unbuilt:
		about.view = &selection.View{Gen: &generation.Generation{
			Day: tags.DateOf(time.Now().In(s.zone)), Zone: generation.Zone{Location: s.zone}, Catalogue: tags.NewCatalogue(),
		}}
	case about.source == nil:
		slices.Sort(names[1:])
		return about, fault.Invalid("unknown source %.80q; use one of %s%s", query.Source, strings.Join(names, ", "), suggest.Hint(query.Source, names))
	}
	return about, nil
}
