package similar

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/tags"
)

const (
	// likenessTags is how many of the most telling tags similarity goes by.
	likenessTags = 8
	// mostCandidates are compared with the examples. Of more, a sample is.
	mostCandidates = 200_000
	// steps divide the catalogue by a number's value.
	steps = 64
)

// lookalikes returns the products that are most like the examples.
func (s *study) lookalikes(best draft, limit int, columns []*tags.Tag) ([]Lookalike, error) {
	features := slices.DeleteFunc(slices.Clone(s.features), func(f *feature) bool { return f.nearUnique })
	features = features[:min(len(features), likenessTags)]
	candidates, err := s.candidates(best, limit)
	if err != nil || limit == 0 || candidates.IsEmpty() {
		return []Lookalike{}, err
	}
	read, numbers, err := s.read(features, s.draw(candidates, mostCandidates))
	if err != nil {
		return nil, err
	}
	similarity, rows, total := make([]float64, len(numbers)), make([]int, len(numbers)), 0.0
	for _, f := range features {
		total += f.gain
	}
	for i, f := range features {
		likeness := f.likeness(read[i])
		for row := range similarity {
			similarity[row] += f.gain / total * likeness(row)
		}
	}
	for row := range rows {
		rows[row], similarity[row] = row, math.Round(similarity[row]*1e4)/1e4
	}
	// The rows are in the order of their keys.
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(similarity[b], similarity[a]), a-b) })
	items, shown := make([]Lookalike, min(limit, len(rows))), []uint32{}
	known, err := s.reader.Keys(s.ctx, s.gen)
	if err != nil {
		return nil, err
	}
	for i := range items {
		number := numbers[rows[i]]
		items[i] = Lookalike{Key: known.Key(number), Similarity: similarity[rows[i]], Matches: best.matches.Contains(number), Tags: map[string]any{}}
		shown = append(shown, number)
	}
	values, err := s.reader.Rows(s.ctx, s.gen, shown, columns)
	for t := range values.Values {
		for i, value := range values.Values[t] {
			items[i].Tags[columns[t].Name] = tags.JSON(value, s.gen.Zone.Location)
		}
	}
	return items, err
}

// candidates returns the rule's other matches. If those are too few, it adds the
// products that fail one condition, and failing that all.
func (s *study) candidates(best draft, limit int) (*roaring.Bitmap, error) {
	found := roaring.AndNot(best.matches, s.examples)
	if found.GetCardinality() >= uint64(limit) {
		return found, nil
	}
	for i := range best.conditions {
		looser, err := s.count(slices.Delete(slices.Clone(best.conditions), i, i+1))
		if err != nil {
			return nil, err
		}
		found.Or(roaring.AndNot(looser.matches, s.examples))
	}
	if found.GetCardinality() < uint64(limit) {
		found = roaring.AndNot(s.all, s.examples)
	}
	if found.GetCardinality() > mostCandidates { // a sample must not lose the few that match
		found = roaring.BitmapOf(s.draw(found, mostCandidates-limit)...)
		found.Or(roaring.AndNot(best.matches, s.examples))
	}
	return found, nil
}

// likeness returns, for a row of a sample, its mean likeness to the examples in
// one feature. Two values of text are alike or not. Two numbers are as unlike as
// the share of the catalogue that lies between them.
func (f *feature) likeness(sample cells) func(row int) float64 {
	each := 1 / float64(f.examples.len())
	if !f.onScale() {
		shares, missing := make([]float64, len(f.values)), 0.0
		for _, items := range f.examples.items {
			if len(items) == 0 {
				missing += each
			}
			for _, id := range items {
				shares[id] += each
			}
		}
		return func(row int) (best float64) {
			if len(sample.items[row]) == 0 {
				return missing
			}
			for _, id := range sample.items[row] {
				best = max(best, shares[id])
			}
			return best
		}
	}
	catalogue := sorted(f.catalogue.numbers)
	var marks []float64
	for i := 1; i < steps && len(catalogue) > 0; i++ {
		marks = append(marks, catalogue[i*len(catalogue)/steps])
	}
	step := func(value float64) int {
		if math.IsNaN(value) {
			return steps
		}
		return sort.SearchFloat64s(marks, value)
	}
	var byStep [steps + 1]float64
	for _, value := range f.examples.numbers {
		at := step(value)
		if at == steps {
			byStep[steps] += each
			continue
		}
		for other := range steps {
			byStep[other] += each * (1 - math.Abs(float64(other-at))/steps)
		}
	}
	return func(row int) float64 { return byStep[step(sample.numbers[row])] }
}
