package ruletest

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the zones below must load on any machine

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/tags"
)

var columns = []Column{
	{Name: Key, Type: tags.String}, {Name: Title, Type: tags.String}, {Name: Category, Type: tags.String},
	{Name: "brand", Type: tags.String}, {Name: "name.en", Type: tags.String},
	{Name: "colours", Type: tags.List}, {Name: "all", Type: tags.List},
	{Name: "clearance", Type: tags.Bool}, {Name: "pool", Type: tags.Bool},
	{Name: "stock", Type: tags.Int}, {Name: "days", Type: tags.Int},
	{Name: "价格", Type: tags.Decimal}, {Name: "unit price", Type: tags.Decimal},
	{Name: "rating", Type: tags.Float}, {Name: "Größe", Type: tags.Float},
	{Name: "listed", Type: tags.Day}, {Name: "ends", Type: tags.Day},
	{Name: "updated", Type: tags.Time}, {Name: "seen", Type: tags.Time},
}

// clockChanges holds an instant at which each zone's clocks moved, and one that
// was like any other.
var clockChanges = []struct{ zone, instant string }{
	{"UTC", "2026-03-01T00:00:00Z"},
	{"America/New_York", "2026-03-08T07:00:00Z"},
	{"America/New_York", "2025-11-02T06:00:00Z"},
	{"Europe/Berlin", "2025-10-26T01:00:00Z"},
	{"America/Sao_Paulo", "2018-11-04T03:00:00Z"},   // midnight was skipped
	{"America/Havana", "2025-11-02T05:00:00Z"},      // midnight came twice
	{"Australia/Lord_Howe", "2026-04-04T15:00:00Z"}, // by half an hour
	{"Asia/Shanghai", "1991-09-14T17:00:00Z"},
}

var words = []string{
	"Acme", "acme", "ACME", "Borg", "red", "Red", "blue", "a", "ab", "牛奶", "奶", "酸奶 200g", "café", "Café", "CAFÉ", "cafe",
	"Straße", "İzmir", "izmir", "ΟΔΟΣ", "οδος", "Молоко", "한글", "😀", "O'Neil", `12"`, "50%", "a_b", `c:\new`, `\`, "a,b",
	"x*", "why?", "$1", "{a}", "a`b", "two\nlines", "007", "7", "and",
}

// Shops generates catalogues of up to 40 products, with two or more tags of each type.
func Shops() *rapid.Generator[*Shop] {
	return rapid.Custom(func(t *rapid.T) *Shop {
		change := pick(t, clockChanges...)
		zone, err := time.LoadLocation(change.zone)
		must(err)
		moment, err := time.Parse(time.RFC3339, change.instant)
		must(err)
		s := &Shop{
			Reference: Reference{Day: tags.DateOf(moment.In(zone)) + tags.Date(upTo(t, 2)), Zone: zone},
			Columns:   slices.Clone(columns),
			Rows:      make([]Row, 40-upTo(t, 39)),
		}
		for i := range s.Rows {
			s.Rows[i] = Row{Key: fmt.Sprint(pick(t, "", "00", "p-", "P-", "货", "é'"), "1", i)}
		}
		for i := range s.Columns[1:] {
			column := &s.Columns[i+1]
			draw, missing := s.drawer(t, column, moment), pick(t, 2, 0, 2, 0, 5, 1, 3, 10)
			for _, row := range s.Rows {
				if 9-upTo(t, 9) >= missing {
					row[column.Name] = draw()
				}
			}
		}
		return s
	})
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func upTo(t *rapid.T, most int) int { return rapid.IntRange(0, most).Draw(t, "number") }

func around(t *rapid.T, reach int64) int64 { return rapid.Int64Range(-reach, reach).Draw(t, "offset") }

// drawer settles what a column is like, and returns the source of its values.
func (s *Shop) drawer(t *rapid.T, column *Column, moment time.Time) func() tags.Value {
	extreme := upTo(t, 2) == 2
	// either mixes extreme values with everyday ones, if the column has any.
	either := func(everyday tags.Value, extremes ...tags.Value) tags.Value {
		if extreme && upTo(t, 1) == 1 {
			return pick(t, extremes...)
		}
		return everyday
	}
	switch column.Type {
	case tags.Bool:
		return func() tags.Value { return pick(t, true, false) }
	case tags.Int:
		base, step := pick[int64](t, 0, 1000, -70_000, 1<<53, math.MaxInt64-1<<30), pick[int64](t, 1, 5, 1000)
		return func() tags.Value {
			return either(base+step*around(t, 200), int64(math.MaxInt64), int64(math.MinInt64), int64(1<<53+1), int64(-1<<62), int64(0))
		}
	case tags.Decimal:
		column.Scale = pick(t, 2, 1, 4, tags.MaxScale)
		exponent := -int32(column.Scale)
		huge := decimal.NewFromBigInt(new(big.Int).Lsh(big.NewInt(3), 70), exponent)
		return func() tags.Value {
			return either(decimal.New(around(t, 5000), exponent), huge, huge.Neg(), decimal.New(1<<53+1, exponent), decimal.New(math.MaxInt64, exponent))
		}
	case tags.Float:
		return func() tags.Value {
			return either(float64(around(t, 50))/10, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 1e-300, -1e21, 0.30000000000000004, math.Pi)
		}
	case tags.Day:
		return func() tags.Value {
			return either(s.Day+tags.Date(around(t, 40)), firstDay, lastDay, tags.Date(0), tags.Date(-1), tags.Date(1<<16))
		}
	case tags.Time:
		return func() tags.Value {
			near := moment.Add(time.Duration(around(t, 100))*30*time.Minute + pick(t, 0, 0, time.Microsecond, -time.Microsecond, time.Second))
			return either(near, time.UnixMicro(0).UTC(), time.UnixMicro(-1).UTC(), moment.AddDate(150, 0, 0), s.Day.Start(s.Zone).UTC())
		}
	}
	return textDrawer(t, column)
}

// 0001-01-01 and 9999-12-31.
const firstDay, lastDay tags.Date = -719162, 2932896

func textDrawer(t *rapid.T, column *Column) func() tags.Value {
	most := 12
	if column.Name == Category {
		most = 4
	}
	vocabulary := rapid.SampledFrom(rapid.SliceOfN(rapid.SampledFrom(words), 1, most).Draw(t, "vocabulary"))
	switch {
	case column.Type == tags.List:
		return func() tags.Value {
			return slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(vocabulary, 1, 4).Draw(t, "items"))))
		}
	case column.Name == Title || column.Name == "name.en":
		return func() tags.Value {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 3).Draw(t, "words"), pick(t, " ", ""))
		}
	}
	return func() tags.Value { return vocabulary.Draw(t, "word") }
}
