package olap

import (
	"math"
	"math/big"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/olap/internal/opentext"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// avgPlaces is how many more places an average has than the values averaged.
const avgPlaces = 12

// figure computes a measure. Sums, averages and percentiles are floats for a
// float tag, and otherwise decimals, which cannot overflow.
func figure(measure selection.Measure, cell selection.Cell) (tags.Value, error) {
	tag := measure.Of
	switch {
	case measure.Fn == selection.Count, measure.Fn == selection.CountDistinct:
		return int64(cell.Count), nil
	case measure.Fn == selection.Min:
		return decode(tag, cell.Low), nil
	case measure.Fn == selection.Max:
		return decode(tag, cell.High), nil
	case cell.Count == 0 && measure.Fn != selection.Sum:
		return nil, nil
	case measure.Fn == selection.Percentile:
		return percentile(measure, cell), nil
	}
	if cell.Sum == nil {
		cell.Sum = new(big.Int)
	}
	if binary(tag) {
		return floatFigure(measure, cell)
	}
	count := new(big.Int).SetUint64(cell.Count)
	origin, step := line(tag)
	units := origin.Add(origin.Mul(origin, count), step.Mul(step, cell.Sum))
	if tag.Type == tags.Float {
		exact := decimal.NewFromBigInt(units, -int32(tag.Storage.Places)).Rat()
		if measure.Fn == selection.Avg {
			exact.Quo(exact, new(big.Rat).SetInt(count))
		}
		nearest, _ := exact.Float64()
		return nearest, nil
	}
	sum := decimal.NewFromBigInt(units, -int32(tag.Scale))
	if measure.Fn == selection.Avg {
		return sum.DivRound(decimal.NewFromBigInt(count, 0), int32(tag.Scale)+avgPlaces), nil
	}
	return sum, nil
}

// line says what the stored numbers of a whole tag mean: units = origin + step*stored.
func line(tag *tags.Tag) (origin, step *big.Int) {
	if tag.Storage.Form == tags.Open {
		return new(big.Int), big.NewInt(1)
	}
	if tag.Storage.Form == tags.Digits {
		zero, _ := new(big.Int).SetString(tag.DigitsText(tag.FromUnits(new(big.Int))), 10)
		return zero.Neg(zero), big.NewInt(1)
	}
	origin, step = big.NewInt(tag.Storage.Base), new(big.Int).SetUint64(tag.Storage.Step)
	return origin.Sub(origin, step), step
}

// floatFigure rounds an exact sum or average once, to the nearest float.
func floatFigure(measure selection.Measure, cell selection.Cell) (tags.Value, error) {
	exact := new(big.Float).SetInt(cell.Sum)
	exact.SetMantExp(exact, selection.FloatUnit)
	if measure.Fn == selection.Avg {
		exact.Quo(exact, new(big.Float).SetUint64(cell.Count))
	}
	value, _ := exact.Float64()
	if math.IsInf(value, 0) {
		return nil, fault.Invalid("the sum of %q is %.3g, which is too large for a float; narrow the rule, or use avg", measure.Of.Name, exact)
	}
	return value, nil
}

// percentile interpolates between the values on either side of the rank.
func percentile(measure selection.Measure, cell selection.Cell) tags.Value {
	rank := measure.P.Mul(decimal.NewFromUint64(cell.Count - 1))
	low, high := tags.AsDecimal(decode(measure.Of, cell.Low)), tags.AsDecimal(decode(measure.Of, cell.High))
	value := low.Add(high.Sub(low).Mul(rank.Sub(rank.Floor())))
	if measure.Of.Type == tags.Float {
		return value.InexactFloat64()
	}
	return value
}

// divide returns the float nearest to a ratio, or nil if there is none.
func divide(over, per tags.Value) tags.Value {
	if over == nil || per == nil || tags.AsDecimal(per).IsZero() {
		return nil
	}
	quotient, _ := new(big.Rat).Quo(tags.AsDecimal(over).Rat(), tags.AsDecimal(per).Rat()).Float64()
	if math.IsInf(quotient, 0) {
		return nil
	}
	return quotient
}

// binary reports whether a field holds floats that are not known to be short decimals.
func binary(field *tags.Tag) bool {
	return field.Type == tags.Float && field.Storage.Form != tags.Steps
}

// readable returns a field's value as a code or text, which decode reads.
func readable(field *tags.Tag) string {
	if field.Storage.Form == tags.Open {
		return opentext.SQL(field.Storage.Column)
	}
	return field.Storage.Column
}

func decode(field *tags.Tag, stored selection.Stored) tags.Value {
	if field.Storage.Form == tags.Open {
		return opentext.Value(field, stored.Text)
	}
	return stored.Decode(field)
}
