package columns

import (
	"math"
	"math/big"

	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
	"github.com/assort-dev/assort/tags"
)

// Sums are exact. They are kept as digits of 32 bits in words of 64, which
// leaves room for the carries of as many rows as a column can have.
const (
	digitBits   = 32
	digitMask   = 1<<digitBits - 1
	codeDigits  = 2
	floatDigits = 2046/digitBits + 3 // by power of two, and the fraction above it
)

// tally computes one measure for every group.
type tally struct {
	selection.Measure
	codes *sliced.Column // nil for a count of products

	groups []summary
	width  int     // how many digits a sum has; 0 for none
	digits []int64 // by group, the least significant first
	floats []float64
}

type summary struct {
	count       uint64
	least, most uint64 // least is one less, so that missing is the greatest
}

func (v *view) newTally(measure selection.Measure) *tally {
	t := &tally{Measure: measure}
	switch held := v.columns[part{tag: measure.Of}].(type) {
	case *list:
		t.codes = held.lengths
	case *sliced.Column:
		t.codes = held
	case *pinned:
		t.codes = held.whole()
	}
	switch {
	case t.Fn != selection.Sum && t.Fn != selection.Avg:
	case t.Of.Storage.Form != tags.FloatBits:
		t.width = codeDigits
	case t.codes.Planes() <= mostTableBits:
		t.width, t.floats = floatDigits, make([]float64, 1<<t.codes.Planes())
	default:
		t.width = floatDigits
	}
	return t
}

// add counts the members of a run.
func (t *tally) add(g *grouping, run bitset.Set, first int) {
	for len(t.groups) < len(g.keys) {
		t.groups = append(t.groups, summary{least: math.MaxUint64})
		t.digits = append(t.digits, make([]int64, t.width)...)
	}
	groups := t.groups
	if t.codes == nil {
		for _, m := range g.members {
			groups[m.group].count++
		}
		return
	}
	g.labels = t.codes.Gather(g.labels[:0], run, first)
	for _, m := range g.members {
		label := g.labels[m.row]
		code, s := t.codes.Code(label), &groups[m.group]
		s.count += min(code, 1)
		switch t.width {
		case 0:
			s.least, s.most = min(s.least, code-1), max(s.most, code)
		case codeDigits:
			digits := t.digits[int(m.group)*codeDigits:][:codeDigits]
			digits[0] += int64(code & digitMask)
			digits[1] += int64(code >> digitBits)
		default:
			if code != 0 {
				addFloat(t.digits[int(m.group)*floatDigits:], t.float(label, code))
			}
		}
	}
}

// float decodes a code, which is slow, once for each label if they are few.
func (t *tally) float(label, code uint64) float64 {
	if t.floats == nil {
		return t.Of.Decode(code).(float64)
	}
	if t.floats[label] == 0 {
		t.floats[label] = t.Of.Decode(code).(float64)
		if t.floats[label] == 0 {
			t.floats[label] = math.NaN() // stands for a zero that has been decoded
		}
	}
	return t.floats[label]
}

// addFloat adds a float, in units of 2^selection.FloatUnit. NaN adds nothing.
func addFloat(digits []int64, value float64) {
	const fractionBits = 52
	if math.IsNaN(value) {
		return
	}
	bits := math.Float64bits(value)
	whole, power := bits&(1<<fractionBits-1), bits<<1>>(fractionBits+1)
	if power > 0 {
		whole, power = whole|1<<fractionBits, power-1
	}
	sign, shift := 1-2*int64(bits>>63), power%digitBits
	low, high := whole<<shift, whole>>(64-shift)
	digits = digits[power/digitBits:][:3]
	digits[0] += sign * int64(low&digitMask)
	digits[1] += sign * int64(low>>digitBits)
	digits[2] += sign * int64(high)
}

// cell returns the measure over the groups from first up to end.
func (t *tally) cell(first, end int) selection.Cell {
	all := summary{least: math.MaxUint64}
	for _, s := range t.groups[first:end] {
		all = summary{all.count + s.count, min(all.least, s.least), max(all.most, s.most)}
	}
	switch t.Fn {
	case selection.Min, selection.Max:
		return selection.Cell{Low: selection.Stored{Code: all.least + 1}, High: selection.Stored{Code: all.most}}
	case selection.Count:
		return selection.Cell{Count: all.count}
	}
	sum, term := new(big.Int), new(big.Int)
	for place := range t.width {
		var digit int64
		for group := first; group < end; group++ {
			digit += t.digits[group*t.width+place]
		}
		if digit != 0 {
			sum.Add(sum, term.Lsh(term.SetInt64(digit), uint(place*digitBits)))
		}
	}
	return selection.Cell{Count: all.count, Sum: sum}
}
