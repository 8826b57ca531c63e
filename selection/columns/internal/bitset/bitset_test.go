package bitset

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const rows = 64 * Tile

func draw(t *rapid.T) Set {
	return rapid.SliceOfN(rapid.Uint64(), Words(rows), Words(rows)).Draw(t, "set")
}

func TestOperationsAgreeWithRowByRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := draw(t), draw(t)
		first, end := rapid.IntRange(0, rows).Draw(t, "first"), rapid.IntRange(0, rows).Draw(t, "end")
		check := func(name string, change func(Set), holds func(row int) bool) {
			got, count := slices.Clone(a), 0
			change(got)
			for row := range rows {
				if got.Has(row) != holds(row) {
					t.Fatalf("%s is wrong at row %d", name, row)
				} else if holds(row) {
					count++
				}
			}
			if got.Count() != count {
				t.Fatalf("%s counts %d rows, want %d", name, got.Count(), count)
			}
		}
		check("And", func(s Set) { s.And(b) }, func(row int) bool { return a.Has(row) && b.Has(row) })
		check("Remove", func(s Set) { s.Remove(first % rows) }, func(row int) bool { return a.Has(row) && row != first%rows })
		check("AndNot", func(s Set) { s.AndNot(b) }, func(row int) bool { return a.Has(row) && !b.Has(row) })
		check("Or", func(s Set) { s.Or(b) }, func(row int) bool { return a.Has(row) || b.Has(row) })
		check("Clip", func(s Set) { s.Clip(first, end) }, func(row int) bool { return a.Has(row) && first <= row && row < end })
		check("Fill", func(s Set) { s.Fill(end) }, func(row int) bool { return row < end })
	})
}

func TestRaceEndsWithTheFirstRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, places := draw(t), rapid.IntRange(1, 400).Draw(t, "places")
		check := func(name string, order func(a, b int) int, finish func(*Race)) {
			var race Race
			race.Start(set, places)
			finish(&race)
			want := slices.SortedFunc(set.Rows(), order)
			if slices.SortFunc(race.Winners, order); !slices.Equal(race.Winners, want[:min(places, len(want))]) {
				t.Fatalf("%s picked %v of %v", name, race.Winners, want)
			}
		}
		scrambled := func(a, b int) int { return a*389%rows - b*389%rows }
		check("lowest", cmp.Compare[int], func(r *Race) { r.Finish(false) })
		check("highest", func(a, b int) int { return b - a }, func(r *Race) { r.Finish(true) })
		check("by an order", scrambled, func(r *Race) { r.FinishBy(scrambled) })
	})
}
