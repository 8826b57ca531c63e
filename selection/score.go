package selection

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection/internal/ranks"
	"github.com/assort-dev/assort/tags"
)

// ScoreName is what sorts and columns call a score.
const ScoreName = "_score"

// The limits of a Score.
const (
	MaxParts  = 16
	MinWeight = 1e-6 // of a weight's size, unless it is 0
	MaxWeight = 1e6
)

// Score ranks products by a weighted mix of tags.
type Score struct {
	Parts  []ScorePart `json:"parts" doc:"The tags to mix: 1 to 16."`
	Within string      `json:"within,omitempty" required:"false" doc:"Rank each product among those that share its value of this tag, and not among all."`
}

// ScorePart is one tag of a Score.
type ScorePart struct {
	Tag    string   `json:"tag" doc:"A number, date, time or bool. Its percent rank runs from 0 to 1, and is 0 where it is missing."`
	Weight *float64 `json:"weight,omitempty" required:"false" doc:"1 by default. A negative weight favours low values."`
}

// Share is what one part adds to a product's score.
type Share struct {
	Tag    string  `json:"tag"`
	Weight float64 `json:"weight"`
	Value  any     `json:"value" doc:"The product's value of the tag, or null."`
	Rank   float64 `json:"rank" doc:"The value's percent rank, from 0 to 1."`
	Share  float64 `json:"share" doc:"The weight times the rank. The shares add up to the score."`
}

// Scorer is a Score, checked against a catalogue.
type Scorer struct {
	// Tag stands for the score in orders and columns. No engine has it.
	Tag *tags.Tag

	parts   []*tags.Tag
	weights []float64
	within  *tags.Tag // nil for the whole catalogue
	mix     *ranks.Mix
}

// ResolveScore checks a score against a catalogue. A nil score gives a nil Scorer.
func ResolveScore(catalogue *tags.Catalogue, score *Score) (s *Scorer, err error) {
	if score == nil {
		return nil, nil
	}
	if len(score.Parts) == 0 || len(score.Parts) > MaxParts {
		return nil, fault.Invalid(`score has %d parts; give 1 to %d, such as {"parts": [{"tag": "revenue", "weight": 1}]}`, len(score.Parts), MaxParts)
	}
	s = &Scorer{}
	for i, part := range score.Parts {
		if err := s.add(catalogue, part); err != nil {
			return nil, fault.Invalid("score.parts[%d]: %w", i, err)
		}
	}
	if score.Within != "" {
		if s.within, err = catalogue.Find(score.Within); err != nil {
			return nil, fault.Invalid("score.within: %w", err)
		}
		if s.within.Type == tags.List {
			return nil, fault.Invalid("score.within: %q is a list, so a product could be in several groups; use a tag with one value for each product", s.within.Name)
		}
	}
	s.mix = ranks.NewMix(s.weights)
	s.Tag = &tags.Tag{Name: ScoreName, Type: tags.Float, Storage: tags.Storage{
		Column: ScoreName, Form: tags.Steps, Bits: 64, Base: -s.mix.Bound, Step: 1, Places: s.mix.Places, Top: uint64(2*s.mix.Bound + 1),
	}}
	return s, nil
}

func (s *Scorer) add(catalogue *tags.Catalogue, part ScorePart) error {
	tag, err := catalogue.Find(part.Tag)
	if err != nil {
		return err
	}
	if tag.Type == tags.String || tag.Type == tags.List {
		return fmt.Errorf("%q is a %s, which has no high and low; use a number, date, time or bool", tag.Name, tag.Type)
	}
	weight := *cmp.Or(part.Weight, new(1.0))
	if size := math.Abs(weight); size != 0 && (size < MinWeight || size > MaxWeight) || math.IsNaN(size) {
		return fmt.Errorf("the weight is %v; use a size from 0.000001 to 1000000, as only the ratios of weights matter", weight)
	}
	s.parts, s.weights = append(s.parts, tag), append(s.weights, weight)
	return nil
}

// Tags returns the tags that the score is made of. A nil Scorer has none.
func (s *Scorer) Tags() []*tags.Tag {
	if s == nil {
		return nil
	}
	if s.within == nil {
		return slices.Clone(s.parts)
	}
	return append(slices.Clone(s.parts), s.within)
}

// String identifies the score, however it was spelt.
func (s *Scorer) String() string {
	var text strings.Builder
	for _, tag := range s.Tags() {
		fmt.Fprintf(&text, "%q ", tag.Name)
	}
	if s != nil {
		fmt.Fprint(&text, s.weights)
	}
	return text.String()
}

// find is Catalogue.Find with the score as one more tag. The Scorer may be nil.
func (s *Scorer) find(catalogue *tags.Catalogue, name string) (*tags.Tag, error) {
	switch {
	case tags.Key(name) != ScoreName:
	case s != nil:
		return s.Tag, nil
	case catalogue.Lookup(name) == nil:
		return nil, fmt.Errorf("there is no %s without a `score`; give one, with the tags to mix as its parts", ScoreName)
	}
	return catalogue.Find(name)
}

// scoring is a Scorer with the ranks of one generation.
type scoring struct {
	*Scorer
	reader  *Reader
	columns []*ranks.Column // by part
}

// codes returns the products' scores, in the stored form of the Scorer's Tag.
func (s *scoring) codes(numbers []uint32) []uint64 {
	return s.mix.Sums(s.columns, numbers, s.mix.Bound+1)
}

// Scored is a product's score, and what it is made of.
type Scored struct {
	Score  float64 `json:"score"`
	Shares []Share `json:"shares" doc:"One for each part."`
}

// Scores returns the scores of distinct products. One that gen lacks scores 0.
// It returns a fault.ErrGone for an archive.
func (r *Reader) Scores(ctx context.Context, gen *generation.Generation, scorer *Scorer, numbers []uint32) ([]Scored, error) {
	s, err := r.scoring(ctx, gen, scorer)
	if err != nil {
		return nil, err
	}
	return s.explain(ctx, gen, numbers)
}

func (s *scoring) explain(ctx context.Context, gen *generation.Generation, numbers []uint32) ([]Scored, error) {
	scored := make([]Scored, len(numbers))
	for i, code := range s.codes(numbers) {
		scored[i] = Scored{Score: s.Tag.Decode(code).(float64), Shares: make([]Share, len(s.parts))}
	}
	for part, tag := range s.parts {
		rows, err := s.reader.Rows(ctx, gen, numbers, []*tags.Tag{tag})
		if err != nil {
			return nil, err
		}
		for i, number := range numbers {
			share := Share{Tag: tag.Name, Weight: s.weights[part], Value: tags.JSON(rows.Values[0][i], gen.Zone.Location)}
			if share.Rank = s.columns[part].Standing(number).Percent(); share.Rank != 0 {
				share.Share = share.Weight * share.Rank
			}
			scored[i].Shares[part] = share
		}
	}
	return scored, nil
}
