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
		}
		span.Last = min(span.Last, top)
		switch last := len(labels) - 1; {
		case span.First > span.Last:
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

// Keep removes from a set the rows that fail.
func (f *Filter) Keep(set bitset.Set) {
	if len(f.steps) > mostSteps {
		f.lookUp(set)
		return
	}
	for at := 0; at < len(set); at += bitset.Tile {
		s := (*tile)(set[at:])
		if s[0]|s[1]|s[2]|s[3]|s[4]|s[5]|s[6]|s[7] == 0 {
			continue
		}
		var passed tile
		run(f.steps, f.column.data[min(at, len(f.column.data)):], &passed)
		flip := f.flip
		s[0], s[1], s[2], s[3] = s[0]&(passed[0]^flip), s[1]&(passed[1]^flip), s[2]&(passed[2]^flip), s[3]&(passed[3]^flip)
		s[4], s[5], s[6], s[7] = s[4]&(passed[4]^flip), s[5]&(passed[5]^flip), s[6]&(passed[6]^flip), s[7]&(passed[7]^flip)
	}
}

type tile = [bitset.Tile]uint64

// run takes the steps for one tile. It is unrolled to keep the tile in registers.
func run(steps []step, data []uint64, passed *tile) {
	const all = ^uint64(0)
	a, b, c, d, e, f, g, h := all, all, all, all, all, all, all, all
	for _, step := range steps {
		if step.op == accept {
			p := passed
			p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7] = p[0]|a, p[1]|b, p[2]|c, p[3]|d, p[4]|e, p[5]|f, p[6]|g, p[7]|h
			a, b, c, d, e, f, g, h = all, all, all, all, all, all, all, all
			continue
		}
		p := (*tile)(data[step.plane : step.plane+bitset.Tile])
		switch step.op {
		case and:
			a, b, c, d, e, f, g, h = a&p[0], b&p[1], c&p[2], d&p[3], e&p[4], f&p[5], g&p[6], h&p[7]
		case andNot:
			a, b, c, d, e, f, g, h = a&^p[0], b&^p[1], c&^p[2], d&^p[3], e&^p[4], f&^p[5], g&^p[6], h&^p[7]
		case or:
			a, b, c, d, e, f, g, h = a|p[0], b|p[1], c|p[2], d|p[3], e|p[4], f|p[5], g|p[6], h|p[7]
		default:
			a, b, c, d, e, f, g, h = a|^p[0], b|^p[1], c|^p[2], d|^p[3], e|^p[4], f|^p[5], g|^p[6], h|^p[7]
		}
	}
}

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
