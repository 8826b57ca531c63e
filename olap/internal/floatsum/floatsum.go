// Package floatsum adds floats exactly in ClickHouse, so that no digit depends
// on the order of the rows, or on whether a rollup added some of them first.
//
// Each float is a whole number times a power of two, and those whose powers are
// in one band are added as 128-bit integers. Rounding the sum is the caller's job.
package floatsum

import (
	"fmt"
	"math/big"

	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/olap/internal/opentext"
)

// Band is how many powers of two share a sum.
const Band = 32

// Type is that of a sum: the bands in use, and the sum in each.
const Type = "Tuple(Array(UInt16), Array(Int128))"

// Terms returns the two arguments of sumMap for a Float64 that may be NULL.
func Terms(value string) []string {
	bits := fmt.Sprintf("reinterpretAsUInt64(ifNull(%s, toFloat64(0)))", value)
	exponent := fmt.Sprintf("bitAnd(bitShiftRight(%s, 52), 2047)", bits)
	power := fmt.Sprintf("toUInt16(greatest(%s, 1) - 1)", exponent)
	whole := fmt.Sprintf("toInt64(bitAnd(%s, %d) + (%s > 0) * %d) * if(bitTest(%[1]s, 63), -1, 1)", bits, uint64(1)<<52-1, exponent, uint64(1)<<52)
	return []string{
		fmt.Sprintf("[intDiv(%s, %d)]", power, Band),
		fmt.Sprintf("[toInt128(%s) * bitShiftLeft(toInt64(1), %s %% %d)]", whole, power, Band),
	}
}

// Readable returns the bands of a sum, and their sums, as Read takes them.
func Readable(sum string) []string {
	return []string{"(" + sum + ").1", "arrayMap(sum -> toString(sum), (" + sum + ").2)"}
}

// Read returns one row's sum, in units of the least float.
func Read(bands, sums *vector.Vector, row int) *big.Int {
	sum := new(big.Int)
	for i, end := bands.Items(row); i < end; i++ {
		part := opentext.Int(sums.Text(i))
		sum.Add(sum, part.Lsh(part, uint(bands.Uint(i))*Band))
	}
	return sum
}
