package cells

// side is one of two ways to read a cell: by its decimal mark, or by the order of its day and month.
type side uint8

const (
	undecided side = 0

	decimalPoint, decimalComma side = 1, 2
	dayFirst, monthFirst       side = 1, 2
)

func (s side) other() side { return 3 - s }

// split is the evidence between two sides.
type split struct {
	only   [3]tally // by side: the cells that can be read no other way
	either tally    // the cells that can be read both ways, with different results
}

func (s *split) merge(other *split) {
	for i := range s.only {
		s.only[i].merge(other.only[i])
	}
	s.either.merge(other.either)
}

// verdict returns the side that the cells prove, or the usual one if they prove
// none. It is not ok if each side has more than a few strays behind it.
func (s *split) verdict(usual side, values int) (proven side, ok bool) {
	leader := side(1)
	if s.only[2].count > s.only[1].count {
		leader = 2
	}
	lead, trail := s.only[leader].count, s.only[leader.other()].count
	switch {
	case lead == 0:
		return usual, true
	case leader.other() == usual && areStrays(lead, trail+s.either.count, values):
		return usual, true // one slip must not turn every other cell around
	}
	return leader, areStrays(trail, lead, values)
}

// areStrays reports whether so few cells are mistakes, and not a sign of what the column is.
func areStrays(odd, fitting, values int) bool {
	return odd <= max(1, values/50) && fitting >= 3*odd
}
