package live

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// projection keeps the state in one generation's terms: product numbers, stored
// codes, and only what is newer than the sources' own values. But for its
// atomic fields, and those that never change, it is guarded by Service.mu.
type projection struct {
	gen     *generation.Generation
	targets map[string]*target // every live tag, by its exact name; never changes
	derived []*derived         // each after its inputs

	numbers []uint32           // by key id; 0, or past its end, for a key that gen lacks
	span    int                // one more than the greatest number
	filled  map[string]*target // by tags.Key, the targets that have caught up and now take updates
	at      uint64             // the position that derived tags are yet to be worked out for

	waiting atomic.Int64 // keys that have values and that gen lacks
	overlay atomic.Pointer[generation.Overlay]
	used    atomic.Bool // since the last look for idle projections
}

// target is one live tag of a generation.
type target struct {
	tag     *tags.Tag
	name    string // its tags.Key
	derived bool

	dates *dates // of its source's values; nil if it has no source
	given marks  // the products that the source gave a value

	changes generation.Changes
	kept    int // changes after the last compaction

	watchers []func(number uint32, code uint64, v value) // for derived tags
}

// dates says, by product number, as of when an origin's values count.
type dates struct {
	times     []int64
	positions []uint64
}

// marks is a set of product numbers.
type marks []uint64

func newMarks(span int) marks     { return make(marks, span/64+1) }
func (m marks) has(n uint32) bool { return m[n/64]>>(n%64)&1 != 0 }
func (m marks) add(n uint32)      { m[n/64] |= 1 << (n % 64) }
func (m marks) remove(n uint32)   { m[n/64] &^= 1 << (n % 64) }

func (p *projection) number(id uint32) uint32 {
	if int(id) < len(p.numbers) {
		return p.numbers[id]
	}
	return 0
}

// countKey notes that a key has gained its first value or lost its last.
func (p *projection) countKey(id uint32, gained bool) {
	switch {
	case p.number(id) != 0:
	case gained:
		p.waiting.Add(1)
	default:
		p.waiting.Add(-1)
	}
}

// lay puts a key's newest update over the table, unless the source's value is newer still.
func (p *projection) lay(t *target, c cell, v value) (outdated bool) {
	number := p.number(c.id)
	if number == 0 {
		return false
	}
	// Of an update and a file with the same time, the one that came later wins.
	if t.dates != nil && t.given.has(number) && cmp.Or(cmp.Compare(c.time, t.dates.times[number]), cmp.Compare(c.position, t.dates.positions[number])) <= 0 {
		return true
	}
	if code, fits := v.code(t.tag); fits {
		if c.position != p.at {
			p.derive()
			p.at = c.position
		}
		p.change(t, number, code, v)
	}
	return false
}

// change appends to a tag's changes. Readers hold only what was there before.
func (p *projection) change(t *target, number uint32, code uint64, v value) {
	c := &t.changes
	c.Positions, c.Numbers = append(c.Positions, p.at), append(c.Numbers, number)
	switch t.tag.Type {
	case tags.String:
		c.Texts = append(c.Texts, v.text)
	case tags.List:
		c.Lists = append(c.Lists, v.items())
	default:
		c.Codes = append(c.Codes, code)
	}
	for _, watch := range t.watchers {
		watch(number, code, v)
	}
}

// fill lays the state's values of some tags, in the log's order, and has them take updates from now on.
func (p *projection) fill(s *state, targets []*target) {
	type item struct {
		position      uint64
		target, place uint32
	}
	var items []item
	columns := make([]*column, len(targets))
	for i, t := range targets {
		p.filled[t.name], columns[i] = t, s.column(t.name)
		items = slices.Grow(items, len(columns[i].cells))
		for place, c := range columns[i].cells {
			items = append(items, item{c.position, uint32(i), uint32(place)})
		}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.position, b.position) })
	p.derive()
	for _, it := range items {
		p.lay(targets[it.target], columns[it.target].cells[it.place], columns[it.target].value(it.place))
	}
	p.derive()
	for _, t := range targets {
		t.kept = t.changes.Len()
	}
}

// publish makes the overlay that readers get from now on.
func (p *projection) publish(position uint64) {
	// A few thousand spare a busy tag from being copied at every commit.
	const slack = 4096
	p.derive()
	overlay := &generation.Overlay{Position: position, Tags: make(map[string]generation.Changes, len(p.targets))}
	for _, t := range p.targets {
		if t.changes.Len() > 2*t.kept+slack {
			t.changes = lastChanges(t.changes, p.span)
			t.kept = t.changes.Len()
		}
		if c := t.changes; c.Len() > 0 {
			overlay.Tags[t.tag.Storage.Column] = generation.Changes{
				Positions: slices.Clip(c.Positions), Numbers: slices.Clip(c.Numbers),
				Codes: slices.Clip(c.Codes), Texts: slices.Clip(c.Texts), Lists: slices.Clip(c.Lists),
			}
		}
	}
	p.overlay.Store(overlay)
}

// lastChanges copies each product's last change.
func lastChanges(c generation.Changes, span int) generation.Changes {
	var last []int32
	seen := newMarks(span)
	for i, number := range slices.Backward(c.Numbers) {
		if !seen.has(number) {
			seen.add(number)
			last = append(last, int32(i))
		}
	}
	slices.Reverse(last)
	return generation.Changes{
		Positions: pick(c.Positions, last), Numbers: pick(c.Numbers, last),
		Codes: pick(c.Codes, last), Texts: pick(c.Texts, last), Lists: pick(c.Lists, last),
	}
}

func pick[T any](all []T, places []int32) []T {
	if all == nil {
		return nil
	}
	picked := make([]T, len(places), len(places)+len(places)/4)
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}
