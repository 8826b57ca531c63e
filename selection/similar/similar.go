// Package similar describes a set of products by a short rule, and finds the
// products outside the set that are most like it.
//
// It takes the set for a random draw from the matches of some unknown rule.
// The narrower a rule that still covers the set, the likelier it is to be that
// one; the longer, the less so. Evaluating rules is the job of package selection.
package similar

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// The limits of a request.
const (
	DefaultConditions = 4
	MaxConditions     = 8
	MaxKeys           = 100_000
	MaxLimit          = 1000
)

// SimilarRequest asks what some products have in common, and which others share it.
type SimilarRequest struct { // the API's schemas share one set of names
	Keys       []string `json:"keys,omitempty" required:"false" doc:"The examples: 100,000 at most. Give these or a pool."`
	Pool       string   `json:"pool,omitempty" required:"false" doc:"Take this pool's published members as the examples."`
	Ignore     []string `json:"ignore,omitempty" required:"false" doc:"Tags to leave out of the rule and of similarity."`
	Conditions int      `json:"conditions,omitempty" required:"false" doc:"The most conditions in the rule: 4 by default, 8 at most."`
	Limit      *int     `json:"limit,omitempty" required:"false" doc:"Similar products to list: 20 by default, 1,000 at most."`
	Columns    []string `json:"columns,omitempty" required:"false" doc:"Tags to show. By default the key, title, category and the tags in the rule."`
}

// Fit says how well a rule describes the examples. All of it is exact.
type Fit struct {
	Count    uint64  `json:"count" doc:"The products that match, examples included."`
	Covered  uint64  `json:"covered" doc:"The examples that match."`
	Coverage float64 `json:"coverage" doc:"The share of the examples that match, from 0 to 1."`
	Lift     float64 `json:"lift" doc:"How many times likelier an example is to match than any product is. 1 is chance."`
}

// ConditionFit is the fit of one condition by itself.
type ConditionFit struct {
	Condition string `json:"condition"`
	Fit
}

// Suggestion answers a SimilarRequest.
type Suggestion struct {
	Rule string `json:"rule" doc:"Empty if nothing sets the examples apart."`
	Fit
	Tentative  bool           `json:"tentative" doc:"Whether products drawn at random could well have as much in common. More examples settle it."`
	Conditions []ConditionFit `json:"conditions"`
	Examples   uint64         `json:"examples" doc:"The number of examples that are in the catalogue."`
	Unknown    []string       `json:"unknown,omitempty" doc:"The keys that are not."`
	Columns    []string       `json:"columns" doc:"The names of the items' tags, in order."`
	Items      []Lookalike    `json:"items" doc:"Products that are not examples, the most similar first."`
	Day        string         `json:"day" format:"date"`
}

// Lookalike is a product that resembles the examples.
type Lookalike struct {
	Key        string         `json:"key"`
	Similarity float64        `json:"similarity" doc:"From 0 to 1: its mean likeness to the examples, in the tags that set them apart."`
	Matches    bool           `json:"matches" doc:"Whether it matches the rule."`
	Tags       map[string]any `json:"tags" doc:"A missing value is null."`
}

// study is the state of one request.
type study struct {
	ctx    context.Context
	gen    *generation.Generation
	reader *selection.Reader
	random *rand.Rand // seeded, so that one question has one answer

	all, examples *roaring.Bitmap
	drawn         []uint32   // the examples that are read, in order
	features      []*feature // those that may tell, the most telling first
	tagCost       float64
	matches       map[string]*roaring.Bitmap // by condition
}

// Find answers a request.
func Find(ctx context.Context, selections *selection.Service, request SimilarRequest) (*Suggestion, error) {
	limit, err := request.check()
	if err != nil {
		return nil, err
	}
	ctx, cancel := selection.WithTimeLimit(ctx)
	defer cancel()
	view, reader, err := selections.Open(ctx, selection.Scope{Pool: request.Pool})
	if err != nil {
		return nil, err
	}
	s := &study{ctx: ctx, gen: view.Gen, reader: reader, random: rand.New(rand.NewPCG(1, 1)), matches: map[string]*roaring.Bitmap{}}
	usable, err := usableTags(s.gen.Catalogue, request.Ignore)
	if err != nil {
		return nil, err
	}
	columns, err := selection.ResolveColumns(s.gen.Catalogue, request.Columns)
	if err == nil {
		err = selection.CheckCells(limit, len(columns))
	}
	if err != nil {
		return nil, err
	}
	answer := &Suggestion{Day: s.gen.Day.String(), Conditions: []ConditionFit{}}
	if answer.Unknown, err = s.findExamples(request, view.Within); err != nil {
		return nil, err
	}
	if err := s.screen(usable); err != nil {
		return nil, err
	}
	best, err := s.search(cmp.Or(request.Conditions, DefaultConditions))
	if err != nil {
		return nil, err
	}
	answer.Rule, answer.Fit, answer.Tentative, answer.Examples = best.String(), s.fit(best.matches), best.merit <= 0, s.examples.GetCardinality()
	usual := selection.UsualColumns(s.gen.Catalogue)
	for _, c := range best.conditions {
		answer.Conditions, usual = append(answer.Conditions, ConditionFit{c.text, s.fit(s.matches[c.text])}), append(usual, c.of.tag.Name)
	}
	if len(columns) == 0 {
		if columns, err = selection.ResolveColumns(s.gen.Catalogue, usual); err != nil {
			return nil, err
		}
	}
	for _, tag := range columns {
		answer.Columns = append(answer.Columns, tag.Name)
	}
	answer.Items, err = s.lookalikes(best, limit, columns)
	return answer, err
}

func (r SimilarRequest) check() (limit int, err error) {
	switch {
	case (len(r.Keys) == 0) == (r.Pool == ""):
		return 0, fault.Invalid("give the examples as keys or as a pool, and not as both")
	case len(r.Keys) > MaxKeys:
		return 0, fault.Invalid("there are %d keys, and the most is %d; a few hundred of them say as much", len(r.Keys), MaxKeys)
	case r.Conditions < 0 || r.Conditions > MaxConditions:
		return 0, fault.Invalid("conditions is %d; use 1 to %d", r.Conditions, MaxConditions)
	}
	return selection.CheckLimit(r.Limit, selection.DefaultLimit, MaxLimit)
}

func usableTags(catalogue *tags.Catalogue, ignore []string) ([]*tags.Tag, error) {
	ignored := map[*tags.Tag]bool{catalogue.Lookup(catalogue.Key): true}
	for _, name := range ignore {
		tag, err := catalogue.Find(name)
		if err != nil {
			return nil, fault.Invalid("ignore: %w", err)
		}
		ignored[tag] = true
	}
	return slices.DeleteFunc(slices.Clone(catalogue.Tags), func(tag *tags.Tag) bool { return ignored[tag] || tag.Storage.Form == tags.Digits }), nil
}

func (s *study) findExamples(request SimilarRequest, pool rule.Cond) (unknown []string, err error) {
	if s.all, err = s.reader.Matching(s.ctx, s.gen, rule.Const(true)); err != nil {
		return nil, err
	}
	if pool != nil {
		if s.examples, err = s.reader.Matching(s.ctx, s.gen, pool); err == nil && s.examples.IsEmpty() {
			err = fault.Invalid("pool %q has no members to go by", request.Pool)
		}
		return nil, err
	}
	known, err := s.reader.Keys(s.ctx, s.gen)
	if err != nil {
		return nil, err
	}
	var numbers []uint32
	for _, key := range request.Keys {
		if number := known.Number(tags.Clean(key)); number != 0 && s.all.Contains(number) {
			numbers = append(numbers, number)
		} else {
			unknown = append(unknown, key)
		}
	}
	if s.examples = members.BitmapOf(numbers); len(numbers) == 0 {
		return nil, fault.Invalid("none of the keys is a product's, from %.80q on; keys are text, so 7 and 007 differ", unknown[0])
	}
	return unknown, nil
}

func (s *study) fit(matches *roaring.Bitmap) Fit {
	fit := Fit{Count: matches.GetCardinality(), Covered: matches.AndCardinality(s.examples)}
	fit.Coverage = float64(fit.Covered) / float64(s.examples.GetCardinality())
	fit.Lift = fit.Coverage * float64(s.all.GetCardinality()) / float64(max(fit.Count, 1))
	return fit
}
