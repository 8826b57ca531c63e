package olap

import (
	"cmp"
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// mostCopiedGroups is where it pays that ClickHouse sorts and cuts the groups before they are decoded.
const mostCopiedGroups = 50_000

// copied is a question's groups over this process's copy of a rollup.
type copied struct {
	*rollup.Copy
	kinds  []rollup.Kind
	groups [][]copiedCell
	values [][]tags.Value // of each group
}

// copiedCell locates a cell in the columns of a copy.
type copiedCell struct{ day, cell, kind uint32 }

// groupCopied answers a question that suits a rollup from its copy, or declines.
func groupCopied(ctx context.Context, protection *lanes.Lanes, held *rollup.Copy, q question) (*grouping, error) {
	leave, err := protection.Enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	cells, kinds, err := held.Kinds(ctx)
	if err != nil {
		return nil, err
	}
	c := &copied{Copy: held, kinds: kinds}
	if !c.split(q, cells) {
		return nil, selection.ErrUnsupported
	}
	// The total comes last.
	groups, stored, width := make([]group, len(c.groups)+1), make([]selection.Measure, len(q.measures)), len(q.measures)
	all := make([]selection.Cell, len(groups)*width)
	for g := range groups {
		groups[g] = group{cells: all[g*width : (g+1)*width], stored: stored}
	}
	for m, asked := range q.measures {
		if stored[m] = asked.Measure; held.Dimension(asked.Of) != nil {
			stored[m].Of = held.Dimension(asked.Of)
		}
		if err := c.measure(ctx, asked, func(g int) *selection.Cell { return &groups[g].cells[m] }); err != nil {
			return nil, err
		}
	}
	for g, values := range c.values {
		groups[g].values = values
	}
	found := &grouping{engine: selection.EngineCache, groups: groups[:len(c.groups)], total: groups[len(c.groups)]}
	if q.having != nil {
		found.groups = slices.DeleteFunc(found.groups, func(g group) bool {
			return !holds(q.having, func(figure *tags.Tag) tags.Value {
				value, failure := q.figure(g, slices.IndexFunc(q.measures, func(m measure) bool { return m.figure == figure }))
				err = cmp.Or(err, failure)
				return value
			})
		})
	}
	return found, err
}

// passing says, by kind, whether its cells pass a condition.
func (c *copied) passing(cond rule.Cond) []bool {
	var items []*rollup.Item
	valueOf := func(field *tags.Tag) tags.Value { return items[c.Position(field)].Value }
	passes := make([]bool, len(c.kinds))
	for k, kind := range c.kinds {
		items = kind.Items
		passes[k] = holds(cond, valueOf)
	}
	return passes
}

// series numbers the kinds from 0, alike where they agree on the question's dimensions, and -1 where it leaves them out.
func (c *copied) series(q question) (series []int, count int) {
	conds := rule.And{q.rows, q.products}
	if q.within != nil {
		conds = append(conds, q.within.cond(q.within.fields))
	}
	if q.beyond != nil {
		conds = append(conds, rule.Not{Cond: q.beyond.cond(q.beyond.fields)})
	}
	series, count = make([]int, len(c.kinds)), 1
	for k, passes := range c.passing(conds) {
		if !passes || q.products != nil && !c.kinds[k].Known {
			series[k] = -1
		}
	}
	type branch struct {
		series int
		item   *rollup.Item
	}
	for _, field := range slices.DeleteFunc(slices.Clone(q.dimensions), isGrain) {
		numbers, position := map[branch]int{}, c.Position(field)
		for k, kind := range c.kinds {
			if b := (branch{series[k], kind.Items[position]}); b.series >= 0 {
				if _, found := numbers[b]; !found {
					numbers[b] = len(numbers)
				}
				series[k] = numbers[b]
			}
		}
		count = len(numbers)
	}
	return series, count
}

// split puts the cells in their groups, unless those are too many.
func (c *copied) split(q question, kinds [][]uint32) bool {
	series, count := c.series(q)
	each := func(visit func(group int, cell copiedCell)) bool {
		open, groups := make([]int, count), 0 // each series' group in the present period, from 1
		for d, day := range c.Days {
			if d > 0 && slices.ContainsFunc(q.dimensions, func(field *tags.Tag) bool {
				return isGrain(field) && grain(field.Name).start(day) > c.Days[d-1]
			}) {
				clear(open)
			}
			for cell, kind := range kinds[d] {
				if s := series[kind]; s >= 0 {
					if open[s] == 0 {
						groups++
						open[s] = groups
					}
					visit(open[s]-1, copiedCell{uint32(d), uint32(cell), kind})
				}
			}
			if groups > mostCopiedGroups {
				return false
			}
		}
		return true
	}
	var sizes []int
	cells := 0
	if !each(func(g int, _ copiedCell) {
		if g == len(sizes) {
			sizes = append(sizes, 0)
		}
		sizes[g]++
		cells++
	}) {
		return false
	}
	room := make([]copiedCell, cells)
	c.groups, c.values = make([][]copiedCell, len(sizes)), make([][]tags.Value, len(sizes))
	for g, size := range sizes {
		c.groups[g], room = room[:0:size], room[size:]
	}
	each(func(g int, cell copiedCell) { c.groups[g] = append(c.groups[g], cell) })
	for g, cells := range c.groups {
		c.values[g] = make([]tags.Value, len(q.dimensions))
		for d, field := range q.dimensions {
			if isGrain(field) {
				c.values[g][d] = grain(field.Name).start(c.Days[cells[0].day])
			} else {
				c.values[g][d] = c.kinds[cells[0].kind].Items[c.Position(field)].Value
			}
		}
	}
	return true
}
