package olap

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// sheet is the groups that one period of an answer shows.
type sheet struct {
	rows, other []group
	total       group
}

// answer asks the plan's questions, and orders, cuts and decodes their groups.
func (p *plan) answer(ctx context.Context, engine asker) (*Answer, error) {
	answer := &Answer{Columns: p.columns, Day: p.view.Gen.Day.String()}
	ask := func(ctx context.Context, q question) (*grouping, error) {
		found, err := engine.withTotal(ctx, q)
		if err != nil {
			return nil, err
		}
		if answer.Engine == "" {
			answer.Engine, answer.Rollup = found.engine, found.rollup
		}
		if answer.Approximate = answer.Approximate || found.approximate; len(q.dimensions) == 0 {
			found.groups = []group{found.total}
		}
		return found, nil
	}
	now, top, err := p.present(ctx, ask)
	if err != nil {
		return nil, err
	}
	answer.Truncated = max(len(now.rows), len(now.other)) > p.shown
	now.rows, now.other = first(now.rows, p.shown), first(now.other, p.shown)
	if answer.Figures, err = p.formatSheet(now); err != nil || p.earlier == nil {
		return answer, err
	}
	before, err := p.past(ctx, ask, now, top)
	if err != nil {
		return nil, err
	}
	answer.Previous = &Previous{From: p.earlier.first.String(), To: p.earlier.last.String()}
	answer.Previous.Figures, err = p.formatSheet(before)
	return answer, err
}

// withTotal asks for the total apart if groups are filtered, since ClickHouse
// leaves it out when it sees that none can pass.
func (ask asker) withTotal(ctx context.Context, q question) (*grouping, error) {
	if !q.total || q.having == nil && q.within == nil {
		return ask(ctx, q)
	}
	whole := q.by(nil)
	whole.having, whole.within, q.total = nil, nil, false
	total, err := ask(ctx, whole)
	if err != nil {
		return nil, err
	}
	found, err := ask(ctx, q)
	if err == nil {
		found.total = total.total
	}
	return found, err
}

func first(groups []group, n int) []group { return groups[:min(len(groups), n)] }

// sorted returns a question's groups in its order. It computes only the figures
// that the order needs, as most groups may never be shown.
func (q question) sorted(groups []group) (_ []group, err error) {
	figures := make([][]tags.Value, len(q.order)) // by level and group
	for l, level := range q.order {
		figures[l] = make([]tags.Value, len(groups))
		for g, group := range groups {
			if level.Column < len(q.dimensions) {
				figures[l][g] = group.values[level.Column]
			} else if figures[l][g], err = q.figure(group, level.Column-len(q.dimensions)); err != nil {
				return nil, err
			}
		}
	}
	order := make([]int, len(groups))
	for g := range order {
		order[g] = g
	}
	slices.SortFunc(order, func(a, b int) (result int) {
		for l := 0; l < len(q.order) && result == 0; l++ {
			result = compare(figures[l][a], figures[l][b], q.order[l].Descending)
		}
		return result
	})
	return pick(groups, order), nil
}

// compare puts missing values last in both directions.
func compare(a, b tags.Value, descending bool) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case descending:
		return tags.Compare(b, a)
	}
	return tags.Compare(a, b)
}

// figure computes one measure of a group.
func (q question) figure(g group, m int) (tags.Value, error) {
	asked := q.measures[m]
	switch {
	case asked.Fn == ratio:
		over, err := q.figure(g, asked.over)
		if err != nil {
			return nil, err
		}
		per, err := q.figure(g, asked.per)
		return divide(over, per), err
	case g.cells == nil:
		return figure(asked.Measure, selection.Cell{})
	}
	return figure(g.stored[m], g.cells[m])
}

func (p *plan) formatSheet(s sheet) (figures Figures, err error) {
	times, _ := p.split()
	if figures.Rows, err = p.format(p.columns, s.rows); err != nil {
		return figures, err
	}
	if len(s.other) > 0 {
		if figures.Other, err = p.format(pick(p.columns, times), s.other); err != nil {
			return figures, err
		}
	}
	total, err := p.format(nil, []group{{cells: s.total.cells, stored: s.total.stored}})
	if err != nil {
		return figures, err
	}
	figures.Total = total[0]
	return figures, nil
}

// format returns groups as rows, with their values under labels.
func (p *plan) format(labels []string, groups []group) ([]map[string]any, error) {
	zone, rows := p.view.Gen.Zone.Location, make([]map[string]any, len(groups))
	for i, g := range groups {
		rows[i] = make(map[string]any, len(g.values)+len(p.measures))
		for d, value := range g.values {
			rows[i][labels[d]] = tags.JSON(value, zone)
		}
		for m, measure := range p.measures {
			value, err := p.figure(g, m)
			if err != nil {
				return nil, err
			}
			rows[i][measure.figure.Name] = tags.JSON(value, zone)
		}
	}
	return rows, nil
}
