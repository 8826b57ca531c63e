package sliced

import (
	"math/bits"
	"sort"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

// mostSteps is where looking up each row's label becomes the quicker way.
const mostSteps = 400

// Filter is a test of a column's codes, ready to run.
type Filter struct {
	column *Column
	spans  []rule.Span // of labels
	steps  []step      // past mostSteps, unfinished and unused
	flip   uint64      // all ones to keep the rows that fail
}

// step combines a plane with the rows that pass so far. A run of steps starts
// from all rows and ends in accept.
type step struct {
	op    operation
	plane int // where it starts in the column's data
}

type operation uint8

const (
	// Bit 0 says that the plane is negated, and bit 1 that it adds rows. With
	// both flipped, an operation does the same to the rows that fail.
	and operation = iota
	andNot
	or
	orNot
	accept
)

// Filter prepares a test for the codes in spans, which are sorted and apart,
// or with negate for all others.
func (c *Column) Filter(spans []rule.Span, negate bool) *Filter {
	f := &Filter{column: c, spans: c.labelsOf(spans), steps: make([]step, 0, 2*c.planes+2)}
	if negate {
		f.flip = ^f.flip
	}
	for _, span := range f.spans {
		if len(f.steps) > mostSteps {
			break
		}
		// Above the free bits, every label of the span is the same.
		free := bits.Len64(span.First ^ span.Last)
		low := uint64(1)<<free - 1
		switch {
		case span.Last&low == low:
			f.compare(span.First, free, or, and)
		case span.First&low == 0:
			f.compare(span.Last, free, andNot, orNot)
		default:
			f.compare(span.First, free-1, or, and)
			f.compare(span.Last, free-1, andNot, orNot)
		}
	}
	return f
}

func (c *Column) labelsOf(spans []rule.Span) (labels []rule.Span) {
	top := uint64(1)<<c.planes - 1
	for _, span := range spans {
		if c.codes != nil {
			first := sort.Search(len(c.codes), func(label int) bool { return c.codes[label] >= span.First })
			end := sort.Search(len(c.codes), func(label int) bool { return c.codes[label] > span.Last })
			if first >= end {
				continue
			}
			span = rule.Span{First: uint64(first), Last: uint64(end - 1)}
		} else if c.scale.step != 0 {
			if span = c.scale.labels(span); span.First > span.Last {
				continue
			}
		}
		// Labels that no row has may as well pass, if that makes the test simpler.
		if span.First <= c.least && c.least <= span.Last {
			span.First = 0
		}
		if span.First <= c.greatest && c.greatest <= span.Last {
			span.Last = top
		}
		switch last := len(labels) - 1; {
		case span.First > span.Last, span.Last < c.least, span.First > c.greatest:
		case last >= 0 && labels[last].Last+1 == span.First:
			labels[last].Last = span.Last
		default:
			labels = append(labels, span)
		}
	}
	return labels
}

// compare adds a run that holds the free bits of a label to a bound, from the
// least significant up, and the others to the bound's own.
func (f *Filter) compare(bound uint64, free int, ifZero, ifOne operation) {
	start := len(f.steps)
	for p := range f.column.planes {
		ops := [2]operation{ifZero, ifOne}
		if p >= free {
			ops = [2]operation{andNot, and}
		}
		// Nothing can be added to all rows, so those planes go unread.
		if op := ops[bound>>p&1]; len(f.steps) > start || op == and || op == andNot {
			f.steps = append(f.steps, step{op, p * f.column.words})
		}
	}
	f.steps = append(f.steps, step{op: accept})
}

// Cost is about how many planes the filter reads.
func (f *Filter) Cost() int { return len(f.steps) }

// lookUp tests row by row, which costs the same however many spans there are.
func (f *Filter) lookUp(set bitset.Set) {
	const mostTablePlanes = 22
	passes := func(label uint64) bool {
		i := sort.Search(len(f.spans), func(i int) bool { return f.spans[i].Last >= label })
		return i < len(f.spans) && f.spans[i].First <= label
	}
	if f.column.planes <= mostTablePlanes {
		table := bitset.New(1 << f.column.planes)
		for _, span := range f.spans {
			for label := span.First; label <= span.Last; label++ {
				table.Add(int(label))
			}
		}
		passes = func(label uint64) bool { return table.Has(int(label)) }
	}
	labels := make([]uint64, 0, 64)
	for at, rest := range set {
		var passed uint64
		for _, label := range f.column.Gather(labels, set[at:at+1], at) {
			if passes(label) {
				passed |= rest & -rest
			}
			rest &= rest - 1
		}
		set[at] &= passed ^ f.flip
	}
}
