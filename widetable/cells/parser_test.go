package cells

import (
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/tags"
)

func parserOf(t testing.TB, kind tags.Type, zoneName string) *Parser {
	t.Helper()
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	p, err := NewParser(Decision{Reading: Reading{Type: kind}, Scale: 2}, zone)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestZones(t *testing.T) {
	for name, c := range map[string]struct {
		kind             tags.Type
		zone, cell, want string
	}{
		"a time is read in the zone":              {tags.Time, "America/New_York", "2026-07-01 12:00", "2026-07-01T16:00:00Z"},
		"a repeated hour is the earlier, west":    {tags.Time, "America/New_York", "2026-11-01 01:30", "2026-11-01T05:30:00Z"},
		"a repeated hour is the earlier, east":    {tags.Time, "Europe/Berlin", "2026-10-25 02:30", "2026-10-25T00:30:00Z"},
		"the hour after it has the new offset":    {tags.Time, "Europe/Berlin", "2026-10-25 03:00", "2026-10-25T02:00:00Z"},
		"a skipped hour moves forward":            {tags.Time, "America/New_York", "2026-03-08 02:30", "2026-03-08T07:30:00Z"},
		"an instant falls on its day in the zone": {tags.Day, "America/New_York", "2026-03-04T02:00:00Z", "2026-03-03"},
		"a time before 1970 keeps its day":        {tags.Day, "UTC", "1969-12-31 23:00", "1969-12-31"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := show(parserOf(t, c.kind, c.zone).Value(c.cell)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestRefusalsQuoteTheCell(t *testing.T) {
	for _, c := range []struct {
		kind       tags.Type
		cell, want string
	}{
		{tags.Int, "abc", `"abc" is not a whole number`},
		{tags.Int, "9223372036854775808", `"9223372036854775808" is too large`},
		{tags.Decimal, "0.125", `"0.125" has more than 2 decimal places`},
		{tags.Bool, "\x1fa\x1fb", `"[a, b]" is not true or false`},
		{tags.Day, "2026-13-01", `"2026-13-01" is not a date`},
	} {
		if _, _, err := parserOf(t, c.kind, "UTC").Whole(c.cell); err == nil || err.Error() != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestDecimalsAgreeWithTheDecimalPackage(t *testing.T) {
	cell := rapid.StringMatching(`-?(0|[1-9][0-9]{0,7})(\.[0459]{1,12})?`)
	rapid.Check(t, func(r *rapid.T) {
		cells := rapid.SliceOfN(cell, 1, 4).Draw(r, "cells")
		d, err := censusOf(cells, 2).Decide(Hints{Declared: Reading{Type: tags.Decimal}, Delimiter: ','})
		if err != nil {
			r.Fatal(err)
		}
		p, err := NewParser(d, nil)
		if err != nil {
			r.Fatal(err)
		}
		scale, digits := 0, 0
		for _, cell := range cells {
			want := decimal.RequireFromString(cell).Round(tags.MaxScale)
			whole, fraction, _ := strings.Cut(want.Abs().String(), ".")
			scale, digits = max(scale, len(fraction)), max(digits, len(strings.TrimPrefix(whole, "0")))
			units, _, err := p.Whole(cell)
			if err != nil || !decimal.New(units, -int32(d.Scale)).Equal(want) || show(p.Value(cell)) != want.String() {
				r.Fatalf("%s gives %d units, %v", cell, units, err)
			}
		}
		if d.Scale != scale || d.Digits != digits {
			r.Fatalf("got %+v, want scale %d and %d digits", d, scale, digits)
		}
	})
}

var usualCells = []struct {
	kind tags.Type
	cell string
}{
	{tags.Bool, "true"}, {tags.Int, "1200"}, {tags.Decimal, "19.99"}, {tags.Decimal, "1,234.50"},
	{tags.Day, "2026-03-14"}, {tags.Time, "2026-03-14 10:30:00"}, {tags.String, "Plate, big"},
}

func TestUsualCellsAllocateNothing(t *testing.T) {
	for _, c := range usualCells {
		var census Census
		p := parserOf(t, c.kind, "Europe/Berlin")
		if n := testing.AllocsPerRun(10, func() {
			if census.Add(c.cell, Place{}); c.kind == tags.String {
				p.Text(c.cell)
			} else if _, present, err := p.Whole(c.cell); !present {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%q allocates %v times", c.cell, n)
		}
	}
}

// FuzzColumn checks that the parser accepts whatever a census of one cell made of it.
func FuzzColumn(f *testing.F) {
	for _, seed := range []string{"(1,234.5 €)", "1e-308", "Mar 4th, 2026 1:02:03.4 pm +01:00", "13.04.26", "\x1fa", "１２"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		d, err := censusOf([]string{cell}, 2).Decide(commas)
		if err != nil {
			return
		}
		p, err := NewParser(d, nil)
		if err == nil {
			_, err = p.Value(cell)
		}
		if err == nil && d.Type.Whole() && d.Digits+d.Scale <= exactDigits {
			_, _, err = p.Whole(cell)
		}
		if err != nil {
			t.Fatalf("%q is decided as %+v, but: %v", cell, d, err)
		}
	})
}

func BenchmarkCells(b *testing.B) {
	for _, c := range usualCells {
		b.Run("census/"+c.cell, func(b *testing.B) {
			var census Census
			for b.Loop() {
				census.Add(c.cell, Place{})
			}
		})
		if c.kind.Whole() {
			b.Run("parse/"+c.cell, func(b *testing.B) {
				p := parserOf(b, c.kind, "Europe/Berlin")
				for b.Loop() {
					_, _, _ = p.Whole(c.cell)
				}
			})
		}
	}
}
