package sliced

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

// sample is a column with its plain codes, and some of its rows.
type sample struct {
	*Column
	plain  []uint64
	set    bitset.Set
	random *rand.Rand
}

func draw(t *rapid.T) sample {
	s := sample{random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
	rows := rapid.SampledFrom([]int{0, 1, 63, 64, 2048, 2049, 5000}).Draw(t, "rows")
	width := rapid.SampledFrom([]int{0, 1, 2, 5, 8, 11, 23, 40, 64}).Draw(t, "bits")
	skew, sparseness := rapid.IntRange(0, width).Draw(t, "skew"), rapid.SampledFrom([]int{1, 2, 300}).Draw(t, "sparseness")
	floor := rapid.Uint64Range(0, 1).Draw(t, "floor")
	s.plain, s.set = make([]uint64, rows), bitset.New(rows)
	for row := range rows {
		s.plain[row] = max(s.random.Uint64()>>(64-width)>>s.random.IntN(skew+1), floor)
		if s.random.IntN(sparseness) == 0 {
			s.set.Add(row)
		}
	}
	if s.Column = New(slices.Clone(s.plain)); width <= 8 {
		narrow := make([]uint8, rows)
		for row, code := range s.plain {
			narrow[row] = uint8(code)
		}
		s.Column = New(narrow)
	}
	return s
}

func TestColumnReturnsItsCodesWithinItsBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := draw(t)
		labels := s.Gather(nil, s.set, 0)
		for i, row := range slices.Collect(s.set.Rows()) {
			if want := s.plain[row]; s.At(row) != want || s.Code(labels[i]) != want {
				t.Fatalf("row %d is %d alone and %d gathered, want %d", row, s.At(row), s.Code(labels[i]), want)
			}
		}
		if bound := PeakBytes(len(s.plain), slices.Max(append(s.plain, 0))); s.Bytes() > bound {
			t.Fatalf("%d bytes, past the bound of %d", s.Bytes(), bound)
		}
	})
}

func TestFilterKeepsTheRowsInItsSpans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := draw(t)
		codes := append([]uint64{0, math.MaxUint64}, s.plain...)
		ends := make([]uint64, 2*rapid.SampledFrom([]int{1, 1, 2, 4, 300}).Draw(t, "spans"))
		for i := range ends {
			ends[i] = codes[s.random.IntN(len(codes))] + s.random.Uint64N(3) - 1
		}
		slices.Sort(ends)
		var spans []rule.Span
		for pair := range slices.Chunk(slices.Compact(ends), 2) {
			spans = append(spans, rule.Span{First: pair[0], Last: pair[s.random.IntN(len(pair))]})
		}
		negate := rapid.Bool().Draw(t, "negate")
		want := slices.Clone(s.set)
		for row, code := range s.plain {
			if negate == slices.ContainsFunc(spans, func(span rule.Span) bool { return span.First <= code && code <= span.Last }) {
				want.Remove(row)
			}
		}
		if s.Filter(spans, negate).Keep(s.set); !slices.Equal(s.set, want) {
			t.Fatalf("%v kept %d rows, and not the %d wanted", spans, s.set.Count(), want.Count())
		}
	})
}

func TestRankPicksTheFirstRowsWithMissingLast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, descending, places := draw(t), rapid.Bool().Draw(t, "descending"), rapid.IntRange(1, 700).Draw(t, "places")
		want := slices.SortedStableFunc(s.set.Rows(), func(a, b int) int {
			if descending {
				return cmp.Compare(s.plain[b], s.plain[a])
			}
			return cmp.Compare(s.plain[a]-1, s.plain[b]-1)
		})
		want = want[:min(places, len(want))]
		var race bitset.Race
		race.Start(s.set, places)
		s.Rank(&race, descending)
		race.Finish(false)
		slices.Sort(want)
		if slices.Sort(race.Winners); !slices.Equal(race.Winners, want) {
			t.Fatalf("picked %v, want %v", race.Winners, want)
		}
	})
}

func TestCommonCodeIsToldApartByFewPlanes(t *testing.T) {
	codes := make([]uint8, 1000)
	for row := range codes {
		codes[row] = uint8(max(1, row-935))
	}
	column := New(codes)
	if steps := column.Filter([]rule.Span{{First: 1, Last: 1}}, false).steps; len(steps) > 3 {
		t.Errorf("the commonest code takes %d steps over %d planes", len(steps), column.Planes())
	}
}
