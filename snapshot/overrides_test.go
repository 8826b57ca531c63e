package snapshot

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

func TestOverrideIsReadAsAValueOfItsTag(t *testing.T) {
	for _, c := range []struct {
		kind  tags.Type
		text  string
		value tags.Value
		want  int
	}{
		{tags.Decimal, "10.50", decimal.New(105, -1), 1},
		{tags.Bool, "TRUE", true, 1},
		{tags.Int, "007", int64(7), 1},
		{tags.Time, "2026-03-01T01:00:00+01:00", march(1).Start(time.UTC), 1},
		{tags.String, "007", "7", 9},
	} {
		maxOf := must(Cap{Max: 9, Overrides: map[string]int{c.text: 1}}.Maxes(&tags.Tag{Type: c.kind}))
		same(t, string(c.kind), maxOf(c.value), c.want)
	}
	units := &tags.Tag{Name: "units", Type: tags.Int}
	wantFault(t, errorOf(Cap{Overrides: map[string]int{"many": 1}}.Maxes(units)), fault.ErrInvalid, `no value of "units"`)
	wantFault(t, errorOf(Cap{Overrides: map[string]int{"7": 1, "07": 2}}.Maxes(units)), fault.ErrInvalid, "two overrides")
}
