package selection

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/assort-dev/assort/internal/breaker"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/querylog"
	"github.com/assort-dev/assort/rule"
)

const (
	// A search engine that hangs costs a few waits of searchPatience, and then one for each searchRest.
	searchPatience = 5 * time.Second
	searchFailures = 3
	searchRest     = 5 * time.Second
	// The search engine takes pools as lists, so ClickHouse is faster with large ones.
	searchMembers = 10_000
)

// route evaluates a plan on the forced engine, or else on the fastest that can.
func (s *Service) route(ctx context.Context, p *plan, forced string) (found matches, engine string, err error) {
	if forced == EngineSearch {
		search, err := s.deps.AwaitSearch(ctx, p.gen)
		if err != nil {
			return found, "", err
		}
		ctx, cancel := WithTimeLimit(ctx)
		defer cancel()
		found, err = p.evaluate(ctx, search)
		return found, EngineSearch, err
	}
	ctx, cancel := WithTimeLimit(ctx)
	defer cancel()
	if forced == "" {
		if s.deps.Cache != nil {
			if found, err = p.evaluate(ctx, s.deps.Cache); !PassOn(ctx, EngineCache, err) {
				return found, EngineCache, err
			}
		}
		if found, err = s.trySearch(ctx, p); !PassOn(ctx, EngineSearch, err) {
			return found, EngineSearch, err
		}
	}
	found, err = p.evaluate(querylog.With(ctx, func() querylog.Note { return NoteOf(p.compiled.Cond, p.order) }), s.table)
	return found, EngineClickHouse, err
}

// PassOn reports whether, after an engine that nobody forced returned err, the
// next should be asked. It logs a failure, which the user will not see.
func PassOn(ctx context.Context, engine string, err error) bool {
	if err == nil || ctx.Err() != nil || errors.Is(err, fault.ErrTooMany) {
		return false
	}
	if !errors.Is(err, ErrUnsupported) {
		slog.WarnContext(ctx, "an engine failed, so the next is asked", "engine", engine, "error", err)
	}
	return true
}

// trySearch uses the search engine where it beats ClickHouse and is at hand.
func (s *Service) trySearch(ctx context.Context, p *plan) (matches, error) {
	if s.deps.Search == nil || len(p.gen.Indices) == 0 || scoreLevel(p.order) >= 0 || !searchesText(p.cond) || rule.Members(p.cond) > searchMembers {
		return matches{}, ErrUnsupported
	}
	search, err := s.deps.Search(ctx, false)
	if search == nil || err != nil {
		return matches{}, ErrUnsupported
	}
	var found matches
	err = s.searchBreaker.Do(ctx, func() (err error) {
		patient, cancel := context.WithTimeout(ctx, searchPatience)
		defer cancel()
		if found, err = p.evaluate(patient, search); err == nil || errors.Is(err, ErrUnsupported) || errors.Is(err, fault.ErrTooMany) {
			return err
		}
		return fault.Unavailable("%w", err) // a wrong password, too, will fail the next request
	})
	if errors.Is(err, breaker.ErrOpen) {
		err = ErrUnsupported
	}
	return found, err
}

// SearchBreaker returns what keeps requests from a search engine that is failing.
func (s *Service) SearchBreaker() *breaker.Breaker { return s.searchBreaker }

func searchesText(cond rule.Cond) bool {
	for leaf := range rule.Leaves(cond) {
		if match, ok := leaf.(rule.Match); ok && match.Tag.Search.Text {
			return true
		}
	}
	return false
}

// AwaitSearch returns the search engine for a request that forces it.
func (d Deps) AwaitSearch(ctx context.Context, gen *generation.Generation) (Engine, error) {
	if d.Search == nil {
		return nil, fault.Invalid("there is no search engine; leave `engine` out, or turn on `search` in the config and build again")
	}
	if gen.Archived {
		return nil, fault.Invalid("the snapshots of %s are now kept in ClickHouse alone; leave `engine` out", gen.Day)
	}
	if len(gen.Indices) == 0 && gen.PlannedIndices > 0 {
		return nil, fault.Unavailable("the search engine does not hold build %d yet; leave `engine` out until a server has made its indices", gen.Names.Build)
	}
	if len(gen.Indices) == 0 {
		return nil, fault.Invalid("build %d was published without the search engine; leave `engine` out, or build again", gen.Names.Build)
	}
	search, err := d.Search(ctx, true)
	if err != nil {
		return nil, err
	} else if search == nil {
		return nil, fault.Unavailable("the search engine is not running; leave `engine` out")
	}
	return liveSorted{search, d.DayTable()}, nil
}
