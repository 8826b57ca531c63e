package tags

import (
	"math"
	"math/big"
)

// LiveScale is the fewest decimal places that a live decimal keeps. It leaves
// room for values up to nine million million.
const LiveScale = 6

// MakeLive marks the tag as live and gives it the storage that its type fixes.
// That is wide, so that a value which no build has seen has a stored form too.
// A decimal's Scale rises to LiveScale, so any units must be taken afterwards.
func (t *Tag) MakeLive() {
	column := t.Storage.Column
	switch t.Type {
	case Bool:
		t.Storage = StepsStorage(big.NewInt(0), big.NewInt(1), 1)
	case Day:
		t.Storage = StepsStorage(big.NewInt(math.MinInt32), big.NewInt(math.MaxInt32), 1)
	case Float:
		t.Storage = Storage{Form: FloatBits, Bits: 64}
	case String, List:
		t.Storage = Storage{Form: Text}
	default:
		// Zero is then 1<<63, and the codes of small positive numbers differ only in their low bits.
		t.Storage = StepsStorage(big.NewInt(-math.MaxInt64), big.NewInt(math.MaxInt64-2), 1)
	}
	if t.Type == Decimal {
		t.Scale = max(t.Scale, LiveScale)
	}
	t.Live, t.Storage.Column = true, column
}

// StepCode returns the code of a number of units in a live tag's Steps, or 0 if
// it is out of their range.
func (s *Storage) StepCode(units int64) uint64 {
	if offset := uint64(units - s.Base); units >= s.Base && offset < s.Top {
		return offset + 1
	}
	return 0
}

// FloatCode returns the code of a float in 64 FloatBits, as EncodeSQL does: 0
// for one that is not finite, and the same for both zeros.
func FloatCode(value float64) uint64 {
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return 0
	case value < 0:
		return ^math.Float64bits(value)
	}
	return math.Float64bits(value) | 1<<63
}
