package olap

import (
	"fmt"
	"math/big"

	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// measureSQL is one measure's part in a statement.
type measureSQL struct {
	read      func(block []vector.Vector, row int) selection.Cell
	order     func(descending bool) string
	estimated bool // the order may be wrong between figures that nearly tie
}

func (s *statement) measure(measure selection.Measure) measureSQL {
	tag := measure.Of
	switch {
	case measure.Fn == selection.Count:
		return s.counted(s.count(tag))
	case measure.Fn == selection.CountDistinct && tag.Type == tags.List:
		return s.counted(s.aggregate("uniqExactArray(%s)", tag.Storage.Column))
	case measure.Fn == selection.CountDistinct:
		return s.counted(s.aggregate("uniqExactIf(%s, NOT %s)", tag.Storage.Column, tag.MissingSQL()))
	case measure.Fn == selection.Min, measure.Fn == selection.Max:
		return s.extreme(measure)
	case measure.Fn == selection.Percentile:
		return s.percentile(measure)
	case tag.Storage.Form == tags.FloatBits:
		return s.floatSum(measure)
	}
	return s.wholeSum(measure)
}

// count names the number of products that have a tag, or of all for nil.
func (s *statement) count(tag *tags.Tag) string {
	if tag == nil {
		return s.aggregate("count()")
	}
	return s.aggregate("countIf(NOT %s)", tag.MissingSQL())
}

// by sorts on an expression, with the groups whose count is 0 last if one is named.
func by(expr, count string) func(bool) string {
	if count != "" {
		expr = count + " = 0, " + expr
	}
	return func(descending bool) string {
		if descending {
			return expr + " DESC"
		}
		return expr
	}
}

func (s *statement) counted(count string) measureSQL {
	at := s.output(count)
	return measureSQL{order: by(count, ""), read: func(block []vector.Vector, row int) selection.Cell {
		return selection.Cell{Count: block[at].Uint(row)}
	}}
}

func (s *statement) extreme(measure selection.Measure) measureSQL {
	tag := measure.Of
	value := s.aggregate("%sIf(%s, NOT %s)", measure.Fn, tag.Storage.Column, tag.MissingSQL())
	at := s.output(value)
	return measureSQL{
		order: func(descending bool) string { return selection.OrderSQL(tag, value, descending) },
		read: func(block []vector.Vector, row int) selection.Cell {
			stored := selection.StoredAt(tag, &block[at], row)
			return selection.Cell{Low: stored, High: stored}
		},
	}
}

// storedNumber makes a whole tag's stored value a number, wide enough that
// a sum over 2^32 products cannot overflow.
func storedNumber(tag *tags.Tag, expr string) string {
	switch {
	case tag.Storage.Form == tags.Digits:
		return "toUInt256OrZero(" + expr + ")"
	case tag.Storage.Bits == 64:
		return "toUInt128(" + expr + ")"
	}
	return expr
}

func (s *statement) wholeSum(measure selection.Measure) measureSQL {
	tag := measure.Of
	count, sum := s.count(tag), s.aggregate("sum(%s)", storedNumber(tag, tag.Storage.Column))
	countAt, sumAt := s.output(count), s.output("toString("+sum+")")
	origin, step := line(tag)
	order := by(fmt.Sprintf("toInt256('%d') * %s + toInt256('%d') * toInt256(%s)", origin, count, step, sum), "")
	if measure.Fn == selection.Avg {
		// Fractions whose counts have 32 bits never differ by less than 2^-64.
		order = by(fmt.Sprintf("intDiv(bitShiftLeft(toUInt256(%s), 64), greatest(%s, 1))", sum, count), count)
	}
	return measureSQL{order: order, read: func(block []vector.Vector, row int) selection.Cell {
		return selection.Cell{Count: block[countAt].Uint(row), Sum: parseInt(block[sumAt].Text(row))}
	}}
}

// floatSum adds floats exactly, so that no digit depends on the order of the
// rows. Each is a whole number times a power of two, and those whose powers
// are in one band are added as 128-bit integers.
func (s *statement) floatSum(measure selection.Measure) measureSQL {
	const band = 32
	tag := measure.Of
	bits := fmt.Sprintf("reinterpretAsUInt64(ifNull(%s, toFloat64(0)))", tag.OpenSQL())
	exponent := fmt.Sprintf("bitAnd(bitShiftRight(%s, 52), 2047)", bits)
	power := fmt.Sprintf("toUInt16(greatest(%s, 1) - 1)", exponent)
	whole := fmt.Sprintf("toInt64(bitAnd(%s, %d) + (%s > 0) * %d) * if(bitTest(%[1]s, 63), -1, 1)", bits, uint64(1)<<52-1, exponent, uint64(1)<<52)
	bands := s.aggregate("sumMap([intDiv(%s, %d)], [toInt128(%s) * bitShiftLeft(toInt64(1), %[1]s %% %[2]d)])", power, band, whole)
	count := s.count(tag)
	countAt, bandsAt, sumsAt := s.output(count), s.output(bands+".1"), s.output("arrayMap(sum -> toString(sum), "+bands+".2)")

	divisor, missing := "1", ""
	if measure.Fn == selection.Avg {
		divisor, missing = "greatest("+count+", 1)", count
	}
	estimate := fmt.Sprintf("arraySum((band, sum) -> toFloat64(sum) / %s * exp2(band * %d + (%d)), %s.1, %[4]s.2)", divisor, band, selection.FloatUnit, bands)
	return measureSQL{order: by(estimate, missing), estimated: true, read: func(block []vector.Vector, row int) selection.Cell {
		cell := selection.Cell{Count: block[countAt].Uint(row), Sum: new(big.Int)}
		for i, end := block[bandsAt].Items(row); i < end; i++ {
			part := parseInt(block[sumsAt].Text(i))
			cell.Sum.Add(cell.Sum, part.Lsh(part, uint(block[bandsAt].Uint(i))*band))
		}
		return cell
	}}
}

// maxArray is the most values that ClickHouse lets an aggregate gather in an array.
const maxArray = 1<<24 - 1

// nth returns the stored value at a position, from 0, among a group's in order.
func (s *statement) nth(tag *tags.Tag, position string) string {
	if s.gen.Products <= maxArray {
		sorted := s.aggregate("arraySort(groupArrayIf(%s, NOT %s))", tag.Storage.Column, tag.MissingSQL())
		return fmt.Sprintf("arrayElement(%s, %s + 1)", sorted, position)
	}
	// Several times slower, but it grows only with the number of different values.
	counts := s.aggregate("sumMapIf([%s], [toUInt64(1)], NOT %s)", tag.Storage.Column, tag.MissingSQL())
	return fmt.Sprintf("arrayElement(%s.1, arrayFirstIndex(seen -> seen > %s, arrayCumSum(%[1]s.2)))", counts, position)
}

// percentile finds the stored values on either side of the rank, because
// ClickHouse's own quantiles work in floats.
func (s *statement) percentile(measure selection.Measure) measureSQL {
	const one = 1_000_000_000_000_000_000 // a rank of 1, in units of the last of percentilePlaces
	tag := measure.Of
	count := s.count(tag)
	rank := fmt.Sprintf("toUInt128(greatest(%s, 1) - 1) * %s", count, measure.P.Shift(percentilePlaces))
	valueAt := func(roundUp uint64) string {
		return s.nth(tag, fmt.Sprintf("toUInt64(intDiv(%s + %d, %d))", rank, roundUp, uint64(one)))
	}
	low, high := valueAt(0), valueAt(one-1)
	countAt, lowAt, highAt := s.output(count), s.output(low), s.output(high)

	share := fmt.Sprintf("toUInt64((%s) %% %d)", rank, uint64(one))
	between := fmt.Sprintf("toUInt256(%s) * toUInt64(%d - %s) + toUInt256(%s) * %[3]s", storedNumber(tag, low), uint64(one), share, storedNumber(tag, high))
	if tag.Storage.Form == tags.FloatBits {
		between = fmt.Sprintf("%s + (%s / 2 - %[1]s / 2) * (%[3]s / %d) * 2", openSQL(tag, low), openSQL(tag, high), share, uint64(one))
	}
	return measureSQL{order: by(between, count), estimated: tag.Storage.Form == tags.FloatBits, read: func(block []vector.Vector, row int) selection.Cell {
		return selection.Cell{
			Count: block[countAt].Uint(row),
			Low:   selection.StoredAt(tag, &block[lowAt], row),
			High:  selection.StoredAt(tag, &block[highAt], row),
		}
	}}
}

// openSQL decodes an expression of a tag's stored values.
func openSQL(tag *tags.Tag, stored string) string {
	moved := *tag
	moved.Storage.Column = stored
	return moved.OpenSQL()
}

func parseInt(digits []byte) *big.Int {
	number, _ := new(big.Int).SetString(string(digits), 10)
	return number
}
