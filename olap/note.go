package olap

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/internal/querylog"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// heavyRows is the most rows that a query in the light lane may have to read.
const heavyRows = 2_000_000

// inLane puts a request's scan of many rows, or of a number unknown, in the heavy lane.
func (r *relation) inLane(ctx context.Context) context.Context {
	if r.size > heavyRows && lanes.Of(ctx) != "" {
		return lanes.With(ctx, lanes.Heavy)
	}
	return ctx
}

// note says what the plan asks, for the query log.
func (p *plan) note() querylog.Note {
	if p.source == nil {
		return selection.NoteOf(p.products, nil)
	}
	note := querylog.Note{Source: p.source.Name, Filtered: p.filtered(p.rows), Rollable: p.products == nil}
	by := slices.Concat(p.dimensions, rule.Tags(p.rows))
	for _, m := range p.measures {
		by = append(by, rule.Tags(m.where)...)
		switch {
		case m.Fn == "percentile", m.Of != nil && (p.isTag(m.Of) || p.source.LookupOf(m.Of) != nil):
			note.Rollable = false
		case m.Fn == "count_distinct" && m.Of != nil && p.source.Visitors[m.Of.Name] == "":
			note.Rollable = false
		}
	}
	for _, field := range by {
		switch {
		case isGrain(field) && field.Name != "time:hour":
		case isGrain(field) || field.Type == tags.List || field.Live || field.Name == p.source.Time:
			note.Rollable = false
		case p.isTag(field):
			note.Grouped = append(note.Grouped, "products."+field.Name)
		default:
			note.Grouped = append(note.Grouped, field.Name)
		}
	}
	note.Grouped = slices.Compact(slices.Sorted(slices.Values(note.Grouped)))
	return note
}

// filtered names the columns that every row must have a value or a range of.
func (p *plan) filtered(cond rule.Cond) (names []string) {
	switch cond := cond.(type) {
	case rule.And:
		for _, part := range cond {
			names = append(names, p.filtered(part)...)
		}
	case rule.In, rule.Range:
		if field := rule.Tags(cond)[0]; !p.isTag(field) {
			names = []string{field.Name}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
