// Package ranks knows where each product stands among those of its group, by
// one value, and mixes such standings into scores.
//
// It sees only codes, which sort as values do, with 0 for missing; a slice of
// them is indexed by product number. Reading them, and keeping columns for
// reuse, is the job of package selection.
package ranks

// Standing is a percent rank, as the fraction Below / Others. Others is never 0.
type Standing struct{ Below, Others uint32 }

// Percent returns the fraction's value.
func (s Standing) Percent() float64 { return float64(s.Below) / float64(s.Others) }

// Column has the standing of every product. It never changes.
type Column struct {
	groups *Groups
	below  []uint32 // by product number
	others []uint32 // by group
}

// New ranks products by their codes, within groups that were made of as many.
// With no groups it ranks them all together.
func New(codes []uint64, groups *Groups) *Column {
	c := &Column{groups: groups, below: make([]uint32, len(codes)), others: make([]uint32, groups.Len())}
	ranker := rankers.Get().(*ranker)
	defer rankers.Put(ranker)
	if ranker.tabulate(codes, c) {
		return c
	}
	for group := range c.others {
		if groups == nil {
			c.setRanked(group, ranker.rankAll(codes, c.below))
		} else {
			c.setRanked(group, ranker.rankSome(codes, groups.members(group), c.below))
		}
	}
	return c
}

// setRanked notes how many of a group have a value.
func (c *Column) setRanked(group, ranked int) { c.others[group] = uint32(max(ranked, 2) - 1) }

// Standing returns a product's percent rank, which is 0 if it has no value.
func (c *Column) Standing(number uint32) Standing {
	if int(number) >= len(c.below) {
		return Standing{Others: 1}
	}
	return Standing{c.below[number], c.others[c.groups.Of(number)]}
}

// Bytes returns the column's size, without the groups, which columns share.
func (c *Column) Bytes() int { return 4 * (len(c.below) + len(c.others)) }
