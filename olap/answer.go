package olap

import (
	"slices"

	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// answer orders, cuts and decodes an engine's groups.
func (p *plan) answer(groups selection.Groups, engine string) (*Answer, error) {
	rows := groups.Groups
	if len(p.Dimensions) == 0 {
		rows = []selection.Group{{Cells: groups.Total}}
	}
	order, err := p.sort(rows)
	if err != nil {
		return nil, err
	}
	answer := &Answer{
		Columns:   p.columns,
		Rows:      make([]map[string]any, min(len(rows), p.shown)),
		Truncated: len(rows) > p.shown,
		Day:       p.gen.Day.String(),
		Engine:    engine,
	}
	for i := range answer.Rows {
		if answer.Rows[i], err = p.format(rows[order[i]]); err != nil {
			return nil, err
		}
	}
	answer.Total, err = p.format(selection.Group{Cells: groups.Total})
	return answer, err
}

// sort returns the groups' positions in the plan's order. It computes only
// the figures that the order needs, as most groups may never be shown.
func (p *plan) sort(groups []selection.Group) (order []int, err error) {
	figures := make([][]tags.Value, len(p.Order)) // by level and group; nil for a dimension
	for l, level := range p.Order {
		m := level.Column - len(p.Dimensions)
		if m < 0 {
			continue
		}
		figures[l] = make([]tags.Value, len(groups))
		for g, group := range groups {
			if figures[l][g], err = figure(p.Measures[m], group.Cells[m]); err != nil {
				return nil, err
			}
		}
	}
	order = make([]int, len(groups))
	for g := range order {
		order[g] = g
	}
	slices.SortFunc(order, func(a, b int) (result int) {
		for l := 0; l < len(p.Order) && result == 0; l++ {
			level := p.Order[l]
			if figures[l] != nil {
				result = compare(figures[l][a], figures[l][b], tags.Compare, level.Descending)
			} else {
				result = compare(groups[a].Values[level.Column], groups[b].Values[level.Column], selection.Stored.Compare, level.Descending)
			}
		}
		return result
	})
	return order, nil
}

// compare puts the zero value, which is missing, last in both directions.
func compare[T comparable](a, b T, present func(a, b T) int, descending bool) int {
	var missing T
	switch {
	case a == missing && b == missing:
		return 0
	case a == missing:
		return 1
	case b == missing:
		return -1
	case descending:
		return present(b, a)
	}
	return present(a, b)
}

func (p *plan) format(group selection.Group) (map[string]any, error) {
	row := make(map[string]any, len(group.Values)+len(group.Cells))
	for d, value := range group.Values {
		row[p.columns[d]] = value.JSON(p.gen, p.Dimensions[d])
	}
	for m, cell := range group.Cells {
		value, err := figure(p.Measures[m], cell)
		if err != nil {
			return nil, err
		}
		row[p.columns[len(p.Dimensions)+m]] = tags.JSON(value, p.gen.Zone.Location)
	}
	return row, nil
}
