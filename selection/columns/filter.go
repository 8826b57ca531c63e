package columns

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
	"github.com/assort-dev/assort/selection/columns/internal/texts"
	"github.com/assort-dev/assort/tags"
)

// view is the columns that one question has borrowed. Once its context has
// ended, filters give up and leave sets wrong.
type view struct {
	*layout
	ctx     context.Context
	columns map[part]column
	pools   *poolSets
}

// filter removes from a set the rows that fail a condition.
type filter struct {
	keep func(bitset.Set)
	cost int // in planes read
	// share estimates what share of rows pass, from above 0 to below 1. Nil stands for a half.
	share func() float64
}

func (f filter) passing() float64 {
	if f.share == nil {
		return 0.5
	}
	return f.share()
}

// Guesses at the tests that do not run on planes. A list's costs the same
// however few rows are left, so it comes early; text is read row by row, and comes last.
const (
	keyCost   = 1
	listCost  = 1
	listShare = 0.2
	textCost  = 100_000
)

// Counts implements selection.Engine.
func (c *Cache) Counts(ctx context.Context, gen *generation.Generation, steps []rule.Cond) ([]uint64, error) {
	v, err := c.borrowAll(ctx, gen, partsOf(steps...))
	if err != nil {
		return nil, err
	}
	set := v.spare()
	defer v.release(set)
	set.Fill(v.rows())
	counts := make([]uint64, len(steps))
	for i, step := range steps {
		v.compile(step).keep(*set)
		if counts[i] = uint64(set.Count()); counts[i] == 0 || ctx.Err() != nil {
			break
		}
	}
	return counts, context.Cause(ctx)
}

// partsOf returns the parts that conditions read.
func partsOf(conds ...rule.Cond) (parts []part) {
	for leaf := range rule.Leaves(rule.And(conds)) {
		_, matches := leaf.(rule.Match)
		for _, tag := range rule.Tags(leaf) {
			parts = append(parts, part{tag: tag, search: matches && !tag.Live})
		}
	}
	return parts
}

// matching lends the set of rows where a condition holds, until release.
func (v *view) matching(cond rule.Cond) *bitset.Set {
	set := v.spare()
	set.Fill(v.rows())
	v.compile(cond).keep(*set)
	return set
}

func (v *view) compile(cond rule.Cond) filter {
	if live := v.liveText(cond); live != nil {
		return live.filter(v, live.lexicon.spans(cond), false)
	}
	switch c := cond.(type) {
	case rule.Const:
		return filter{keep: func(set bitset.Set) {
			if !c {
				clear(set)
			}
		}}
	case rule.And:
		return v.all(c, v.compile)
	case rule.Or:
		return v.not(v.all(c, v.compileNot))
	case rule.Not:
		return v.compileNot(c.Cond)
	case rule.Codes:
		return v.codes(c, false)
	case rule.Among:
		return v.among(c.Set, false)
	case rule.Match:
		index := v.columns[part{tag: c.Tag, search: true}].(*texts.Index)
		return v.withSpare(textCost, func(set, spare bitset.Set) { index.Keep(set, c.Place, c.Text, spare) })
	case rule.Present:
		return v.textRange(rule.Range{Tag: c.Tag})
	case rule.Range:
		return v.textRange(c)
	case rule.In:
		return v.textIn(c)
	}
	panic(fmt.Sprintf("columns: no filter for %T", cond))
}

func (v *view) compileNot(cond rule.Cond) filter {
	switch c := cond.(type) {
	case rule.Not:
		return v.compile(c.Cond)
	case rule.Or:
		return v.all(c, v.compileNot)
	case rule.Among:
		return v.among(c.Set, true)
	case rule.Codes:
		if c.Tag.Type != tags.List {
			return v.codes(c, true)
		}
	}
	return v.not(v.compile(cond))
}

// all runs first what rules out the most for its cost, since each filter skips
// the rows that are out already.
func (v *view) all(conds []rule.Cond, compile func(rule.Cond) filter) filter {
	type ranked struct {
		filter
		price float64
	}
	filters, cost, share := make([]ranked, len(conds)), 0, 1.0
	for i, cond := range conds {
		f := compile(cond)
		passing := f.passing()
		filters[i], cost, share = ranked{f, float64(f.cost) / -math.Log(passing)}, cost+f.cost, share*passing
	}
	slices.SortStableFunc(filters, func(a, b ranked) int { return cmp.Compare(a.price, b.price) })
	return filter{cost: cost, share: func() float64 { return share }, keep: func(set bitset.Set) {
		for i := 0; i < len(filters) && v.ctx.Err() == nil; i++ {
			filters[i].keep(set)
		}
	}}
}

func (v *view) not(f filter) filter {
	opposite := v.withSpare(f.cost+2, func(set, passing bitset.Set) {
		copy(passing, set)
		f.keep(passing)
		set.AndNot(passing)
	})
	opposite.share = func() float64 { return 1 - f.passing() }
	return opposite
}

func (v *view) withSpare(cost int, keep func(set, spare bitset.Set)) filter {
	return filter{cost: cost, keep: func(set bitset.Set) {
		spare := v.spare()
		defer v.release(spare)
		keep(set, *spare)
	}}
}

// codes can negate only a test of a tag that is not a list.
func (v *view) codes(c rule.Codes, negate bool) filter {
	if live := v.live(c.Tag); live != nil {
		return live.filter(v, c.Spans, negate)
	}
	if l, ok := v.columns[part{tag: c.Tag}].(*list); ok {
		f := v.withSpare(listCost, func(set, spare bitset.Set) { l.keep(set, c.Spans, spare) })
		f.share = func() float64 { return listShare }
		return f
	}
	f := v.coded(c.Tag).Filter(c.Spans, negate)
	return filter{cost: f.Cost(), share: f.Share, keep: f.Keep}
}

func (v *view) coded(tag *tags.Tag) *sliced.Column {
	if live := v.live(tag); live != nil {
		return live.whole()
	}
	return v.columns[part{tag: tag}].(*sliced.Column)
}

func (v *view) text(tag *tags.Tag) *texts.Column {
	if p := (part{tag: tag}); !p.isLayout() {
		return v.columns[p].(*texts.Column)
	}
	return &v.keys
}

func (v *view) textRange(r rule.Range) filter {
	// The least text that is not missing is one zero byte.
	from, _ := r.From.(string)
	from = max(from, "\x00")
	to, bounded := r.To.(string)
	text := v.text(r.Tag)
	if text == &v.keys {
		end := v.rows()
		if bounded {
			end = v.seek(to)
		}
		return filter{cost: keyCost, keep: func(set bitset.Set) { set.Clip(v.seek(from), end) }}
	}
	return filter{cost: textCost, keep: func(set bitset.Set) {
		text.Keep(set, func(value []byte) bool { return string(value) >= from && (!bounded || string(value) < to) })
	}}
}

func (v *view) textIn(in rule.In) filter {
	text := v.text(in.Tag)
	if text == &v.keys {
		return v.withSpare(keyCost, func(set, named bitset.Set) {
			clear(named)
			for _, key := range in.Values {
				if row := v.seek(key.(string)); row < v.rows() && string(text.At(row)) == key.(string) {
					named.Add(row)
				}
			}
			set.And(named)
		})
	}
	wanted := make(map[string]bool, len(in.Values))
	for _, value := range in.Values {
		wanted[value.(string)] = true
	}
	return filter{cost: textCost, keep: func(set bitset.Set) {
		text.Keep(set, func(value []byte) bool { return wanted[string(value)] })
	}}
}
