package tracking

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/keys"
)

// ranking is the first matches of a filter, in order: those that a choice
// reaches, and a reserve of runners-up.
type ranking struct {
	keys          *keys.Table
	filter        filter
	order         []level
	keyDescending bool

	first  []uint32
	listed members.Marks // those in first
	whole  bool          // whether first has every match
}

type level struct {
	*column
	descending bool
}

// placed is a product with what settles most comparisons.
type placed struct {
	weight       uint64 // of the first level
	rank, number uint32 // the rank is that of its key
}

func (m *Mirror) newRanking(ctx context.Context, f filter, order []selection.Order) (ranking, error) {
	r := ranking{keys: m.keys, filter: f, listed: m.newMarks()}
	for _, by := range order {
		if by.Tag.Storage.Column == generation.KeyColumn {
			r.keyDescending = by.Descending
			break
		}
		c, err := m.column(ctx, by)
		if err != nil {
			return r, err
		}
		r.order = append(r.order, level{c, by.Descending})
	}
	return r, nil
}

// weight sorts as a product's code should, with missing values last. It is 0 for text.
func (l level) weight(number uint32) (code uint64) {
	switch {
	case l.narrow != nil:
		code = uint64(l.narrow[number])
	case l.wide != nil:
		code = l.wide[number]
	default:
		return 0
	}
	if l.descending {
		return ^code
	}
	return code - 1
}

func (l level) compare(a, b uint32) int {
	if l.texts == nil {
		return cmp.Compare(l.weight(a), l.weight(b))
	}
	x, y := l.texts[a], l.texts[b]
	if l.descending || x == "" || y == "" {
		x, y = y, x
	}
	return strings.Compare(x, y)
}

func (r *ranking) place(number uint32) placed {
	p := placed{rank: r.keys.Rank(number), number: number}
	if r.keyDescending {
		p.rank = ^p.rank
	}
	if len(r.order) > 0 {
		p.weight = r.order[0].weight(number)
	}
	return p
}

func (r *ranking) compare(a, b placed) int {
	if a.weight != b.weight {
		return cmp.Compare(a.weight, b.weight)
	}
	for i, level := range r.order {
		if i == 0 && level.texts == nil {
			continue
		}
		if result := level.compare(a.number, b.number); result != 0 {
			return result
		}
	}
	return cmp.Compare(a.rank, b.rank)
}

// extend adds up to n of the matches that come next. It reads every match.
func (r *ranking) extend(n int) {
	var (
		best []placed
		bar  *placed // the last of n that are known to be better than the rest so far
	)
	cut := func() {
		if slices.SortFunc(best, r.compare); len(best) > n {
			best, bar = best[:n], new(best[n-1])
		}
	}
	for word, listed := range r.listed {
		for rest := r.filter.pass(word, ^listed); rest != 0; rest &= rest - 1 {
			p := r.place(uint32(word*64 + bits.TrailingZeros64(rest)))
			if bar != nil && r.compare(p, *bar) > 0 {
				continue
			}
			if best = append(best, p); len(best) == 4*n {
				cut()
			}
		}
	}
	cut()
	r.whole = bar == nil
	for _, p := range best {
		r.first = append(r.first, p.number)
		r.listed.Add(p.number)
	}
}

// shorten forgets all but the first n.
func (r *ranking) shorten(n int) {
	for _, number := range r.first[n:] {
		r.listed.Remove(number)
	}
	r.first, r.whole = r.first[:n], false
}

// update takes in what tests and the order's columns say has changed, and reports
// whether any of it reached the first matches.
func (r *ranking) update(tests []*test) (changed bool) {
	if slices.ContainsFunc(r.order, func(l level) bool { return l.shuffled }) {
		r.shorten(0)
		return true
	}
	var arrivals []placed
	consider := func(numbers []uint32, moved bool) {
		for _, number := range numbers {
			// One that fails what never changes cannot have been listed.
			if !r.filter.leaf.Has(number) {
				continue
			}
			matches, listed := r.filter.passes(number), r.listed.Has(number)
			if listed && (moved || !matches) {
				r.listed.Remove(number)
				listed, changed = false, true
			}
			if matches && !listed {
				arrivals = append(arrivals, r.place(number))
			}
		}
	}
	for _, level := range r.order {
		consider(level.changed, true)
	}
	for _, t := range tests {
		consider(t.flipped, false)
	}
	if changed {
		kept := r.first[:0]
		for _, number := range r.first {
			if r.listed.Has(number) {
				kept = append(kept, number)
			}
		}
		r.first = kept
	}
	if !r.whole {
		if len(r.first) == 0 {
			return true
		}
		// Past the last that is listed, there is no telling who comes between.
		last := r.place(r.first[len(r.first)-1])
		arrivals = slices.DeleteFunc(arrivals, func(p placed) bool { return r.compare(p, last) > 0 })
	}
	slices.SortFunc(arrivals, r.compare)
	r.insert(slices.Compact(arrivals))
	return changed || len(arrivals) > 0
}

// insert merges from the back, so that nothing moves twice.
func (r *ranking) insert(sorted []placed) {
	end := len(r.first)
	r.first = slices.Grow(r.first, len(sorted))[:end+len(sorted)]
	for i, p := range slices.Backward(sorted) {
		at, _ := slices.BinarySearchFunc(r.first[:end], p, func(number uint32, p placed) int { return r.compare(r.place(number), p) })
		copy(r.first[at+i+1:], r.first[at:end])
		r.first[at+i], end = p.number, at
		r.listed.Add(p.number)
	}
}
