package ranks

import (
	"math"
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

func TestAColumnHasEachProductsPercentRank(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.IntRange(0, 300).Draw(t, "rows")
		code := rapid.SampledFrom([]*rapid.Generator[uint64]{
			rapid.Uint64Range(0, 3),
			rapid.Uint64Range(0, 5000),
			rapid.SampledFrom([]uint64{0, 1 << 63, 1<<63 + 1, 1<<63 + 3}),
			rapid.OneOf(rapid.Uint64Range(0, 4), rapid.Uint64()),
		})
		within := rapid.SliceOfN(code.Draw(t, "kind of group"), rows, rows).Draw(t, "groups")
		values := rapid.SliceOfN(code.Draw(t, "kind of value"), rows, rows).Draw(t, "values")
		groups := NewGroups(within)
		grouped, overall, together := New(values, groups), New(values, nil), make([]uint64, rows)
		for row := range rows {
			if got, want := grouped.Standing(uint32(row)), plainStanding(within, values, row); got != want {
				t.Fatalf("row %d stands at %v in its group, want %v", row, got, want)
			}
			if got, want := overall.Standing(uint32(row)), plainStanding(together, values, row); got != want {
				t.Fatalf("row %d stands at %v, want %v", row, got, want)
			}
			if group := groups.Of(uint32(row)); (group == 0) != (within[row] == 0) || int(group) >= groups.Len() {
				t.Fatalf("row %d has code %d and group %d of %d", row, within[row], group, groups.Len())
			}
		}
		if got := grouped.Standing(uint32(rows)); got.Percent() != 0 {
			t.Fatalf("a product that the column lacks stands at %v", got)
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
			columns = append(columns, &Column{below: []uint32{standing.Below}, others: []uint32{others}})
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
	each := func(draw func() uint64) []uint64 {
		codes := make([]uint64, products)
		for i := range codes {
			codes[i] = draw()
		}
		return codes
	}
	categories := NewGroups(each(func() uint64 { return random.Uint64N(400) }))
	for kind, codes := range map[string][]uint64{
		"narrow":      each(func() uint64 { return uint64(random.ExpFloat64() * 500) }),
		"long-tailed": each(func() uint64 { return uint64(math.Exp(14 * math.Pow(random.Float64(), 2))) }),
		"float":       each(func() uint64 { return math.Float64bits(math.Pow(random.Float64(), 3)) }),
	} {
		for name, groups := range map[string]*Groups{"overall": nil, "within groups": categories} {
			b.Run(kind+" "+name, func(b *testing.B) {
				for b.Loop() {
					New(codes, groups)
				}
			})
		}
	}
	numbers := make([]uint32, products)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	column := New(each(random.Uint64), categories)
	b.Run("sum three parts", func(b *testing.B) {
		for b.Loop() {
			NewMix([]float64{0.6, 0.3, -0.1}).Sums([]*Column{column, column, column}, numbers, 0)
		}
	})
}
