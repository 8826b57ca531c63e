package snapshot

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/tags"
)

// Explain says why the product with a key is in or out of a record, stored or
// not, by the values of the record's own day.
func (s *Store) Explain(ctx context.Context, record *Record, key string) (*Explanation, error) {
	if key = tags.Clean(key); key == "" {
		return nil, fault.Invalid("key is empty; name the product to explain")
	}
	_, known, err := s.keysOf(ctx, record)
	if err != nil {
		return nil, err
	}
	number := known.Number(key)
	e, err := s.gather(ctx, record, []uint32{number})
	if err != nil {
		return nil, err
	}
	explanation := e.explain(0, number, key)
	explanation.Rank = slices.Index(record.Members.Numbers(), number) + 1
	if record.Since != nil && record.Since.Set().Has(number) != explanation.Member {
		explanation.Moved = true
		if explanation.Member {
			explanation.Reason += "; live updates have brought it in since the day's snapshot"
		} else {
			explanation.Reason += "; live updates have taken it out since the day's snapshot"
		}
	}
	explanation.Score, err = s.explainScore(ctx, e, number)
	return explanation, err
}

func (s *Store) keysOf(ctx context.Context, record *Record) (*generation.Generation, *keys.Table, error) {
	gen, err := s.Generation(ctx, record.Build)
	if err != nil {
		return nil, nil, err
	}
	known, err := s.deps.Reader.Keys(ctx, gen)
	return gen, known, err
}

// explain is about the product at a position in the evidence. It leaves out the rank.
func (e *evidence) explain(at int, number uint32, key string) *Explanation {
	x := &Explanation{
		Key: key, Member: e.Members.Set().Has(number), Conditions: []Condition{},
		Day: e.Day.String(), Revision: e.Revision, Version: e.Version,
		Proposal: e.Offers.Proposed(number, e.gen.Zone.Location), Frozen: e.Definition.Frozen,
	}
	if e.verdicts.Held.Contains(number) {
		all := e.conditions(at, number)
		x.Conditions, x.Requires = all[:e.ruleSteps], all[e.ruleSteps:]
	} else {
		x.NotKept = e.catalogue.Contains(number)
	}
	x.Cause, x.Reason = e.decide(x, at, number)
	if x.NotKept {
		x.Reason += notKept(x.Day)
	}
	return x
}

func notKept(day string) string { return "; its values of " + day + " were not kept" }

func (e *evidence) decide(x *Explanation, at int, number uint32) (Cause, string) {
	pinned := e.pinned[x.Key]
	switch {
	case x.Member && e.Held != "":
		return ByHold, "it is one of the last good members, which the pool is holding: " + e.Held
	case x.Member && x.Frozen:
		return ByFreeze, "the pool is frozen, and it is on the frozen list"
	case x.Member && pinned:
		return ByPin, "it is pinned"
	case x.Member && x.Proposal != nil:
		return ByRule, "its proposal was accepted, and it meets the rule"
	case x.Member:
		return ByRule, "it meets the rule"
	case !e.catalogue.Contains(number):
		return ByCatalogue, "it is not in the catalogue of " + x.Day
	case e.Closed:
		return BySchedule, "the pool is empty outside its time, which is" + e.Definition.window(e.gen.Zone.Location)
	case e.blocked[x.Key]:
		return ByBlock, "it is blocked, by exclude"
	case has(e.Cut.Unfit, number) && e.Held != "" && failures(x.Requires) == "" && failures(x.Conditions) != "":
		return ByRule, "it fails the rule, by a live update" + failures(x.Conditions)
	case has(e.Cut.Unfit, number):
		return ByRequire, "it fails require" + failures(x.Requires)
	case e.Held != "":
		return ByHold, "it is not one of the last good members, which the pool is holding: " + e.Held
	case !pinned && e.Offers != nil && x.Proposal == nil:
		return ByProposal, "no accepted proposal was published for it"
	case x.Frozen:
		return ByFreeze, "the pool is frozen, and it is not on the frozen list"
	case !pinned && !has(e.Cut.Matched, number):
		return ByRule, "it fails the rule" + failures(x.Conditions)
	}
	for _, limit := range e.caps {
		if has(limit.capped, number) {
			x.Cap = e.fullCap(limit, at, x.NotKept)
			return ByCap, x.Cap.reason()
		}
	}
	return ByLimit, fmt.Sprintf("it ranks past the limit of %d", e.Members.Len())
}

func (d Definition) window(zone *time.Location) (text string) {
	if d.Starts != nil {
		text += " from " + d.Starts.In(zone).Format(time.RFC3339)
	}
	if d.Ends != nil {
		text += " until " + d.Ends.In(zone).Format(time.RFC3339)
	}
	return text
}

// failures lists the conditions that failed, after a colon, if any are known.
func failures(conditions []Condition) string {
	var failed []string
	for _, c := range conditions {
		switch {
		case c.Passed:
		case c.Value == nil:
			failed = append(failed, c.Condition)
		default:
			failed = append(failed, fmt.Sprintf("%s (it has %s)", c.Condition, show(c.Value)))
		}
	}
	if failed == nil {
		return ""
	}
	return ": " + strings.Join(failed, "; ")
}

// show writes a value for a sentence.
func show(value any) string {
	if value == nil {
		return "no value"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every value of a tag is JSON
	return strings.TrimSpace(text.String())
}

func (e *evidence) fullCap(limit capEvidence, at int, notKept bool) *FullCap {
	tag := limit.tag
	if notKept {
		return &FullCap{Per: tag.Name}
	}
	value := e.values[tag][at]
	if items, ok := value.([]string); ok {
		full := slices.IndexFunc(items, func(item string) bool { return limit.members[item] >= limit.maxOf(item) })
		value = items[max(full, 0)]
	}
	return &FullCap{Per: tag.Name, Value: tags.JSON(value, e.gen.Zone.Location), Max: new(limit.maxOf(value))}
}

func (c *FullCap) reason() string {
	if c.Max == nil {
		return fmt.Sprintf("the cap per %s is full", c.Per)
	}
	return fmt.Sprintf("the cap per %s is full: at most %d with %s", c.Per, *c.Max, show(c.Value))
}
