package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// evidence is what a record's day knew of some products.
type evidence struct {
	*Record
	gen       *generation.Generation
	catalogue *roaring.Bitmap // has at least those of the products that were in it

	steps     []step // the rule's, and then the requires'
	ruleSteps int
	verdicts  selection.Verdicts
	values    map[*tags.Tag][]tags.Value // by position among the products

	pinned, blocked map[string]bool
	caps            []capEvidence
}

type capEvidence struct {
	tag     *tags.Tag
	maxOf   func(tags.Value) int
	capped  *roaring.Bitmap
	members map[string]int // with each item, for a list
}

type step struct {
	rule.Step
	tags []*tags.Tag
}

// gather reads the evidence about distinct products.
func (s *Store) gather(ctx context.Context, record *Record, numbers []uint32) (*evidence, error) {
	gen, archive, err := s.find(ctx, record.Build)
	if err != nil {
		return nil, err
	}
	if record.Current != nil {
		gen = record.Current
	}
	e := &evidence{
		Record: record, gen: gen, values: map[*tags.Tag][]tags.Value{},
		pinned: keySet(record.Definition.Include), blocked: keySet(record.Definition.Exclude),
	}
	err = e.addSteps(record.Definition.Rule)
	e.ruleSteps = len(e.steps)
	err = errors.Join(err, e.addSteps(record.Definition.Require), e.addSteps(record.Require), e.addCaps())
	// A pool that did not choose afresh may not fit the day's tags, and shows only what does.
	if err != nil && !record.kept() && !record.Closed {
		return nil, fmt.Errorf("read the definition of pool %q as of %s: %s", record.Pool, record.Day, err.Error())
	}

	var (
		conds  []rule.Cond
		wanted []*tags.Tag
	)
	for _, step := range e.steps {
		conds, wanted = append(conds, step.Cond), appendNew(wanted, step.tags...)
	}
	for _, limit := range e.caps {
		wanted = appendNew(wanted, limit.tag)
	}
	products := members.SetOf(numbers...)
	if gen, err = s.thaw(ctx, gen, record, products.Bitmap(), wanted); err != nil {
		return nil, err
	}
	if e.verdicts, err = s.deps.Reader.Judge(ctx, gen, products, conds); err != nil {
		return nil, err
	}
	if len(wanted) > 0 && !e.verdicts.Held.IsEmpty() {
		rows, err := s.deps.Reader.Rows(ctx, gen, numbers, wanted)
		if err != nil {
			return nil, err
		}
		for t, tag := range wanted {
			e.values[tag] = rows.Values[t]
		}
	}
	if err := s.countGroups(ctx, e); err != nil {
		return nil, err
	}
	blobs := s.blobReader(ctx)
	if e.catalogue = e.verdicts.Held; gen.Archived {
		e.catalogue = blobs.bitmap(archive.Catalogue)
	}
	return e, blobs.err
}

func keySet(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[tags.Clean(key)] = true
	}
	return set
}

func appendNew(list []*tags.Tag, more ...*tags.Tag) []*tags.Tag {
	for _, tag := range more {
		if tag != nil && !slices.Contains(list, tag) {
			list = append(list, tag)
		}
	}
	return list
}

func (e *evidence) addSteps(text string) error {
	compiled, err := rule.Compile(text, rule.Env{Catalogue: e.gen.Catalogue, Today: e.gen.Day, Zone: e.gen.Zone.Location, Pools: e.resolve})
	if err != nil {
		for _, condition := range TopConditions(text) {
			_ = e.addSteps(condition) // err has the cause
		}
		return err
	}
	for _, each := range compiled.Steps {
		// The text names even a tag whose test was simplified away.
		written, err := rule.Parse(each.Text)
		if err != nil {
			return err
		}
		s := step{Step: each}
		for _, name := range written.Tags() {
			s.tags = appendNew(s.tags, e.gen.Catalogue.Lookup(name))
		}
		e.steps = append(e.steps, s)
	}
	return nil
}

func (e *evidence) addCaps() error {
	for i, capped := range e.Cut.Capped {
		limit := e.Definition.Caps[i]
		tag, err := e.gen.Catalogue.Find(limit.Per)
		if err != nil {
			return err
		}
		maxOf, err := limit.Maxes(tag)
		if err != nil {
			return err
		}
		e.caps = append(e.caps, capEvidence{tag, maxOf, capped, map[string]int{}})
	}
	return nil
}

// resolve gives `in pool` the members that it had when the record was made.
func (r *Record) resolve(pool string, day *tags.Date) (*members.Set, error) {
	for _, use := range r.Uses {
		if use.Pool == pool && (use.Day == nil) == (day == nil) && (day == nil || *day == *use.Day) {
			return use.Members.Set(), nil
		}
	}
	return nil, fault.NotFound("pool %q had no members to go by", pool)
}

// countGroups prepares for telling which of a product's items a cap found full.
func (s *Store) countGroups(ctx context.Context, e *evidence) error {
	for _, limit := range e.caps {
		tag := limit.tag
		if tag.Type != tags.List || limit.capped == nil || !limit.capped.Intersects(e.verdicts.Held) {
			continue
		}
		query := selection.ScanQuery{Cond: rule.InSet(e.Members.Set()), Tags: []*tags.Tag{tag}}
		gen, err := s.thaw(ctx, e.gen, e.Record, e.Members.Set().Bitmap(), query.Tags)
		if err != nil {
			return err
		}
		err = s.deps.Reader.Scan(ctx, gen, query, func(_ uint32, values [][]selection.Stored) bool {
			for at, item := range values[0] {
				if !slices.Contains(values[0][:at], item) {
					limit.members[item.Decode(tag).(string)]++
				}
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// conditions returns how the product at a position met every step.
func (e *evidence) conditions(at int, number uint32) []Condition {
	conditions := make([]Condition, len(e.steps))
	for i, step := range e.steps {
		conditions[i] = Condition{Condition: step.Text, Passed: e.verdicts.Passed[i].Contains(number)}
		byTag := map[string]any{}
		for _, tag := range step.tags {
			byTag[tag.Name] = tags.JSON(e.values[tag][at], e.gen.Zone.Location)
			conditions[i].Value = byTag[tag.Name]
		}
		if len(byTag) > 1 {
			conditions[i].Value = byTag
		}
	}
	return conditions
}
