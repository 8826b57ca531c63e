package sliced

import (
	"math/bits"
	"slices"

	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

// fewWords is the most words of a tile that are quicker to test one by one.
const fewWords = 4

var (
	noRows  = operand{words: make([]uint64, bitset.Tile)}
	allRows = operand{words: slices.Repeat([]uint64{^uint64(0)}, bitset.Tile)}
)

// operand is a plane or a set, of which each tile has its own part, or one tile for all.
type operand struct {
	words []uint64
	moves int // all ones for a plane or a set
}

func (o *operand) tile(at int) *tile { return (*tile)(o.words[at&o.moves:]) }

// pass is one call of a kernel for each tile.
type pass struct {
	kernel  kernel
	out, in operand
	with    [4]operand
}

// Keep removes from a set the rows that fail. It takes all steps for one tile
// before the next, because memory serves several planes at once faster than one.
func (f *Filter) Keep(set bitset.Set) {
	if len(f.steps) > mostSteps {
		f.lookUp(set)
		return
	}
	if len(f.steps) == 0 && f.flip == 0 {
		clear(set)
		return
	}
	passes := f.passes(set)
	for at := 0; at < len(set); at += bitset.Tile {
		rows := (*tile)(set[at:])
		live := liveWords(rows)
		if bits.OnesCount32(live) > fewWords {
			for i := range passes {
				p := &passes[i]
				p.kernel(p.out.tile(at), p.in.tile(at), p.with[0].tile(at), p.with[1].tile(at), p.with[2].tile(at), p.with[3].tile(at))
			}
			continue
		}
		for ; live != 0; live &= live - 1 {
			i := bits.TrailingZeros32(live)
			rows[i] &= f.testWord(at+i) ^ f.flip
		}
	}
}

// liveWords returns a bit for each word that has rows, or all bits if it looks as though most do.
func liveWords(rows *tile) (live uint32) {
	if min(rows[0], rows[11], rows[22], rows[31]) != 0 {
		return ^uint32(0)
	}
	for i := len(rows) - 1; i >= 0; i-- {
		live = live<<1 | uint32((rows[i]|-rows[i])>>63)
	}
	return live
}

func (f *Filter) testWord(at int) (passed uint64) {
	data, passing := f.column.data, ^uint64(0)
	for _, step := range f.steps {
		if step.op == accept {
			passed, passing = passed|passing, ^uint64(0)
			continue
		}
		plane, adds := data[step.plane+at]^-uint64(step.op&1), -uint64(step.op>>1)
		passing = passing&plane | (passing|plane)&adds
	}
	return passed
}

// passes packs the steps into kernels. A negated filter negates each run, and
// keeps the rows that pass them all; another keeps those that pass any.
func (f *Filter) passes(set bitset.Set) []pass {
	var (
		scratch         = make([]uint64, 2*bitset.Tile)
		passing, passed = operand{words: scratch}, operand{words: scratch[bitset.Tile:]}
		rows, start     = operand{words: set, moves: -1}, allRows
		opposite        = operation(f.flip & 3)
		passes          = make([]pass, 0, len(f.steps)/2+1)
		ops             [4]operation
		taken           int // of the next pass's operands
	)
	if f.flip != 0 {
		start = noRows
	}
	next := pass{in: start}
	end := func(out, following operand) {
		for ; taken < len(ops); taken++ { // a step taken twice changes nothing
			ops[taken], next.with[taken] = ops[taken-1], next.with[taken-1]
		}
		next.kernel, next.out = kernelFor(ops), out
		passes, next, taken = append(passes, next), pass{in: following}, 0
	}
	take := func(op operation, with operand) {
		if taken == len(ops) {
			end(passing, passing)
		}
		ops[taken], next.with[taken] = op, with
		taken++
	}
	earlier := false // whether passed holds the rows of earlier runs
	for i, step := range f.steps {
		if step.op != accept {
			take(step.op^opposite, operand{words: f.column.data[step.plane:], moves: -1})
			continue
		}
		if earlier {
			take(or, passed)
		}
		if earlier = f.flip == 0 && i < len(f.steps)-1; earlier {
			end(passed, start)
		} else {
			take(and, rows)
			end(rows, start)
		}
	}
	return passes
}

// Share estimates, from words spread over the column, what share of rows pass.
func (f *Filter) Share() float64 {
	const samples = 4
	if len(f.steps) > mostSteps || f.column.words == 0 {
		return 0.5
	}
	passed := 0
	for i := range samples {
		passed += bits.OnesCount64(f.testWord(i*f.column.words/samples) ^ f.flip)
	}
	return (float64(passed) + 0.5) / (samples*64 + 1)
}
