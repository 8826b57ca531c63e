package ranks

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// plainStanding is the definition of a percent rank.
func plainStanding(groups, values []uint64, row int) Standing {
	var below, ranked uint32
	for other, value := range values {
		if groups[other] == groups[row] && value != 0 {
			if ranked++; value < values[row] {
				below++
			}
		}
	}
	return Standing{below, max(ranked, 2) - 1}
}

func TestAChangedColumnRanksAsANewOneWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.IntRange(1, 30).Draw(t, "rows")
		group, value := rapid.Uint64Range(0, 3), rapid.SampledFrom([]uint64{0, 1 << 63, 1<<63 + 1, 1<<63 + 3})
		if rapid.Bool().Draw(t, "far apart") {
			value = rapid.OneOf(rapid.Uint64Range(0, 4), rapid.Uint64())
		}
		groups, values := rapid.SliceOfN(group, rows, rows).Draw(t, "groups"), rapid.SliceOfN(value, rows, rows).Draw(t, "values")
		numbers := make([]uint32, rows)
		for row := range numbers {
			numbers[row] = uint32(2 * (rows - row))
		}
		change := func(of []uint64, to *rapid.Generator[uint64]) (changes Changes) {
			for _, row := range rapid.SliceOf(rapid.IntRange(0, rows-1)).Draw(t, "changed") {
				of[row] = to.Draw(t, "to")
				changes.Numbers, changes.Codes = append(changes.Numbers, numbers[row]), append(changes.Codes, of[row])
			}
			return changes
		}
		column := New(numbers, groups, values)
		for range 5 {
			for row, number := range numbers {
				if got, want := column.Standing(number), plainStanding(groups, values, row); got != want {
					t.Fatalf("row %d stands at %v, want %v", row, got, want)
				}
			}
			if column.Classes() > 2*rows+1 {
				t.Fatalf("%d rows have %d classes", rows, column.Classes())
			}
			column.With(Changes{}, Changes{Numbers: numbers[:1], Codes: []uint64{77}}) // leaves column as it is
			column = column.With(change(groups, group), change(values, value))
		}
	})
}

func TestASumIsTheExactFractionRoundedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom([]float64{0.1, 0.2, -0.3, 0.5, 1}), rapid.Float64Range(1e-6, 1e6)), 1, 16).Draw(t, "weights")
		mix, exact := NewMix(weights), new(big.Rat)
		var columns []*Column
		for _, weight := range weights {
			// Powers of two put many sums exactly half way between two units.
			others := rapid.OneOf(rapid.Just[uint32](8192), rapid.Uint32Min(1)).Draw(t, "others")
			standing := Standing{rapid.Uint32Max(others).Draw(t, "below"), others}
			columns = append(columns, &Column{standings: []Standing{standing}})
			term, _ := new(big.Rat).SetString(strconv.FormatFloat(weight, 'f', -1, 64) + "e" + strconv.Itoa(mix.Places))
			exact.Add(exact, term.Mul(term, big.NewRat(int64(standing.Below), int64(others))))
		}
		exact.Add(exact, big.NewRat(1, 2))
		want := new(big.Int).Div(exact.Num(), exact.Denom()).Int64()
		if got := int64(mix.Sums(columns, []uint32{0}, 0)[0]); got != want || max(got, -got) > mix.Bound {
			t.Fatalf("got %d, want %d, within %d", got, want, mix.Bound)
		}
	})
}

func BenchmarkAMillionProducts(b *testing.B) {
	const products = 1_000_000
	random := rand.New(rand.NewPCG(1, 1))
	numbers, groups, values := make([]uint32, products), make([]uint64, products), make([]uint64, products)
	for i := range numbers {
		numbers[i], groups[i], values[i] = uint32(i+1), random.Uint64N(400), uint64(random.ExpFloat64()*500)
	}
	column := New(numbers, nil, values)
	for name, groups := range map[string][]uint64{"overall": nil, "within groups": groups} {
		b.Run("rank "+name, func(b *testing.B) {
			for b.Loop() {
				New(numbers, groups, values)
			}
		})
		b.Run("apply 2,000 changes "+name, func(b *testing.B) {
			column := New(numbers, groups, values)
			for b.Loop() {
				column.With(Changes{}, Changes{Numbers: numbers[5000:7000], Codes: values[:2000]})
			}
		})
	}
	b.Run("sum three parts", func(b *testing.B) {
		for b.Loop() {
			NewMix([]float64{0.6, 0.3, -0.1}).Sums([]*Column{column, column, column}, numbers, 0)
		}
	})
}
