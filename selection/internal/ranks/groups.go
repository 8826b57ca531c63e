package ranks

// Groups divides products by a code. Group 0 has those with none. A nil Groups
// has that group alone.
type Groups struct {
	of      []uint32 // by product number
	numbers []uint32 // group by group
	ends    []uint32 // of each group in numbers
}

// NewGroups numbers the different codes from 1.
func NewGroups(codes []uint64) *Groups {
	g := &Groups{of: New(codes, nil).below, numbers: make([]uint32, len(codes))}
	// How many have a lower code is also where a group starts, after those with none.
	var missing uint32
	sizes := make([]uint32, len(codes))
	for number, code := range codes {
		if code == 0 {
			g.numbers[missing] = uint32(number)
			missing++
		} else {
			sizes[g.of[number]]++
		}
	}
	g.ends = []uint32{missing}
	groupAt := sizes
	for start, size := range sizes {
		if size > 0 {
			groupAt[start], g.ends = uint32(len(g.ends)), append(g.ends, missing+uint32(start))
		}
	}
	for number, code := range codes {
		if code != 0 {
			group := groupAt[g.of[number]]
			g.of[number], g.numbers[g.ends[group]] = group, uint32(number)
			g.ends[group]++
		}
	}
	return g
}

// Len returns the number of groups.
func (g *Groups) Len() int {
	if g == nil {
		return 1
	}
	return len(g.ends)
}

// Of returns a product's group.
func (g *Groups) Of(number uint32) uint32 {
	if g == nil || int(number) >= len(g.of) {
		return 0
	}
	return g.of[number]
}

// Bytes returns the groups' size.
func (g *Groups) Bytes() int { return 4 * (len(g.of) + len(g.numbers) + cap(g.ends)) }

func (g *Groups) members(group int) []uint32 {
	if group == 0 {
		return g.numbers[:g.ends[0]]
	}
	return g.numbers[g.ends[group-1]:g.ends[group]]
}
