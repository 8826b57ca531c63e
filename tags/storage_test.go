package tags_test

import (
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/tags"
)

func TestStepsTakeTheNarrowestWidthThatLeavesZeroFree(t *testing.T) {
	for _, c := range []struct {
		least, greatest int64
		step            uint64
		bits            int
	}{
		{0, 0, 1, 8}, {-100, 154, 1, 8}, {-100, 155, 1, 16}, {1e15, 1e15 + 254e6, 1e6, 8},
		{0, math.MaxUint32, 1, 64}, {math.MinInt64, math.MaxInt64, 1, 0},
	} {
		if got := tags.StepsStorage(big.NewInt(c.least), big.NewInt(c.greatest), c.step).Bits; got != c.bits {
			t.Errorf("%d to %d by %d takes %d bits, want %d", c.least, c.greatest, c.step, got, c.bits)
		}
	}
}

func TestAFloatsCeilingIsItsOwnCode(t *testing.T) {
	tag := &tags.Tag{Type: tags.Float, Storage: tags.Storage{Form: tags.FloatBits, Bits: 64}}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(t, "value")
		if got := tag.Decode(tag.Ceiling(value)); got != value {
			t.Fatalf("%v came back as %v", value, got)
		}
	})
}

func TestDigitsSortAsTheirValuesDo(t *testing.T) {
	tag := &tags.Tag{Type: tags.Decimal, Scale: 9, Storage: tags.Storage{Form: tags.Digits}}
	values := rapid.Custom(func(t *rapid.T) decimal.Decimal {
		return decimal.New(rapid.Int64().Draw(t, "digits"), rapid.Int32Range(-9, 9).Draw(t, "exponent"))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		if tags.Compare(tag.DigitsText(a), tag.DigitsText(b)) != a.Cmp(b) || tags.Compare(tag.DecodeText(tag.DigitsText(a)), a) != 0 {
			t.Fatalf("%v and %v are stored as %s and %s", a, b, tag.DigitsText(a), tag.DigitsText(b))
		}
	})
}

func TestADayStartsAtItsFirstInstantWhenClocksChangeAtMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Havana")
	if err != nil {
		t.Fatal(err)
	}
	for day, want := range map[string]string{"2026-03-08": "2026-03-08T01:00:00-04:00", "2026-11-01": "2026-11-01T00:00:00-04:00"} {
		date, _ := tags.ParseDate(day)
		if got := date.Start(zone).Format(time.RFC3339); got != want {
			t.Errorf("%s starts at %s, want %s", day, got, want)
		}
	}
}
