package columns

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
)

const (
	// A tail is folded into a new base in the background once it has this share of
	// the rows, and by a question that finds it longTail times that.
	tailShare = 256
	longTail  = 4
	// undoFor is how long after a fold the versions before it can still be read.
	undoFor = 10 * time.Second
)

// liveColumn is a live tag's column: a base that never changes, over which each
// question lays the later changes of its own overlay. Text and lists are coded
// by a lexicon.
type liveColumn struct {
	layout  *layout
	lexicon *lexicon // nil for a coded tag
	state   atomic.Pointer[liveState]
	folding sync.Mutex
}

// liveState never changes.
type liveState struct {
	base    edition
	undos   []undo  // oldest first
	earlier edition // the last that was made for a question behind the base, if any
}

// edition is a column as of one version of its tag's changes.
type edition struct {
	version uint64
	codes   *sliced.Column
}

// edit gives products other codes. Of several for one product the last holds.
type edit struct {
	numbers []uint32
	codes   []uint64
}

// undo takes back one fold.
type undo struct {
	edit
	version uint64 // that it goes back to
	made    time.Time
}

func newLiveColumn(l *layout, words *lexicon, codes []uint64) *liveColumn {
	c := &liveColumn{layout: l, lexicon: words}
	c.state.Store(&liveState{base: edition{codes: sliced.NewEditable(codes)}})
	return c
}

func (c *liveColumn) Bytes() int64 {
	state := c.state.Load()
	size := state.base.codes.Bytes() + c.lexicon.bytes()
	if state.earlier.codes != nil {
		size += state.earlier.codes.Bytes()
	}
	for _, u := range state.undos {
		size += 12 * int64(len(u.numbers))
	}
	return size
}

func (c *liveColumn) shortTail() int { return max(c.layout.rows()/tailShare, 16) }

// pin returns the column exactly as it is under some changes, or nil if it has
// moved too far past them.
func (c *liveColumn) pin(changes generation.Changes) *pinned {
	state, version := c.state.Load(), changes.Version()
	p := &pinned{liveColumn: c, changes: changes, base: state.base.codes}
	if state.earlier.codes != nil && state.earlier.version == version {
		p.base = state.earlier.codes
		return p
	}
	// Going back to where a fold began and then forward by the question's own
	// changes is exact, even if the fold's changes had been compacted.
	at := state.base.version
	for _, u := range slices.Backward(state.undos) {
		if at > version {
			p.edits, at = append(p.edits, u.edit), u.version
		}
	}
	if at > version {
		return nil
	}
	if tail := changes.After(at); tail.Len() > 0 {
		p.edits = append(p.edits, c.editOf(tail))
	}
	return p
}

func (c *liveColumn) editOf(changes generation.Changes) edit {
	if c.lexicon == nil {
		return edit{changes.Numbers, changes.Codes}
	}
	return edit{changes.Numbers, c.lexicon.codesOf(changes)}
}

// fold applies a pinned column's edits for good, and keeps the result for the
// next question: as the base if it is the newest.
func (c *liveColumn) fold(p *pinned) *sliced.Column {
	c.folding.Lock()
	defer c.folding.Unlock()
	state, version := *c.state.Load(), p.changes.Version()
	switch {
	case version == state.base.version:
		return state.base.codes
	case version < state.base.version:
		if state.earlier.codes == nil || state.earlier.version != version {
			state.earlier = edition{version, c.apply(p.base, p.edits...)}
			c.state.Store(&state)
		}
		return state.earlier.codes
	}
	tail := c.editOf(p.changes.After(state.base.version))
	back := undo{edit{slices.Clone(tail.numbers), make([]uint64, len(tail.numbers))}, state.base.version, time.Now()}
	for i, number := range tail.numbers {
		if row, found := c.layout.rowOf(number); found {
			back.codes[i] = state.base.codes.At(row)
		}
	}
	state.base, state.undos = edition{version, c.apply(state.base.codes, tail)}, append(slices.Clip(state.undos), back)
	c.store(state, back.made)
	return state.base.codes
}

// store makes a state current, less what no question should still need. The caller is folding.
func (c *liveColumn) store(state liveState, now time.Time) {
	for len(state.undos) > 0 && now.Sub(state.undos[0].made) > undoFor {
		state.undos = state.undos[1:]
	}
	if len(state.undos) == 0 || state.earlier.version < state.undos[0].version {
		state.earlier = edition{}
	}
	state.undos = slices.Clone(state.undos) // lets go of the others
	c.state.Store(&state)
}

func (c *liveColumn) apply(base *sliced.Column, edits ...edit) *sliced.Column {
	size := lengthOf(edits)
	rows, codes := make([]uint32, 0, size), make([]uint64, 0, size)
	for _, e := range edits {
		for i, number := range e.numbers {
			if row, found := c.layout.rowOf(number); found {
				rows, codes = append(rows, uint32(row)), append(codes, e.codes[i])
			}
		}
	}
	return base.With(c.layout.rows(), rows, codes)
}

func lengthOf(edits []edit) (length int) {
	for _, e := range edits {
		length += len(e.numbers)
	}
	return length
}

// advance folds a tail that has grown, and ages what the column keeps.
func (c *liveColumn) advance(changes generation.Changes, now time.Time) {
	if changes.After(c.state.Load().base.version).Len() >= c.shortTail() {
		if p := c.pin(changes); p != nil {
			c.fold(p)
		}
	}
	c.folding.Lock()
	defer c.folding.Unlock()
	if state := c.state.Load(); len(state.undos) > 0 && now.Sub(state.undos[0].made) > undoFor {
		c.store(*state, now)
	}
}

// Advance readies the live columns for questions under gen's overlay. Answers
// are the same without it, but the first of them may take longer.
func (c *Cache) Advance(gen *generation.Generation) {
	held := map[*entry]*liveColumn{}
	c.mu.Lock()
	s := c.shelf
	if s.holds(gen) && gen.Live != nil && !gen.Live.Frozen {
		for _, e := range s.entries {
			if live, ok := e.column.(*liveColumn); ok {
				held[e] = live
			}
		}
	}
	c.mu.Unlock()
	if len(held) == 0 {
		return
	}
	for e, live := range held {
		live.advance(gen.Live.Of(e.tag), time.Now())
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for e, live := range held {
		if e.column != column(live) {
			continue
		}
		s.weigh(e)
		if live.lexicon.wasteful(live.layout.rows()) {
			s.remove(e) // and a fill makes it anew
			c.rouse()
		}
	}
	c.counts.Evictions += s.shrink(c.limit - c.reserved)
}
