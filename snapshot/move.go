package snapshot

import (
	"fmt"
	"strings"
)

// side is a product on one of a diff's two days.
type side struct {
	*Explanation
	record *Record
	pinned bool
}

func (e *evidence) side(at int, number uint32, key string) side {
	return side{e.explain(at, number, key), e.Record, e.pinned[key]}
}

// move tells why a product joined or left. That is whatever kept it out on the
// one day and not on the other.
func move(from, to side) Move {
	in, out := from, to
	// way picks the words for a product that joined, or for one that left.
	way := func(_, left string) string { return left }
	if to.Member {
		in, out, way = to, from, func(joined, _ string) string { return joined }
	}
	m := Move{Key: to.Key, Member: to.Member, Cause: out.Cause, Cap: out.Cap, NotKept: out.NotKept}
	edited := false
	switch out.Cause {
	case ByRule:
		m.Flipped, edited = flips(from.Conditions, to.Conditions, to.Member), from.record.Definition.Rule != to.record.Definition.Rule
	case ByRequire:
		m.Flipped = flips(from.Requires, to.Requires, to.Member)
	default:
	}
	pinDecided := in.Cause == ByPin && !out.pinned && (out.Cause == ByRule || out.Cause == ByCap || out.Cause == ByLimit)
	switch {
	case out.Cause == ByCatalogue:
		m.Reason = way("it entered the catalogue", "it left the catalogue")
	case out.Cause == ByBlock:
		m.Reason = way("it is no longer blocked", "it was blocked")
	case pinDecided:
		m.Cause, m.Flipped, m.Reason = ByPin, nil, way("it was pinned", "it is no longer pinned, and "+out.Reason)
	case m.Flipped != nil:
		m.Reason = way("it now meets ", "it no longer meets ") + describe(m.Flipped)
	case edited:
		m.Cause = ByVersion
		m.Reason = fmt.Sprintf("the rule changed from version %d to %d; in version %d %s", from.Version, to.Version, out.Version, out.Reason)
	default:
		m.Reason = way("it had been out ("+out.Reason+")", "now "+out.Reason)
	}
	return m
}

// flips returns the conditions, written alike on both days, that turned to passed.
func flips(from, to []Condition, passed bool) (flipped []Flip) {
	for _, after := range to {
		for _, before := range from {
			if after.Passed == passed && before.Passed != passed && before.Condition == after.Condition {
				flipped = append(flipped, Flip{Condition: after.Condition, From: before.Value, To: after.Value})
				break
			}
		}
	}
	return flipped
}

func describe(flipped []Flip) string {
	texts := make([]string, len(flipped))
	for i, flip := range flipped {
		if texts[i] = flip.Condition; flip.From != nil || flip.To != nil {
			texts[i] += fmt.Sprintf(" (from %s to %s)", show(flip.From), show(flip.To))
		}
	}
	return strings.Join(texts, "; ")
}
