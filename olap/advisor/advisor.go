// Package advisor suggests settings that would speed up the slowest queries in
// ClickHouse's log. It changes nothing: each suggestion is lines for assort.yaml.
package advisor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/querylog"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/selection"
)

// Examined is how many of the slowest queries are looked at.
const Examined = 200

// The kinds of suggestions.
const (
	SortKey     = "sort_key"
	SkipIndex   = "skip_index"
	Rollup      = "rollup"
	SearchIndex = "search_index"
)

// Tuning is what the log suggests.
type Tuning struct {
	Queries     int              `json:"queries" doc:"How many were looked at: the slowest 200 that ClickHouse answered in the last 7 days."`
	Seconds     float64          `json:"seconds" doc:"What those took together."`
	Suggestions []Recommendation `json:"suggestions" doc:"The one that bears on most time first."`
}

// Recommendation is one change to assort.yaml, which takes effect with the next build.
type Recommendation struct {
	Kind     string   `json:"kind" enum:"sort_key,skip_index,rollup,search_index" doc:"What is suggested."`
	Source   string   `json:"source" doc:"The source that it is for, or products."`
	Names    []string `json:"names" doc:"The columns or tags."`
	Reason   string   `json:"reason" doc:"Why it would help, in a sentence."`
	Config   string   `json:"config" doc:"The lines of assort.yaml that apply it, with what the setting holds now."`
	Evidence Evidence `json:"evidence" doc:"The queries that it bears on."`
}

// Evidence sums up some of the slowest queries.
type Evidence struct {
	Queries  int     `json:"queries" doc:"How many they are."`
	Seconds  float64 `json:"seconds" doc:"What they took together."`
	Slowest  float64 `json:"slowest" doc:"The longest that one took, in seconds."`
	RowsRead uint64  `json:"rows_read" doc:"The rows that they read together."`
}

func (e *Evidence) add(entry querylog.Entry) {
	e.Queries, e.RowsRead = e.Queries+1, e.RowsRead+entry.RowsRead
	e.Seconds, e.Slowest = e.Seconds+entry.Took.Seconds(), max(e.Slowest, entry.Took.Seconds())
}

func (e Evidence) String() string {
	return fmt.Sprintf("%d of the slowest queries, which took %v together,", e.Queries, time.Duration(e.Seconds*float64(time.Second)).Round(time.Millisecond))
}

// Advisor gives advice on one ClickHouse.
type Advisor struct {
	DB          *clickhouse.DB
	Generations selection.Generations
	Rollups     func(context.Context) (*rollup.Status, error)
	Search      search.Config
}

// Advise reads the log, and holds it against what is being served.
func (a *Advisor) Advise(ctx context.Context) (*Tuning, error) {
	ctx, cancel := selection.WithTimeLimit(ctx)
	defer cancel()
	gen, err := a.Generations.Current(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := querylog.Slowest(ctx, a.DB, Examined)
	if err != nil {
		return nil, fmt.Errorf("read the query log: %w", err)
	}
	rollups, err := a.Rollups(ctx)
	if err != nil {
		return nil, err
	}
	advice := &Tuning{Queries: len(entries), Suggestions: []Recommendation{}}
	for _, entry := range entries {
		advice.Seconds += entry.Took.Seconds()
	}
	for _, source := range gen.Sources {
		own := slices.DeleteFunc(slices.Clone(entries), func(e querylog.Entry) bool { return e.Source != source.Name })
		if !source.Stored || len(own) == 0 {
			continue
		}
		rolled, err := a.adviseRollups(ctx, gen, source, rollups.Rollups, own)
		if err != nil {
			return nil, fmt.Errorf("size up rollups of %s: %w", source.Name, err)
		}
		advice.Suggestions = slices.Concat(advice.Suggestions, adviseLayout(source, own), rolled)
	}
	if a.Search.On() {
		advice.Suggestions = append(advice.Suggestions, adviseSearch(gen, a.Search.Index, entries)...)
	}
	slices.SortStableFunc(advice.Suggestions, func(a, b Recommendation) int { return cmp.Compare(b.Evidence.Seconds, a.Evidence.Seconds) })
	return advice, nil
}

// candidate is names that some queries have in common.
type candidate struct {
	names []string
	Evidence
}

// rank gathers the evidence for each list of names that a query gives. It
// returns those that are more than one query's, with the most time first.
func rank(entries []querylog.Entry, lists func(querylog.Entry) [][]string) []*candidate {
	var ranked []*candidate
	for _, entry := range entries {
		for _, names := range lists(entry) {
			i := slices.IndexFunc(ranked, func(c *candidate) bool { return slices.Equal(c.names, names) })
			if i < 0 {
				i, ranked = len(ranked), append(ranked, &candidate{names: names})
			}
			ranked[i].add(entry)
		}
	}
	ranked = slices.DeleteFunc(ranked, func(c *candidate) bool { return c.Queries < 2 })
	slices.SortStableFunc(ranked, func(a, b *candidate) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return ranked
}

// isOwn reports whether a source stores a column itself.
func isOwn(source *generation.Events, name string) bool {
	column := source.Columns.Lookup(name)
	return column != nil && source.LookupOf(column) == nil
}
