// Package searchengine answers selections from a generation's indices in
// Elasticsearch or OpenSearch. What the indices cannot answer exactly is
// selection.ErrUnsupported.
//
// Translating rules is the job of package toes, and filling the indices that
// of package espush.
package searchengine

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/toes"
	"github.com/assort-dev/assort/selection"
)

type object = search.Object

type engine struct {
	client   *search.Client
	children *espush.Children // nil to send all live values with each query
	wait     bool
}

// New returns the engine that asks client.
func New(client *search.Client) selection.Engine { return engine{client: client} }

// Counts sends one count for each step, all in one request.
func (e engine) Counts(ctx context.Context, gen *generation.Generation, steps []rule.Cond) (counts []uint64, err error) {
	err = e.exactly(ctx, gen, rule.And(steps), func(translator *toes.Translator) (err error) {
		counts, err = e.counts(ctx, gen, translator, steps)
		return err
	})
	return counts, err
}

func (e engine) counts(ctx context.Context, gen *generation.Generation, translator *toes.Translator, steps []rule.Cond) ([]uint64, error) {
	queries := make([]search.Query, len(steps))
	// The last is the largest, so a refusal comes soonest from that end.
	for i := range slices.Backward(steps) {
		var err error
		if queries[i], err = countQuery(gen, translator, rule.All(steps[:i+1]...)); err != nil {
			return nil, err
		}
	}
	// Once no index can hold a match, none can at any later step.
	queries = slices.DeleteFunc(queries, func(q search.Query) bool { return len(q.Indices) == 0 })
	counts := make([]uint64, len(steps))
	if len(queries) == 0 {
		return counts, nil
	}
	results, err := e.search(ctx, queries...)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		counts[i] = result.Hits.Total.Value
	}
	return counts, nil
}

func countQuery(gen *generation.Generation, translator *toes.Translator, cond rule.Cond) (search.Query, error) {
	if len(gen.Indices) == 0 {
		return search.Query{}, selection.Unsupported("the search engine does not hold build %d", gen.Names.Build)
	}
	filter, err := translator.Filter(cond)
	if err != nil {
		return search.Query{}, selection.Unsupported("%v", err)
	}
	return search.Query{
		Indices: toes.Indices(gen, cond),
		Body:    object{"query": object{"constant_score": object{"filter": filter}}, "size": 0, "track_total_hits": true},
	}, nil
}

func (e engine) search(ctx context.Context, queries ...search.Query) ([]search.Result, error) {
	results, err := e.client.Search(ctx, queries...)
	refused, _ := errors.AsType[*search.Error](err)
	switch {
	case refused != nil && refused.Status == http.StatusRequestEntityTooLarge:
		return nil, selection.Unsupported("the rule and its pools are larger than the search engine takes in a request; leave `engine` out")
	case search.CausedBy(err, "too_many_clauses", "too_many_nested_clauses"):
		// The engine may rewrite one clause as several, or have a lower limit set.
		return nil, selection.Unsupported("the rule has too many conditions: %v", err)
	case search.CausedBy(err, "index_not_found_exception"):
		return nil, fault.Unavailable("the search engine no longer holds this build; leave `engine` out until a server has made its indices again: %w", err)
	}
	return results, err
}
