package sliced

import (
	"math"
	"math/bits"
	"slices"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

const (
	// A column that takes edits has a table only if a scale would need more than
	// fewPlanes, and it has at most fewCodes: each new code means slicing it anew.
	fewPlanes = 16
	fewCodes  = 256
)

// scale labels codes by their distance from the least that it has room for.
type scale struct {
	first uint64 // the code of label 1
	step  uint64 // 0 for no scale
}

// NewEditable is New for codes that are far from zero or far apart, and that
// With will replace: most codes near those in use have a label already.
func NewEditable(codes []uint64) *Column {
	var sample, step, greatest uint64
	least := uint64(math.MaxUint64)
	for _, code := range codes {
		if code == 0 {
			continue
		}
		if sample == 0 {
			sample = code
		}
		least, greatest = min(least, code), max(greatest, code)
		for rest := max(code, sample) - min(code, sample); rest != 0 && step != 1; {
			if step != 0 && rest%step == 0 {
				break
			}
			step, rest = rest, step%rest
		}
	}
	step, least = max(step, 1), max(1, min(least, greatest))
	top := (max(greatest, least)-least)/step + 1
	planes := bits.Len64(top)
	if planes > fewPlanes && hasFew(codes) {
		return New(codes)
	}
	// The spare labels go half below the codes in use and half above.
	spare := uint64(1)<<planes - 1 - top
	s := scale{first: least - min(spare/2, (least-1)/step)*step, step: step}
	for row, code := range codes {
		codes[row], _ = s.label(code)
	}
	c := &Column{words: bitset.Words(len(codes)), planes: planes, scale: s}
	slice(c, codes)
	return c
}

func hasFew(codes []uint64) bool {
	seen := map[uint64]struct{}{}
	for _, code := range codes {
		if seen[code] = struct{}{}; len(seen) > fewCodes {
			return false
		}
	}
	return true
}

func (s scale) label(code uint64) (label uint64, exact bool) {
	switch {
	case code < s.first:
		return 0, code == 0
	case s.step == 1:
		return code - s.first + 1, true
	}
	return (code-s.first)/s.step + 1, (code-s.first)%s.step == 0
}

// labels returns those of the codes in a span. First is the greater if there are none.
func (s scale) labels(span rule.Span) rule.Span {
	first, exact := s.label(span.First)
	if !exact {
		first++
	}
	last, _ := s.label(span.Last)
	return rule.Span{First: first, Last: last}
}

func (c *Column) label(code uint64) (label uint64, found bool) {
	if c.codes != nil {
		at, found := slices.BinarySearch(c.codes, code)
		return uint64(at), found
	}
	label, found = c.scale.label(code)
	return label, found && bits.Len64(label) <= c.planes
}

// With returns a copy of a column from NewEditable, of size rows, in which
// some rows have other codes. Of several for one row the last holds.
func (c *Column) With(size int, rows []uint32, codes []uint64) *Column {
	edited := *c
	edited.data = slices.Clone(c.data)
	for i, row := range rows {
		label, found := c.label(codes[i])
		if !found {
			return c.resliced(size, rows, codes)
		}
		edited.least, edited.greatest = min(edited.least, label), max(edited.greatest, label)
		for at, bit := int(row>>6), row&63; at < len(edited.data); at, label = at+c.words, label>>1 {
			edited.data[at] = edited.data[at]&^(1<<bit) | label&1<<bit
		}
	}
	return &edited
}

func (c *Column) resliced(size int, rows []uint32, codes []uint64) *Column {
	every := bitset.New(size)
	every.Fill(size)
	all := c.Gather(make([]uint64, 0, size), every, 0)
	for row, label := range all {
		all[row] = c.Code(label)
	}
	for i, row := range rows {
		all[row] = codes[i]
	}
	return NewEditable(all)
}
