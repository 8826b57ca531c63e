package olap

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// dayTable is ClickHouse as a selection.Grouper. It declines nothing.
type dayTable struct{ selection.DayTable }

func (d dayTable) Group(ctx context.Context, gen *generation.Generation, query selection.GroupQuery) (result selection.Groups, err error) {
	if query.Cond == rule.Const(false) {
		return selection.Groups{Total: make([]selection.Cell, len(query.Measures))}, nil
	}
	where := tosql.Where(query.Cond)
	if len(query.Dimensions) > 0 {
		if result.Groups, err = d.read(ctx, gen, where, query); err != nil {
			return result, err
		}
		if len(result.Groups) < query.Limit && addsUp(query) {
			result.Total = addUp(result.Groups, len(query.Measures))
			return result, nil
		}
	}
	total, err := d.read(ctx, gen, where, selection.GroupQuery{Measures: query.Measures})
	if result.Total = make([]selection.Cell, len(query.Measures)); len(total) > 0 {
		result.Total = total[0].Cells
	}
	return result, err
}

func (d dayTable) read(ctx context.Context, gen *generation.Generation, where string, query selection.GroupQuery) (groups []selection.Group, err error) {
	s := newStatement(gen, query)
	err = d.Read(ctx, s.sql(where), func(block []vector.Vector, row int) { groups = append(groups, s.read(block, row)) })
	if err != nil {
		return nil, fmt.Errorf("group products: %w", err)
	}
	return groups, nil
}

// addsUp reports whether the total follows from the groups, which spares a second pass.
func addsUp(query selection.GroupQuery) bool {
	return !slices.ContainsFunc(query.Dimensions, func(tag *tags.Tag) bool { return tag.Type == tags.List }) &&
		!slices.ContainsFunc(query.Measures, func(measure selection.Measure) bool {
			return measure.Fn == selection.CountDistinct || measure.Fn == selection.Percentile
		})
}

func addUp(groups []selection.Group, measures int) []selection.Cell {
	totals := make([]selection.Cell, measures)
	for m := range totals {
		total := &totals[m]
		total.Sum = new(big.Int)
		for _, group := range groups {
			cell := group.Cells[m]
			total.Count += cell.Count
			if cell.Sum != nil {
				total.Sum.Add(total.Sum, cell.Sum)
			}
			if compare(cell.Low, total.Low, selection.Stored.Compare, false) < 0 {
				total.Low = cell.Low
			}
			if cell.High.Compare(total.High) > 0 {
				total.High = cell.High
			}
		}
	}
	return totals
}
