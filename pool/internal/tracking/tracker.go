package tracking

import (
	"context"
	"math"
	"slices"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// Spec says what to choose: the pins that pass PinCond, and then the matches of
// Cond in order, skipping those whose group under a cap is full, up to Limit.
type Spec struct {
	Pins    []uint32
	PinCond rule.Cond
	// Final says that a pin which has failed PinCond never comes back.
	Final bool

	Cond  rule.Cond // which no pin may meet; nil for pins alone
	Order []selection.Order
	Caps  []Cap
	Limit int // 0 for none
}

// Cap limits those chosen that share a value, or list item, of a tag.
type Cap struct {
	Tag *tags.Tag
	Max func(selection.Stored) int
}

// Tracker keeps one choice up with a Mirror.
type Tracker struct {
	ranking
	tests  []*test
	quotas []quota
	limit  int
	last   []uint32 // the choice

	pins      []uint32
	fitPins   []uint32
	pinned    members.Marks
	pinFilter filter
	pinTests  []*test
	final     bool
}

// quota counts the places that are left in each group of one cap.
type quota struct {
	*grouping
	maxOf      func(selection.Stored) int
	most, left []int32 // by id
}

// Track returns a Tracker, and its choice under the Mirror's present overlay.
func (m *Mirror) Track(ctx context.Context, spec Spec) (t *Tracker, chosen []uint32, err error) {
	t = &Tracker{limit: spec.Limit, pins: spec.Pins, final: spec.Final, ranking: ranking{whole: true}}
	if t.limit == 0 {
		t.limit = math.MaxInt32
	}
	if len(t.pins) > 0 {
		if t.pinFilter, err = m.filter(ctx, spec.PinCond, &t.pinTests); err != nil {
			return nil, nil, err
		}
		t.pinned = m.marksOf(t.pins)
		t.sortPins()
	}
	if spec.Cond != nil {
		f, err := m.filter(ctx, spec.Cond, &t.tests)
		if err != nil {
			return nil, nil, err
		}
		if t.ranking, err = m.newRanking(ctx, f, spec.Order); err != nil {
			return nil, nil, err
		}
	}
	for _, limit := range spec.Caps {
		g, err := m.grouping(ctx, limit.Tag)
		if err != nil {
			return nil, nil, err
		}
		t.quotas = append(t.quotas, quota{grouping: g, maxOf: limit.Max, most: []int32{math.MaxInt32}})
	}
	t.last = t.choose()
	return t, t.last, nil
}

// Update returns the choice after an Advance, and whether it is another. The
// caller may keep it, but not change it.
func (t *Tracker) Update() (chosen []uint32, changed bool) {
	for _, test := range t.pinTests {
		changed = changed || slices.ContainsFunc(test.flipped, t.pinned.Has)
	}
	if changed {
		t.sortPins()
	}
	changed = t.update(t.tests) || changed
	for _, q := range t.quotas {
		changed = changed || slices.ContainsFunc(q.changed, func(number uint32) bool { return t.listed.Has(number) || t.pinned.Has(number) })
	}
	if changed {
		chosen = t.choose()
		if changed = !slices.Equal(chosen, t.last); changed {
			t.last = chosen
		}
	}
	return t.last, changed
}

func (t *Tracker) sortPins() {
	t.fitPins = slices.DeleteFunc(slices.Clone(t.pins), func(number uint32) bool { return !t.pinFilter.passes(number) })
	if t.final {
		t.pins = t.fitPins
	}
}

// reserve is how many runners-up are kept behind the last match that a choice reaches.
func reserve(reached int) int { return 256 + reached/8 }

func (t *Tracker) choose() []uint32 {
	pins := t.fitPins[:min(len(t.fitPins), t.limit)]
	var (
		chosen  []uint32
		reached = t.limit - len(pins)
	)
	if len(t.quotas) == 0 {
		if len(t.first) < reached && !t.whole {
			t.extend(reached - len(t.first) + reserve(reached))
		}
		reached = min(reached, len(t.first))
		chosen = slices.Concat(pins, t.first[:reached])
	} else {
		chosen, reached = t.chooseCapped(pins)
	}
	if len(t.first) > reached+2*reserve(reached) {
		t.shorten(reached + reserve(reached))
	}
	return chosen
}

func (t *Tracker) chooseCapped(pins []uint32) (chosen []uint32, reached int) {
	for i := range t.quotas {
		q := &t.quotas[i]
		for _, value := range q.values[len(q.most):] {
			q.most = append(q.most, int32(min(q.maxOf(value), math.MaxInt32)))
		}
		q.left = append(q.left[:0], q.most...)
	}
	chosen = append(make([]uint32, 0, len(t.last)+reserve(0)+runLength), pins...)
	for _, number := range pins {
		t.take(number)
	}
	for len(chosen) < t.limit {
		if reached == len(t.first) && !t.whole {
			t.extend(3*reached + t.limit - len(chosen) + reserve(0))
		}
		if reached == len(t.first) {
			break
		}
		var read int
		chosen, read = t.admit(chosen, t.first[reached:min(reached+runLength, len(t.first))])
		reached += read
	}
	return chosen, reached
}

// runLength is how many matches are weighed against the caps at a time.
const runLength = 256

// admit appends those of a run that have room, and says how many it read before the limit.
func (t *Tracker) admit(chosen, run []uint32) (_ []uint32, read int) {
	if len(t.quotas) > 1 || t.quotas[0].lists != nil {
		for ; read < len(run) && len(chosen) < t.limit; read++ {
			if t.hasRoom(run[read]) {
				t.take(run[read])
				chosen = append(chosen, run[read])
			}
		}
		return chosen, read
	}
	// The usual cap. Finding the groups first lets the waits for memory overlap,
	// and whether one has room is too hard to predict for a branch.
	var ids [runLength]uint32
	single, left, kept, limit := t.quotas[0].single, t.quotas[0].left, len(chosen), t.limit
	for i, number := range run {
		ids[i] = single[number]
	}
	chosen = slices.Grow(chosen, len(run))[:kept+len(run)]
	for ; read < len(run) && kept < limit; read++ {
		fits := min(max(left[ids[read]], 0), 1)
		left[ids[read]] -= fits
		chosen[kept] = run[read]
		kept += int(fits)
	}
	return chosen[:kept], read
}

func (t *Tracker) hasRoom(number uint32) bool {
	for i := range t.quotas {
		for _, id := range t.quotas[i].of(number) {
			if t.quotas[i].left[id] <= 0 {
				return false
			}
		}
	}
	return true
}

func (t *Tracker) take(number uint32) {
	for i := range t.quotas {
		for _, id := range t.quotas[i].of(number) {
			t.quotas[i].left[id]--
		}
	}
}
