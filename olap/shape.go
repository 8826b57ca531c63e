package olap

import (
	"context"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// present returns the groups of the query's own days, in order but not yet cut, and its top if it has one.
func (p *plan) present(ctx context.Context, ask asker) (s sheet, top *choice, err error) {
	times, _ := p.split()
	q, rest := p.question, p.rest()
	if p.fill {
		q.limit, rest.limit = maxGroups+1, maxGroups+1
	}
	var (
		found *grouping
		more  bool
	)
	if p.top > 0 {
		if found, top, more, err = p.rank(ctx, ask); err != nil {
			return s, nil, err
		}
		s.total, q.having, q.within, q.total = found.total, nil, top, false
	}
	if top == nil || len(times) > 0 {
		if found, err = ask(ctx, q); err != nil {
			return s, nil, err
		}
	}
	if s.rows = found.groups; top == nil {
		s.total = found.total
	}
	if more {
		rest.beyond = top
		if found, err = ask(ctx, rest); err != nil {
			return s, nil, err
		}
		s.other = found.groups
	}
	if p.fill {
		if err := p.fillPeriods(&s); err != nil {
			return s, nil, err
		}
	}
	if s.rows, err = q.sorted(s.rows); err == nil {
		s.other, err = rest.sorted(s.other)
	}
	return s, top, err
}

// rest returns the question for what is left beyond a top.
func (p *plan) rest() question {
	times, _ := p.split()
	q := p.by(times)
	q.having, q.total = nil, false
	return q
}

// rank finds the top groups over all periods together, and says whether there are others.
func (p *plan) rank(ctx context.Context, ask asker) (found *grouping, top *choice, more bool, err error) {
	_, others := p.split()
	q := p.by(others)
	q.order = slices.DeleteFunc(q.order, func(level selection.GroupOrder) bool { return level.Column < len(others) })
	if len(q.order) == 0 {
		q.order = []selection.GroupOrder{{Column: len(others), Descending: true}}
	}
	q.order, q.limit = breakTies(q.order, len(others)), p.top+1
	if found, err = ask(ctx, q); err != nil {
		return nil, nil, false, err
	}
	if found.groups, err = q.sorted(found.groups); err != nil {
		return nil, nil, false, err
	}
	more = len(found.groups) > p.top
	found.groups = first(found.groups, p.top)
	top = &choice{fields: q.dimensions}
	for _, g := range found.groups {
		top.values = append(top.values, g.values)
	}
	if !more && q.having != nil { // it may have left some out
		q.having, q.total = nil, false
		all, err := ask(ctx, q)
		if err != nil {
			return nil, nil, false, err
		}
		more = len(all.groups) > len(found.groups)
	}
	return found, top, more, nil
}

// fillPeriods gives each series a group for every period. Where the query leaves
// an end open, that is the first or last period with any rows.
func (p *plan) fillPeriods(s *sheet) error {
	times, others := p.split()
	at, zone := times[0], p.view.Gen.Zone.Location
	var seen []tags.Value
	for _, g := range s.rows {
		seen = append(seen, g.values[at])
	}
	for _, g := range s.other {
		seen = append(seen, g.values[0])
	}
	days := p.days
	if len(seen) == 0 && (days.first == allDays.first || days.last == allDays.last) {
		return nil
	}
	dayOf := func(period tags.Value) tags.Date {
		if hour, ok := period.(time.Time); ok {
			return tags.DateOf(hour.In(zone))
		}
		return period.(tags.Date)
	}
	if days.first == allDays.first {
		days.first = dayOf(slices.MinFunc(seen, tags.Compare))
	}
	if days.last == allDays.last {
		days.last = max(days.first, dayOf(slices.MaxFunc(seen, tags.Compare)))
	}
	periods, err := grain(p.dimensions[at].Name).periods(days, zone)
	if err != nil {
		return err
	}
	series := choose(p.dimensions, s.rows, others).values
	if len(others) == 0 {
		series = [][]tags.Value{nil}
	}
	if len(series)*len(periods) > maxGroups || len(s.rows) > maxGroups {
		return fault.Invalid("`fill` would make more than %d groups; use `top`, fewer days or a longer period", maxGroups)
	}
	if s.rows = withPeriods(s.rows, series, at, periods); len(s.other) > 0 {
		s.other = withPeriods(s.other, [][]tags.Value{nil}, 0, periods)
	}
	return nil
}

// withPeriods adds the groups that are lacking, with the period at a position among each series' values.
func withPeriods(groups []group, series [][]tags.Value, at int, periods []tags.Value) []group {
	known := index(groups)
	for _, others := range series {
		for _, period := range periods {
			values := slices.Insert(slices.Clone(others), at, period)
			if _, found := known[identity(values...)]; !found {
				groups = append(groups, group{values: values})
			}
		}
	}
	return groups
}

func index(groups []group) map[string]group {
	byValues := make(map[string]group, len(groups))
	for _, g := range groups {
		byValues[identity(g.values...)] = g
	}
	return byValues
}

// past returns, for each group that is shown, its like in the earlier days.
func (p *plan) past(ctx context.Context, ask asker, now sheet, top *choice) (s sheet, err error) {
	times, others := p.split()
	q := p.question
	if q.having = nil; len(others) > 0 {
		q.within = choose(p.dimensions, now.rows, others)
	}
	if s.rows, s.total, err = p.likes(ctx, ask, q, now.rows, times); err != nil || len(now.other) == 0 {
		return s, err
	}
	rest := p.rest()
	rest.beyond = top
	s.other, _, err = p.likes(ctx, ask, rest, now.other, []int{0}[:len(times)])
	return s, err
}

// likes asks a question of the earlier days. times has the position of its time dimension, if any.
func (p *plan) likes(ctx context.Context, ask asker, q question, shown []group, times []int) (likes []group, total group, err error) {
	q.days, q.limit, q.order = *p.earlier, maxGroups+1, breakTies(nil, len(q.dimensions))
	found, err := ask(ctx, q)
	if err != nil {
		return nil, total, err
	}
	if len(found.groups) > maxGroups {
		return nil, total, fault.Invalid("`compare` would read more than %d groups; use a lower `limit`, or fewer dimensions", maxGroups)
	}
	earlier := map[string]tags.Value{} // a period that has no like stays missing
	for _, at := range times {
		g, zone := grain(q.dimensions[at].Name), p.view.Gen.Zone.Location
		now, err := g.periods(p.days, zone)
		if err != nil {
			return nil, total, err
		}
		before, err := g.periods(q.days, zone)
		if err != nil {
			return nil, total, err
		}
		for i := range min(len(now), len(before)) {
			earlier[identity(now[i])] = before[i]
		}
	}
	known := index(found.groups)
	for _, g := range shown {
		values := slices.Clone(g.values)
		for _, at := range times {
			values[at] = earlier[identity(values[at])]
		}
		like := known[identity(values...)]
		like.values = values
		likes = append(likes, like)
	}
	return likes, found.total, nil
}
