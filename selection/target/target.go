// Package target finds the threshold at which a rule selects about a wanted
// number of products.
//
// It moves one condition and leaves the rest of the rule's text as it is.
// Evaluating rules is the job of package selection.
package target

import (
	"context"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// The ends of a tag's values that a threshold can keep.
const (
	Highest = "highest"
	Lowest  = "lowest"
)

// TargetRequest asks for the threshold that yields about Count products.
type TargetRequest struct { // the API's schemas share one set of names
	Rule      string `json:"rule,omitempty" required:"false" doc:"The rule to adjust. Empty selects all."`
	Count     int    `json:"count" doc:"The number of products wanted."`
	Condition string `json:"condition,omitempty" required:"false" doc:"The top-level condition to move, as a funnel shows it. Give this or tag, unless the rule has just one threshold."`
	Tag       string `json:"tag,omitempty" required:"false" doc:"A number, date or time. The rule's condition on it is moved, or one is added."`
	Keep      string `json:"keep,omitempty" required:"false" doc:"highest moves a lower bound, and lowest an upper one. Needed for a new condition, and for between."`
	Pool      string `json:"pool,omitempty" required:"false" doc:"Keep to this pool's published members."`
}

// Threshold is one setting of a condition, and what it yields.
type Threshold struct {
	Threshold any    `json:"threshold" doc:"The bound, which is included: a number, date or time."`
	Condition string `json:"condition" doc:"The condition with that bound."`
	Rule      string `json:"rule" doc:"The whole rule with that condition."`
	Count     uint64 `json:"count" doc:"The exact number of products that the rule selects."`
}

// Advice answers a TargetRequest with the threshold whose count is nearest.
type Advice struct {
	Threshold
	Tag         string     `json:"tag"`
	Before      uint64     `json:"before" doc:"The number of products that the rule selected as it was given."`
	Alternative *Threshold `json:"alternative,omitempty" doc:"The nearest on the other side of the target, where products with equal values keep it from being met."`
	Day         string     `json:"day" format:"date"`
}

// Find answers a request.
func Find(ctx context.Context, selections *selection.Service, request TargetRequest) (*Advice, error) {
	if request.Count < 1 {
		return nil, fault.Invalid("count is %d; give the number of products wanted, 1 or more", request.Count)
	}
	ctx, cancel := selection.WithTimeLimit(ctx)
	defer cancel()
	view, reader, err := selections.Open(ctx, selection.Scope{Pool: request.Pool, Rules: []string{request.Rule}})
	if err != nil {
		return nil, err
	}
	s := search{view: view, reader: reader}
	advice := &Advice{Day: view.Gen.Day.String()}
	if advice.Before, err = s.count(ctx, request.Rule); err != nil {
		return nil, err
	}
	if s.dial, err = findDial(view.Gen, request); err != nil {
		return nil, err
	}
	cuts, err := s.cuts(ctx, uint64(request.Count))
	if err != nil {
		return nil, err
	}
	settings := make([]Threshold, len(cuts))
	for i, cut := range cuts {
		settings[i] = s.dial.set(cut.last, cut.next)
		if settings[i].Count, err = s.count(ctx, settings[i].Rule); err != nil {
			return nil, err
		}
	}
	if advice.Threshold, advice.Tag = settings[0], s.dial.tag.Name; len(settings) > 1 {
		advice.Alternative = &settings[1]
	}
	return advice, nil
}

type search struct {
	view   *selection.View
	reader *selection.Reader
	dial   *dial
}

func (s search) compile(text string) (rule.Cond, error) {
	compiled, err := s.view.Compile(text)
	if err != nil {
		return nil, err
	}
	return rule.All(s.view.Within, compiled.Cond), nil
}

func (s search) count(ctx context.Context, text string) (uint64, error) {
	cond, err := s.compile(text)
	if err != nil {
		return 0, err
	}
	matching, err := s.reader.Matching(ctx, s.view.Gen, cond)
	if err != nil {
		return 0, err
	}
	return matching.GetCardinality(), nil
}

// cut is a place between two values, from the end that is kept.
type cut struct {
	last, next tags.Value // next is nil if all are kept
	count      uint64
}

// cuts returns the cut that is nearest to wanted and, if it misses, the nearest
// on the other side, if there is one.
func (s search) cuts(ctx context.Context, wanted uint64) ([]cut, error) {
	cond, err := s.compile(s.dial.opened())
	if err != nil {
		return nil, err
	}
	var (
		tag        = s.dial.tag
		under, now cut
		stored     selection.Stored
	)
	query := selection.ScanQuery{Cond: cond, Order: []selection.Order{{Tag: tag, Descending: s.dial.keep == Highest}}, Tags: []*tags.Tag{tag}}
	err = s.reader.Scan(ctx, s.view.Gen, query, func(_ uint32, values [][]selection.Stored) bool {
		if values[0][0] != stored {
			stored = values[0][0]
			if value := s.dial.coarsen(stored.Decode(tag)); now.last == nil || tags.Compare(value, now.last) != 0 {
				if now.next = value; now.count >= wanted {
					return false
				}
				under, now = now, cut{last: value, count: now.count}
			}
		}
		now.count++
		return true
	})
	switch {
	case err != nil:
		return nil, err
	case now.count == 0:
		return nil, fault.Invalid("no threshold on %q selects anything, as no product that has it meets the rest of the rule; loosen another condition", tag.Name)
	case now.count <= wanted || under.count == 0:
		return []cut{now}, nil
	case wanted-under.count < now.count-wanted:
		return []cut{under, now}, nil
	}
	return []cut{now, under}, nil
}
