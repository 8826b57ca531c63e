package olap

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// maxGroups bounds the groups of a question whose every group is needed.
const maxGroups = 500_000

// question is one grouping of a subject's rows. A plan may need several. None
// of its conditions is lowered, as that depends on where the rows are read.
type question struct {
	products rule.Cond // nil lets in the rows of unknown products too
	rows     rule.Cond
	days     span

	dimensions  []*tags.Tag
	measures    []measure
	approximate bool
	total       bool

	having rule.Cond // over the measures' figures; nil for none
	within *choice   // of groups, by some of the dimensions
	beyond *choice   // keeps the rows that are in any group but these

	// An engine may leave out the groups past the first limit in this order.
	order []selection.GroupOrder
	limit int
}

// asker answers questions about one subject.
type asker func(ctx context.Context, q question) (*grouping, error)

// grouping answers a question.
type grouping struct {
	groups []group // in any order
	total  group

	engine, rollup string
	approximate    bool
}

// group is the rows that share a value of each dimension.
type group struct {
	values []tags.Value
	cells  []selection.Cell    // by measure; nil if it has no rows
	stored []selection.Measure // what the cells are of, as the engine stores it
}

// fields lists all that a question reads, apart from its rule.
func (q question) fields() (fields []*tags.Tag) {
	fields = slices.Concat(q.dimensions, rule.Tags(q.rows))
	if q.beyond != nil {
		fields = append(fields, q.beyond.fields...)
	}
	for _, m := range q.measures {
		if fields = append(fields, rule.Tags(m.where)...); m.Of != nil {
			fields = append(fields, m.Of)
		}
	}
	return fields
}

// by returns the question with only the dimensions at some positions, in as much of its order as is left.
func (q question) by(positions []int) question {
	var order []selection.GroupOrder
	for _, level := range q.order {
		if level.Column >= len(q.dimensions) {
			level.Column += len(positions) - len(q.dimensions)
		} else if level.Column = slices.Index(positions, level.Column); level.Column < 0 {
			continue
		}
		order = append(order, level)
	}
	q.dimensions, q.order = pick(q.dimensions, positions), order
	return q
}

func pick[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = all[position]
	}
	return picked
}

// identity is equal for equal values.
func identity(values ...tags.Value) string {
	var id []byte
	for _, value := range values {
		id = fmt.Appendf(id, "%#v;", tags.JSON(value, time.UTC))
	}
	return string(id)
}

// choice is some combinations of the values of fields.
type choice struct {
	fields []*tags.Tag
	values [][]tags.Value
}

// choose returns the different values that groups have at some positions.
func choose(dimensions []*tags.Tag, groups []group, positions []int) *choice {
	c, seen := &choice{fields: pick(dimensions, positions)}, map[string]bool{}
	for _, g := range groups {
		values := pick(g.values, positions)
		if id := identity(values...); !seen[id] {
			seen[id], c.values = true, append(c.values, values)
		}
	}
	return c
}

// cond tests the choice on the fields' single values. Past MaxTop combinations
// it also lets in the others that the same values make.
func (c *choice) cond(items []*tags.Tag) rule.Cond {
	among := func(combinations ...[]tags.Value) rule.Cond {
		all := make(rule.And, len(items))
		for i, item := range items {
			var present []tags.Value
			either := rule.Or{}
			for _, values := range combinations {
				if values[i] != nil {
					present = append(present, values[i])
				}
			}
			if len(present) < len(combinations) {
				either = append(either, rule.Not{Cond: rule.Present{Tag: item}})
			}
			if slices.SortFunc(present, tags.Compare); len(present) > 0 {
				either = append(either, rule.In{Tag: item, Values: slices.CompactFunc(present, func(a, b tags.Value) bool { return tags.Compare(a, b) == 0 })})
			}
			all[i] = either
		}
		return all
	}
	if len(items) == 1 || len(c.values) > MaxTop {
		return among(c.values...)
	}
	either := make(rule.Or, len(c.values))
	for i, values := range c.values {
		either[i] = among(values)
	}
	return either
}
