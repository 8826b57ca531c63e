package columns

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/tags"
)

var races = sync.Pool{New: func() any { return new(bitset.Race) }}

// Page implements selection.Engine.
func (c *Cache) Page(ctx context.Context, gen *generation.Generation, query selection.PageQuery) (selection.Page, error) {
	parts := partsOf(query.Cond)
	for _, level := range query.Order {
		parts = append(parts, part{tag: level.Tag})
	}
	v, err := c.borrowAll(ctx, gen, parts)
	if err != nil {
		return selection.Page{}, err
	}
	set := v.matching(query.Cond)
	defer v.release(set)
	page := selection.Page{Count: uint64(set.Count())}
	if query.After != nil {
		key := gen.Catalogue.Lookup(gen.Catalogue.Key)
		v.compile(after(key, query.Order, *query.After)).keep(*set)
	}
	race := races.Get().(*bitset.Race)
	defer races.Put(race)
	race.Start(*set, query.Limit)
	v.rank(race, query.Order)
	page.Hits = v.hits(race.Winners, query.Order)
	return page, context.Cause(ctx)
}

// after holds for the products that sort after a position.
func after(key *tags.Tag, order []selection.Order, position selection.Position) rule.Cond {
	cond := rule.Cond(rule.Range{Tag: key, From: position.Key + "\x00"})
	for i, level := range slices.Backward(order) {
		tag, value := level.Tag, position.Sort[i]
		var present, equal, less rule.Cond
		if tag.Storage.Coded() {
			codes := func(first, last uint64) rule.Cond {
				return rule.Codes{Tag: tag, Spans: []rule.Span{{First: first, Last: last}}}
			}
			present, equal, less = codes(1, math.MaxUint64), codes(value.Code, value.Code), codes(1, value.Code-1)
		} else {
			present, equal, less = rule.Present{Tag: tag}, rule.In{Tag: tag, Values: []tags.Value{value.Text}}, rule.Range{Tag: tag, To: value.Text}
		}
		missing := rule.Not{Cond: present}
		switch {
		case value.Missing():
			cond = rule.And{missing, cond}
		case level.Descending:
			cond = rule.Or{less, missing, rule.And{equal, cond}}
		default:
			cond = rule.And{rule.Not{Cond: less}, rule.Or{rule.Not{Cond: equal}, cond}}
		}
	}
	return cond
}

// rank runs a race to its end.
func (v *view) rank(race *bitset.Race, order []selection.Order) {
	for i, level := range order {
		switch {
		case level.Tag.Storage.Coded():
			v.coded(level.Tag).Rank(race, level.Descending)
		case part{tag: level.Tag}.isLayout():
			race.Finish(level.Descending)
			return
		default:
			race.FinishBy(v.comparer(order[i:]))
			return
		}
	}
	race.Finish(false)
}

// comparer orders rows, reading their values only as far as they tie.
func (v *view) comparer(order []selection.Order) func(a, b int) int {
	if len(order) == 0 {
		return cmp.Compare[int]
	}
	level, next := order[0], v.comparer(order[1:])
	settle := func(a, b, result int, eitherMissing bool) int {
		switch {
		case result == 0:
			return next(a, b)
		case level.Descending || eitherMissing: // missing is stored as the least, and sorts last
			return -result
		}
		return result
	}
	if level.Tag.Storage.Coded() {
		codes := v.coded(level.Tag)
		return func(a, b int) int {
			x, y := codes.At(a), codes.At(b)
			return settle(a, b, cmp.Compare(x, y), x == 0 || y == 0)
		}
	}
	if live := v.live(level.Tag); live != nil {
		codes := live.whole()
		return func(a, b int) int {
			x, y := live.stored(codes.At(a)), live.stored(codes.At(b))
			return settle(a, b, x.Compare(y), x.Missing() || y.Missing())
		}
	}
	text := v.text(level.Tag)
	return func(a, b int) int {
		x, y := text.At(a), text.At(b)
		return settle(a, b, bytes.Compare(x, y), len(x) == 0 || len(y) == 0)
	}
}

// hits sorts rows, and describes them.
func (v *view) hits(rows []int, order []selection.Order) []selection.Hit {
	slices.SortFunc(rows, v.comparer(order))
	hits, values := make([]selection.Hit, len(rows)), make([]selection.Stored, len(rows)*len(order))
	for i, row := range rows {
		hits[i].Number, hits[i].Key = v.numbers[row], string(v.keys.At(row))
		hits[i].Sort, values = values[:len(order):len(order)], values[len(order):]
		for l, level := range order {
			hits[i].Sort[l] = v.stored(level.Tag, row)
		}
	}
	return hits
}

func (v *view) stored(tag *tags.Tag, row int) selection.Stored {
	if live := v.live(tag); live != nil {
		return live.stored(live.whole().At(row))
	}
	if tag.Storage.Coded() {
		return selection.Stored{Code: v.coded(tag).At(row)}
	}
	return selection.Stored{Text: string(v.text(tag).At(row))}
}

// Fetch implements selection.Fetcher.
func (c *Cache) Fetch(ctx context.Context, gen *generation.Generation, hits []selection.Hit, wanted []*tags.Tag) ([][]tags.Value, error) {
	parts := make([]part, len(wanted))
	for t, tag := range wanted {
		parts[t] = part{tag: tag}
	}
	v, _ := c.borrow(ctx, gen, parts)
	if v == nil {
		return nil, selection.ErrUnsupported
	}
	rows := make([]int, len(hits))
	for i, hit := range hits {
		var found bool
		if rows[i], found = v.rowOf(hit.Number); !found {
			return nil, selection.ErrUnsupported
		}
	}
	values := make([][]tags.Value, len(wanted))
	for t, tag := range wanted {
		if v.columns[parts[t]] != nil {
			values[t] = v.values(tag, rows)
		}
	}
	return values, nil
}

func (v *view) values(tag *tags.Tag, rows []int) []tags.Value {
	if live := v.live(tag); live != nil {
		return live.values(tag, rows)
	}
	values := make([]tags.Value, len(rows))
	l, isList := v.columns[part{tag: tag}].(*list)
	cursor := listCursor{list: l}
	for i, row := range rows {
		if !isList {
			values[i] = v.stored(tag, row).Decode(tag)
		} else if codes := cursor.at(row); len(codes) > 0 {
			items := make([]string, len(codes))
			for k, code := range codes {
				items[k] = tag.Decode(code).(string)
			}
			values[i] = items
		}
	}
	return values
}
