package columns

import (
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
	"github.com/assort-dev/assort/tags"
)

// pinned is a live column as one question sees it: a base, and edits to lay over it in order.
type pinned struct {
	*liveColumn
	changes generation.Changes
	base    *sliced.Column
	edits   []edit
}

// pinLive puts each live column under an overlay, and reports whether all could be.
func (v *view) pinLive(overlay *generation.Overlay) (all bool) {
	all = true
	for p, held := range v.columns {
		live, ok := held.(*liveColumn)
		if !ok {
			continue
		}
		// A snapshot's values are not a stage that the column has been through.
		changes := overlay.Of(p.tag)
		if changes.Len() == 0 || !overlay.Frozen {
			if at := live.pin(changes); at != nil {
				v.columns[p] = at
				continue
			}
		}
		v.columns[p], all = nil, false
	}
	return all
}

// live returns nil for a tag that is not live.
func (v *view) live(tag *tags.Tag) *pinned {
	p, _ := v.columns[part{tag: tag}].(*pinned)
	return p
}

// whole returns the column with no edits left over, for sorting and grouping.
func (p *pinned) whole() *sliced.Column {
	if len(p.edits) > 0 {
		p.base, p.edits = p.fold(p), nil
	}
	return p.base
}

func (p *pinned) shorten() {
	if lengthOf(p.edits) > longTail*p.shortTail() {
		p.whole()
	}
}

// filter tests the base by its planes, and then judges the edited rows again.
func (p *pinned) filter(v *view, spans []rule.Span, negate bool) filter {
	p.shorten()
	f, edits := p.base.Filter(spans, negate), p.edits
	if len(edits) == 0 {
		return filter{cost: f.Cost(), share: f.Share, keep: f.Keep}
	}
	patched := v.withSpare(f.Cost()+2, func(set, before bitset.Set) {
		copy(before, set)
		f.Keep(set)
		for _, e := range edits {
			for i, number := range e.numbers {
				switch row, found := p.layout.rowOf(number); {
				case !found || !before.Has(row):
				case rule.InSpans(spans, e.codes[i]) != negate:
					set.Add(row)
				default:
					set.Remove(row)
				}
			}
		}
	})
	patched.share = f.Share
	return patched
}

// codesAt returns the codes of a few rows, without the cost of a fold.
func (p *pinned) codesAt(rows []int) []uint64 {
	p.shorten()
	wanted := p.layout.spare()
	defer p.layout.release(wanted)
	clear(*wanted)
	for _, row := range rows {
		wanted.Add(row)
	}
	edited := map[int]uint64{}
	for _, e := range p.edits {
		for i, number := range e.numbers {
			if row, found := p.layout.rowOf(number); found && wanted.Has(row) {
				edited[row] = e.codes[i]
			}
		}
	}
	codes := make([]uint64, len(rows))
	for i, row := range rows {
		var found bool
		if codes[i], found = edited[row]; !found {
			codes[i] = p.base.At(row)
		}
	}
	return codes
}

func (p *pinned) values(tag *tags.Tag, rows []int) []tags.Value {
	values := make([]tags.Value, len(rows))
	codes, words := p.codesAt(rows), p.lexicon.all()
	for i, code := range codes {
		switch {
		case code == 0:
		case words == nil:
			values[i] = tag.Decode(code)
		case tag.Type == tags.List:
			values[i] = slices.Clone(words[code].items)
		default:
			values[i] = words[code].items[0]
		}
	}
	return values
}

// stored returns what a code of a tag that is not a list stands for.
func (p *pinned) stored(code uint64) selection.Stored {
	if p.lexicon == nil || code == 0 {
		return selection.Stored{Code: code}
	}
	return selection.Stored{Text: p.lexicon.all()[code].items[0]}
}

// liveText returns the column that a test of live text or lists reads, and else nil.
func (v *view) liveText(cond rule.Cond) *pinned {
	switch cond.(type) {
	case rule.Present, rule.In, rule.Range, rule.Match:
		return v.live(rule.Tags(cond)[0])
	}
	return nil
}
