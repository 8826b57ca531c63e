package members

import "sync"

// Marks is product numbers as plain bits, for tests that must take a nanosecond.
type Marks []uint64

// Has reports whether a product is marked.
func (m Marks) Has(number uint32) bool {
	return int(number/64) < len(m) && m[number/64]&(1<<(number%64)) != 0
}

// Add marks a product, and grows the bits if need be.
func (m *Marks) Add(number uint32) {
	for int(number/64) >= len(*m) {
		*m = append(*m, 0)
	}
	(*m)[number/64] |= 1 << (number % 64)
}

// Remove unmarks a product.
func (m Marks) Remove(number uint32) {
	if int(number/64) < len(m) {
		m[number/64] &^= 1 << (number % 64)
	}
}

var spareMarks = sync.Pool{New: func() any { return new([2]Marks) }}

// Compare returns those that only after has, and those that only before has, each
// in its list's order, and whether those in both have changed places.
func Compare(before, after *List) (joiners, leavers []uint32, reordered bool) {
	if before == after {
		return nil, nil, false
	}
	marks := spareMarks.Get().(*[2]Marks)
	defer spareMarks.Put(marks)
	clear(marks[0])
	clear(marks[1])
	// Lists that follow one another are mostly alike, and what they have in step needs no marks.
	was, is := before.numbers, after.numbers
	for len(was) > 0 && len(is) > 0 && was[0] == is[0] {
		was, is = was[1:], is[1:]
	}
	for _, number := range was {
		marks[0].Add(number)
	}
	for _, number := range is {
		marks[1].Add(number)
	}
	inBefore, inAfter := marks[0], marks[1]
	for i, j := 0, 0; i < len(was) || j < len(is); {
		switch both := i < len(was) && j < len(is); {
		case both && was[i] == is[j]:
			i, j = i+1, j+1
		case i < len(was) && !inAfter.Has(was[i]):
			leavers, i = append(leavers, was[i]), i+1
		case !inBefore.Has(is[j]):
			joiners, j = append(joiners, is[j]), j+1
		default:
			reordered, i, j = true, i+1, j+1
		}
	}
	return joiners, leavers, reordered
}
