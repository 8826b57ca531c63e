package toes

import (
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

// Live is an overlay, and how much of it the search engine holds.
type Live struct {
	Overlay *generation.Overlay
	// Children says that every change is in a child, unless a later one has
	// taken its place. Otherwise all changes go into the query.
	Children bool
	// Overtaken has the products whose children may be later than the overlay.
	Overtaken *roaring.Bitmap
}

// Under returns a Translator that reads live values in place of built ones.
func (t *Translator) Under(live Live) *Translator {
	return &Translator{packing: t.packing, live: live}
}

// overlaid translates a test of one tag.
func (t *Translator) overlaid(leaf rule.Cond, tag *tags.Tag) (set, error) {
	built, err := t.test(leaf)
	changes := t.live.Overlay.Of(tag)
	if err != nil || changes.Len() == 0 {
		return built, err
	}
	var passing, replaced []set
	if t.live.Children {
		value, err := t.test(withTag(leaf, searchdoc.InChild(tag)))
		if err != nil {
			return set{}, err
		}
		current := []set{
			test("term", searchdoc.ChildTagField, tag.Storage.Column),
			test("range", searchdoc.ChildPositionField, object{"lte": changes.Version()}),
		}
		passing, replaced = []set{hasChild(append(current, value)...)}, []set{hasChild(current...)}
	}
	if !t.live.Children || !t.live.Overtaken.IsEmpty() {
		passed, failed := t.judge(leaf, changes)
		if sent := len(passed) + len(failed); sent > maxMembers {
			return set{}, fmt.Errorf("%q has %d live values that the search engine lacks, and it can be sent %d; leave `engine` out", tag.Name, sent, maxMembers)
		}
		passing = append(passing, oneOf(searchdoc.NumberField, passed)...)
		replaced = append(replaced, oneOf(searchdoc.NumberField, failed)...)
	}
	return unite(append(passing, intersect(built, unite(replaced...).not()))...), nil
}

// judge divides the products whose changes go into the query.
func (t *Translator) judge(leaf rule.Cond, changes generation.Changes) (passed, failed []uint32) {
	codes, _ := leaf.(rule.Codes)
	holds := func(text string) bool { return rule.HoldsForText(leaf, text) }
	for _, i := range changes.Holding() {
		code, text, items := changes.At(i)
		switch number := changes.Numbers[i]; {
		case t.live.Children && !t.live.Overtaken.Contains(number):
		case rule.InSpans(codes.Spans, code) || holds(text) || slices.ContainsFunc(items, holds):
			passed = append(passed, number)
		default:
			failed = append(failed, number)
		}
	}
	return passed, failed
}

// hasChild is the products with a child in all of sets, none of which is a complement.
func hasChild(sets ...set) set {
	s := intersect(sets...)
	s.query = object{"has_child": object{"type": searchdoc.Live, "query": s.query}}
	s.depth++
	return s
}

func withTag(leaf rule.Cond, tag *tags.Tag) rule.Cond {
	switch c := leaf.(type) {
	case rule.Codes:
		return rule.Codes{Tag: tag, Spans: c.Spans}
	case rule.In:
		return rule.In{Tag: tag, Values: c.Values}
	case rule.Range:
		return rule.Range{Tag: tag, From: c.From, To: c.To}
	case rule.Match:
		return rule.Match{Tag: tag, Place: c.Place, Text: c.Text}
	}
	return rule.Present{Tag: tag}
}
