package olap

import (
	"context"
	"errors"
	"slices"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// summingCost is how many rows can be read raw in the time that it takes to sum one up for a rollup.
const summingCost = 3

func cost(reading *rollup.Reading) uint64 { return reading.Cells + summingCost*reading.Unread }

// groupRolled answers from the rollup that has least to read, or declines.
func (r *run) groupRolled(ctx context.Context, db *clickhouse.DB, shelf *rollup.Shelf, q question) (*grouping, error) {
	var best *rollup.Reading
	for _, candidate := range shelf.Of(r.source) {
		if !suits(candidate, q) {
			continue
		}
		if reading := candidate.Over(q.days.first, q.days.last); cost(&reading) <= reading.Rows && (best == nil || cost(&reading) < cost(best)) {
			best = &reading
		}
	}
	// A snapshot's products are not those that the rollups know.
	if best == nil || q.products != nil && r.view.Gen.Catalogue != r.owner.Catalogue {
		return nil, selection.ErrUnsupported
	}
	found, err := r.groupCells(ctx, db, *best, q)
	if err == nil {
		found.rollup = best.Name
	}
	return found, err
}

// groupCells answers from this process's copy of a rollup, and else from ClickHouse's.
func (r *run) groupCells(ctx context.Context, db *clickhouse.DB, reading rollup.Reading, q question) (*grouping, error) {
	cells := &relation{from: reading.From(), where: q.days.sql(), size: cost(&reading), stored: map[*tags.Tag]*tags.Tag{}, rollup: reading.Rollup}
	visitors := slices.ContainsFunc(q.measures, func(m measure) bool { return m.Fn == selection.CountDistinct })
	if held := r.rollups.Copy(reading, visitors); held != nil {
		if found, err := groupCopied(cells.inLane(ctx), r.deps.DB.Lanes, held, q); !errors.Is(err, selection.ErrUnsupported) {
			return found, err
		}
	}
	for _, field := range slices.Concat(q.fields(), rule.Tags(q.products)) {
		if cells.stored[field] = reading.Dimension(field); cells.stored[field] == nil && !isGrain(field) {
			cells.stored[field] = at(field, "") // only its states are read
		}
	}
	if q.products != nil {
		cells.where += " AND " + rollup.PlaceColumn + " != 0 AND " + cells.test(q.products)
	}
	return cells.group(ctx, db, q)
}

// suits reports whether a rollup gives the same answer to a question as the raw rows.
func suits(r *rollup.Rollup, q question) bool {
	tested, grouped := []rule.Cond{q.products, q.rows}, q.dimensions
	if q.beyond != nil {
		grouped = slices.Concat(grouped, q.beyond.fields)
	}
	for _, m := range q.measures {
		if tested = append(tested, m.where); !measurable(r, m) {
			return false
		}
	}
	all := rule.And(tested)
	return (q.products == nil || r.KnowsProducts()) && rule.Members(all) == 0 &&
		!slices.ContainsFunc(slices.Concat(grouped, rule.Tags(all)), func(field *tags.Tag) bool {
			return r.Dimension(field) == nil && (!isGrain(field) || grain(field.Name) == hourly)
		})
}

func measurable(r *rollup.Rollup, m measure) bool {
	if m.Of == nil {
		return true
	}
	// The values of a dimension are in the cells, though not how often each row has them.
	states, kept := r.StatesOf(m.Of), r.Dimension(m.Of) != nil
	kept = kept && states == rollup.States{}
	switch m.Fn {
	case selection.Count:
		return kept || states.Count != ""
	case selection.CountDistinct:
		return kept || states.Set != ""
	case selection.Min, selection.Max:
		return kept || states.Min != ""
	case selection.Sum, selection.Avg:
		return states.Sum != ""
	}
	return false
}

// Rollups describes the rollups being served.
func (s *Service) Rollups(ctx context.Context) (*rollup.Status, error) {
	if s.rollups == nil {
		return &rollup.Status{Settled: true, Rollups: []rollup.Summary{}}, nil
	}
	return s.rollups.Status(ctx)
}
