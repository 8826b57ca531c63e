package similar

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

const (
	// The examples that are read, and the products that they are compared with at each step.
	mostExamples = 500
	sampleSize   = 3000
	// mostFeatures go on from the first look at all tags.
	mostFeatures = 64
	// Of each step's proposals, this many are counted exactly.
	shortlist = 4
	// mostSteps bounds the samples that a search reads.
	mostSteps = 16
	// strays is the share of examples that are expected to be there by mistake.
	strays = 0.03
)

// condition is one test of a rule.
type condition struct {
	of   *feature
	text string
	// cost is the evidence, in nats, that it takes to single the test out of all
	// that could have been written.
	cost  float64
	merit float64 // as estimated for the rule that it would complete
}

// draft is a rule that has been counted exactly.
type draft struct {
	conditions []condition
	matches    *roaring.Bitmap
	merit      float64
}

func (d draft) String() string {
	texts := make([]string, len(d.conditions))
	for i, c := range d.conditions {
		texts[i] = c.text
	}
	return strings.Join(texts, " and ")
}

// evidence is the log of how much likelier the examples are as a draw from a
// rule's matches than from the catalogue.
func evidence(covered, examples int, share float64) float64 {
	return float64(covered)*math.Log((1-strays)/share+strays) + float64(examples-covered)*math.Log(strays)
}

// screen reads every tag once, and keeps those that tell the examples from the catalogue best.
func (s *study) screen(usable []*tags.Tag) error {
	for _, tag := range usable {
		s.features = append(s.features, &feature{tag: tag, zone: s.gen.Zone.Location, ids: map[selection.Stored]int32{}})
	}
	s.tagCost = math.Log(float64(len(usable) + 1))
	examples, others := s.draw(s.examples, mostExamples), s.draw(s.all, sampleSize)
	read, numbers, err := s.read(s.features, slices.Concat(examples, others))
	if err != nil {
		return err
	}
	exampleRows, otherRows := rowsIn(numbers, members.BitmapOf(examples)), rowsIn(numbers, members.BitmapOf(others))
	for _, row := range exampleRows {
		s.drawn = append(s.drawn, numbers[row])
	}
	for i, f := range s.features {
		f.examples, f.catalogue = read[i].pick(exampleRows), read[i].pick(otherRows)
		f.nearUnique = f.tag.Type == tags.String && nearUnique(f.catalogue, len(f.values))
		best := s.propose(f, f.examples, f.catalogue, 1)
		f.merit, f.gain = best.merit, best.merit+best.cost
	}
	s.features = slices.DeleteFunc(s.features, func(f *feature) bool { return f.gain <= 0 })
	slices.SortStableFunc(s.features, func(a, b *feature) int { return cmp.Compare(b.merit, a.merit) })
	// A tag that says little by itself may still complete a rule, so the bar is low.
	kept := min(len(s.features), mostFeatures)
	for kept > likenessTags && s.features[kept-1].merit < -s.tagCost {
		kept--
	}
	s.features = s.features[:kept]
	return context.Cause(s.ctx)
}

// nearUnique reports whether hardly any two products of a sample share a value.
func nearUnique(sample cells, values int) bool {
	seen, present, distinct := make([]bool, values), 0, 0
	for _, items := range sample.items {
		for _, id := range items {
			if present++; !seen[id] {
				seen[id] = true
				distinct++
			}
		}
	}
	return 20*distinct > 19*present
}

// search adds the best condition for as long as that pays. After each, it tries
// the earlier ones afresh, since the first to be found is often only a
// stand-in for two that come later.
func (s *study) search(most int) (draft, error) {
	best, steps := draft{matches: s.all, merit: math.Inf(-1)}, 0
	try := func(kept []condition) (improved bool, err error) {
		if steps++; steps > mostSteps {
			return false, nil
		}
		next, err := s.complete(kept)
		if improved = err == nil && next.merit > best.merit+1e-9; improved {
			best = next
		}
		return improved, err
	}
	for len(best.conditions) < most {
		if improved, err := try(best.conditions); !improved {
			return best, err
		}
		// What is put in goes last, so after a success the same place holds the next to try.
		for i, left := 0, len(best.conditions)-1; left > 0 && i < len(best.conditions) && len(best.conditions) > 1; left-- {
			improved, err := try(slices.Delete(slices.Clone(best.conditions), i, i+1))
			if err != nil {
				return best, err
			} else if !improved {
				i++
			}
		}
	}
	return best, nil
}

// complete returns the best rule that has some conditions and at most one more.
func (s *study) complete(kept []condition) (draft, error) {
	base, err := s.count(kept)
	if err != nil {
		return base, err
	}
	others := make([]cells, len(s.features))
	if len(kept) > 0 {
		if others, _, err = s.read(s.features, s.draw(base.matches, sampleSize)); err != nil {
			return base, err
		}
	} else {
		base.merit = math.Inf(-1) // any rule says more than none
		for i, f := range s.features {
			others[i] = f.catalogue
		}
	}
	var proposals []condition
	covered, share := rowsIn(s.drawn, base.matches), s.share(base.matches)
	for i, f := range s.features {
		if f.tag.Type != tags.List && slices.ContainsFunc(kept, func(c condition) bool { return c.of == f }) {
			continue
		}
		if c := s.propose(f, f.examples.pick(covered), others[i], share); c.text != "" {
			proposals = append(proposals, c)
		}
	}
	slices.SortStableFunc(proposals, func(a, b condition) int { return cmp.Compare(b.merit, a.merit) })
	best := base
	for _, c := range proposals[:min(shortlist, len(proposals))] {
		next, err := s.count(append(slices.Clip(kept), c))
		if err != nil {
			return best, err
		}
		if next.merit > best.merit && next.matches.GetCardinality() < base.matches.GetCardinality() {
			best = next
		}
	}
	return best, context.Cause(s.ctx)
}

func (s *study) share(matches *roaring.Bitmap) float64 {
	return float64(max(matches.GetCardinality(), 1)) / float64(s.all.GetCardinality())
}

// count evaluates conditions from their text, so a rule's figures are those of what is shown.
func (s *study) count(conditions []condition) (draft, error) {
	d := draft{conditions: conditions, matches: s.all}
	for _, c := range conditions {
		if s.matches[c.text] == nil {
			compiled, err := selection.Compile(s.gen, c.text, nil)
			if err != nil {
				return d, err
			}
			if s.matches[c.text], err = s.reader.Matching(s.ctx, s.gen, compiled.Cond); err != nil {
				return d, err
			}
		}
		d.matches, d.merit = roaring.And(d.matches, s.matches[c.text]), d.merit-c.cost
	}
	d.merit += evidence(len(rowsIn(s.drawn, d.matches)), len(s.drawn), s.share(d.matches))
	return d, nil
}
