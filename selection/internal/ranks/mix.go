package ranks

import (
	"math"
	"math/big"

	"github.com/shopspring/decimal"
)

// digits is how many decimal digits of the weights' total a score keeps.
const digits = 12

// Mix sums weighted percent ranks, in whole units of the last of Places.
//
// A sum is the exact fraction, rounded once, with each weight taken as the
// decimal that it is written as. Equal scores therefore come out equal, whatever
// their parts: 0.1 + 0.2 ties with 0.3.
type Mix struct {
	Places int
	Bound  int64 // no sum is further from zero

	weights []float64  // in units
	exact   []*big.Rat // the same
	doubt   float64    // bounds the error of a sum of floats
}

// NewMix takes finite weights.
func NewMix(weights []float64) *Mix {
	total := decimal.Zero
	for _, weight := range weights {
		total = total.Add(decimal.NewFromFloat(weight).Abs())
	}
	m, most := &Mix{}, decimal.New(1, digits)
	for !total.IsZero() && total.Shift(1).LessThanOrEqual(most) {
		m.Places, total = m.Places+1, total.Shift(1)
	}
	for _, weight := range weights {
		units := decimal.NewFromFloat(weight).Shift(int32(m.Places))
		m.weights, m.exact = append(m.weights, units.InexactFloat64()), append(m.exact, units.Rat())
	}
	m.Bound = total.Ceil().IntPart()
	// A term is rounded three times, and each addition once.
	m.doubt = float64(len(weights)+4) * float64(m.Bound+1) * 0x1p-53
	return m
}

// Sums returns each product's score plus an offset. There is a column for each weight.
func (m *Mix) Sums(columns []*Column, numbers []uint32, offset int64) []uint64 {
	const run = 2048 // products whose sums stay in the processor's nearest cache
	var floats [run]float64
	sums := make([]uint64, 0, len(numbers))
	for len(numbers) > 0 {
		some := numbers[:min(run, len(numbers))]
		clear(floats[:len(some)])
		for part, column := range columns {
			weight := m.weights[part]
			for i, number := range some {
				floats[i] += weight * column.Standing(number).Percent()
			}
		}
		for i, number := range some {
			rounded := math.Floor(floats[i] + 0.5)
			sum := int64(rounded)
			if math.Abs(floats[i]-rounded) >= 0.5-m.doubt {
				sum = m.exactSum(columns, number)
			}
			sums = append(sums, uint64(sum+offset))
		}
		numbers = numbers[len(some):]
	}
	return sums
}

// exactSum settles the few sums that floats leave too near a half to round.
func (m *Mix) exactSum(columns []*Column, number uint32) int64 {
	above, under := big.NewInt(1), big.NewInt(2) // a half, so that the floor is the nearest
	var termAbove, termUnder big.Int
	for part, column := range columns {
		standing := column.Standing(number)
		termAbove.Mul(termAbove.SetUint64(uint64(standing.Below)), m.exact[part].Num())
		termUnder.Mul(termUnder.SetUint64(uint64(standing.Others)), m.exact[part].Denom())
		above.Add(above.Mul(above, &termUnder), termAbove.Mul(&termAbove, under))
		under.Mul(under, &termUnder)
	}
	return above.Div(above, under).Int64()
}
