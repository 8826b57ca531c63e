package olap

import (
	"cmp"
	"context"
	"math/big"
	"math/bits"

	"github.com/assort-dev/assort/olap/internal/distinct"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// tally computes one measure over a copy.
type tally struct {
	*copied
	of     *tags.Tag
	states rollup.States
	taken  []bool // by kind
	// result returns the cell of a group, and after the last that of the total.
	result func(group int) *selection.Cell
}

func (c *copied) measure(ctx context.Context, m measure, result func(group int) *selection.Cell) error {
	if m.Fn == ratio {
		return nil
	}
	t, cond := tally{copied: c, of: m.Of, states: c.StatesOf(m.Of), result: result}, m.where
	if m.Of != nil && t.states == (rollup.States{}) {
		cond = rule.And{cond, rule.Present{Tag: m.Of}}
	}
	t.taken = c.passing(cond)
	switch m.Fn {
	case selection.Count:
		return t.count(ctx)
	case selection.CountDistinct:
		return t.distinct(ctx)
	case selection.Min, selection.Max:
		return t.extreme(ctx, m.Fn == selection.Max)
	}
	if err := t.count(ctx); err != nil {
		return err
	}
	if binary(m.Of) {
		return t.floatSum(ctx)
	}
	return t.wholeSum(ctx)
}

// fold adds up the values of each group's cells, and then those of the groups.
func fold[T any](t tally, valueOf func(copiedCell) T, add func(sum, value T) T, put func(*selection.Cell, T)) {
	var total T
	for g, cells := range t.groups {
		var sum T
		for _, cell := range cells {
			if t.taken[cell.kind] {
				sum = add(sum, valueOf(cell))
			}
		}
		put(t.result(g), sum)
		total = add(total, sum)
	}
	put(t.result(len(t.groups)), total)
}

func in[T any](column [][]T) func(copiedCell) T {
	return func(at copiedCell) T { return column[at.day][at.cell] }
}

func (t tally) count(ctx context.Context) error {
	counts, err := t.Counts(ctx, cmp.Or(t.states.Count, rollup.RowsColumn))
	if err == nil {
		fold(t, in(counts), func(sum, count uint64) uint64 { return sum + count }, func(cell *selection.Cell, sum uint64) { cell.Count = sum })
	}
	return err
}

func (t tally) wholeSum(ctx context.Context) error {
	sums, err := t.WholeSums(ctx, t.of)
	if err != nil {
		return err
	}
	fold(t, in(sums), func(a, b rollup.Whole) rollup.Whole {
		low, carry := bits.Add64(a.Low, b.Low, 0)
		return rollup.Whole{High: a.High + b.High + carry, Low: low}
	}, func(cell *selection.Cell, sum rollup.Whole) {
		if cell.Sum = new(big.Int).SetUint64(sum.Low); sum.High != 0 {
			high := big.NewInt(int64(sum.High))
			cell.Sum.Add(cell.Sum, high.Lsh(high, 64))
		}
	})
	return nil
}

func (t tally) floatSum(ctx context.Context) error {
	sums, err := t.FloatSums(ctx, t.of)
	if err != nil {
		return err
	}
	fold(t, in(sums), func(sum, term *big.Int) *big.Int {
		if sum == nil {
			sum = new(big.Int)
		}
		if term != nil {
			sum.Add(sum, term)
		}
		return sum
	}, func(cell *selection.Cell, sum *big.Int) { cell.Sum = sum })
	return nil
}

func (t tally) extreme(ctx context.Context, greatest bool) error {
	position := t.Position(t.of)
	valueOf := func(cell copiedCell) rollup.Item { return *t.kinds[cell.kind].Items[position] }
	if column := map[bool]string{false: t.states.Min, true: t.states.Max}[greatest]; column != "" {
		extremes, err := t.Extremes(ctx, t.of, column)
		if err != nil {
			return err
		}
		valueOf = in(extremes)
	}
	fold(t, valueOf, func(best, item rollup.Item) rollup.Item {
		if compare(item.Value, best.Value, greatest) < 0 {
			return item
		}
		return best
	}, func(cell *selection.Cell, best rollup.Item) { cell.Low.Text, cell.High.Text = best.Text, best.Text })
	return nil
}

// distinct counts visitors, or else the values of a dimension.
func (t tally) distinct(ctx context.Context) error {
	var (
		setOf func(copiedCell) distinct.Set
		top   uint32
	)
	if t.states.Set != "" {
		sets, greatest, err := t.Sets(ctx, t.of)
		if err != nil {
			return err
		}
		setOf, top = in(sets), greatest
	} else {
		numbers, sets, position := map[*rollup.Item]distinct.Set{}, make([]distinct.Set, len(t.kinds)), t.Position(t.of)
		for k, kind := range t.kinds {
			if item := kind.Items[position]; numbers[item] == nil {
				numbers[item] = distinct.Set{uint32(len(numbers))}
			}
			sets[k] = numbers[kind.Items[position]]
		}
		setOf, top = func(at copiedCell) distinct.Set { return sets[at.kind] }, uint32(len(numbers))
	}
	var sets []distinct.Set
	counter := distinct.New(top)
	for g, cells := range t.groups {
		sets = sets[:0]
		for _, cell := range cells {
			if t.taken[cell.kind] {
				sets = append(sets, setOf(cell))
			}
		}
		if t.result(g).Count = counter.Group(sets); ctx.Err() != nil {
			break
		}
	}
	t.result(len(t.groups)).Count = counter.Total()
	return context.Cause(ctx)
}
