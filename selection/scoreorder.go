package selection

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/internal/ordered"
	"github.com/assort-dev/assort/tags"
)

// scoreLevel returns where an order has a score, or -1.
func scoreLevel(order []Order) int {
	return slices.IndexFunc(order, func(level Order) bool { return level.Scorer != nil })
}

// unscored returns the query that reads all that q needs but its scores.
func (q ScanQuery) unscored() ScanQuery {
	columns := slices.DeleteFunc(q.Columns(), func(tag *tags.Tag) bool { return tag.Storage.Column == ScoreName })
	return ScanQuery{Cond: q.Cond, Tags: columns, Matched: q.Matched}
}

// fill puts the scores into a batch of the unscored query, to make it one of q.
func (s *scoring) fill(q ScanQuery, batch *Batch) {
	var scores []uint64
	for i, tag := range q.Columns() {
		if tag == s.Tag {
			if scores == nil {
				scores = s.codes(batch.Numbers)
			}
			batch.Columns = slices.Insert(batch.Columns, i, vector.Vector{U64: scores})
		}
	}
}

// scanScored is Scan for an order with a score. No engine can sort by that, so
// all matches are read.
func (r *Reader) scanScored(ctx context.Context, gen *generation.Generation, query ScanQuery, visit Visitor) error {
	s, err := r.scoring(ctx, gen, query.Order[scoreLevel(query.Order)].Scorer)
	if err != nil {
		return err
	}
	batch, err := r.gatherAll(ctx, gen, query.unscored())
	if err != nil {
		return err
	}
	s.fill(query, &batch)
	query.sorter(visit)(batch)
	return nil
}

// scoredEngine has an engine find the matches, and puts them in an order with a score.
type scoredEngine struct {
	Engine
	scoring *scoring
}

func (e scoredEngine) Page(ctx context.Context, gen *generation.Generation, query PageQuery) (Page, error) {
	// Levels after the key decide nothing, but a position has them all.
	scan := ScanQuery{Cond: query.Cond}
	for _, level := range query.Order {
		scan.Tags = append(scan.Tags, level.Tag)
	}
	batch, err := e.gather(ctx, gen, scan.unscored())
	if err != nil {
		return Page{}, err
	}
	known, err := e.scoring.reader.Keys(ctx, gen)
	if err != nil {
		return Page{}, err
	}
	e.scoring.fill(scan, &batch)
	levels := make([]ordered.Level, len(query.Order))
	for i, level := range query.Order {
		levels[i] = ordered.Level{Values: &batch.Columns[i], Descending: level.Descending}
	}
	var after func(row int) bool
	if from := query.After; from != nil {
		rank := known.Rank(known.Number(from.Key))
		after = func(row int) bool {
			for i, level := range query.Order {
				if value := StoredAt(level.Tag, &batch.Columns[i], row); value != from.Sort[i] {
					reversed := level.Descending || value.Missing() || from.Sort[i].Missing()
					return value.Compare(from.Sort[i]) > 0 != reversed
				}
			}
			return known.Rank(batch.Numbers[row]) > rank
		}
	}
	page := Page{Count: uint64(len(batch.Numbers))}
	for _, row := range ordered.First(batch.Ranks, levels, query.Limit, after) {
		hit := Hit{Number: batch.Numbers[row], Position: Position{Key: known.Key(batch.Numbers[row]), Sort: make([]Stored, len(levels))}}
		for i, level := range query.Order {
			hit.Sort[i] = StoredAt(level.Tag, &batch.Columns[i], row)
		}
		page.Hits = append(page.Hits, hit)
	}
	return page, context.Cause(ctx)
}

func (e scoredEngine) gather(ctx context.Context, gen *generation.Generation, query ScanQuery) (Batch, error) {
	switch engine := e.Engine.(type) {
	case Gatherer:
		return gatherFrom(ctx, engine, gen, query)
	case DayTable:
	default:
		matches, err := ListMatches(ctx, engine, gen, query.Cond)
		if err != nil {
			return Batch{}, err
		}
		query.Cond = rule.Lower(rule.InSet(members.NewSet(matches)))
	}
	return e.scoring.reader.gatherTable(ctx, gen, query)
}

// Fetch implements Fetcher, for the score alone.
func (s *scoring) Fetch(_ context.Context, _ *generation.Generation, hits []Hit, wanted []*tags.Tag) ([][]tags.Value, error) {
	values := make([][]tags.Value, len(wanted))
	if t := slices.Index(wanted, s.Tag); t >= 0 {
		for _, code := range s.codes(numbersOf(hits)) {
			values[t] = append(values[t], s.Tag.Decode(code))
		}
	}
	return values, nil
}
