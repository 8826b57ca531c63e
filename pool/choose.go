package pool

import (
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// choice is the members that a definition gives, and why others were left out.
type choice struct {
	list *members.List
	cut  snapshot.Cut
}

// memo does each piece of a round's work once, however many pools ask for it.
type memo[T any] struct{ results sync.Map }

func (m *memo[T]) get(key string, work func() (T, error)) (T, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(work))
	return result.(func() (T, error))()
}

// passing returns the products of the catalogue that meet cond. Callers share the bitmap.
func (r *round) passing(cond rule.Cond) (*roaring.Bitmap, error) {
	return r.bitmaps.get(rule.Fingerprint(cond), func() (*roaring.Bitmap, error) { return r.deps.Reader.Matching(r.ctx, r.gen, cond) })
}

// choose takes both requires in require.
func (r *round) choose(p *plan, require rule.Cond) (choice, error) {
	same := *p.definition
	same.Rule, same.Require, same.Starts, same.Ends = "", "", nil, nil
	key, err := json.Marshal(same)
	if err != nil {
		return choice{}, err
	}
	return r.choices.get(rule.Fingerprint(p.rule)+"\x00"+rule.Fingerprint(require)+"\x00"+string(key), func() (choice, error) {
		c := &chooser{round: r, plan: p, places: math.MaxInt, quotas: newQuotas(p.caps)}
		return c.run(require)
	})
}

// chooser fills the places of one pool.
type chooser struct {
	*round
	plan   *plan
	places int
	quotas quotas
	groups []*tags.Tag     // of each cap
	fit    *roaring.Bitmap // those that pass both requires; nil if all do
	chosen []uint32
}

func (c *chooser) run(require rule.Cond) (choice, error) {
	d := c.plan.definition
	table, err := c.deps.Reader.Keys(c.ctx, c.gen)
	if err != nil {
		return choice{}, err
	}
	if require != rule.Const(true) {
		if c.fit, err = c.passing(require); err != nil {
			return choice{}, err
		}
	}
	if d.Limit != nil {
		c.places = *d.Limit
	}
	for _, limit := range c.plan.caps {
		c.groups = append(c.groups, limit.tag)
	}
	pins, err := c.pin(table.Numbers(d.Include))
	if err != nil {
		return choice{}, err
	}
	cut, err := c.fill(roaring.Or(pins, members.BitmapOf(table.Numbers(d.Exclude))))
	if err != nil {
		return choice{}, err
	}
	if c.fit != nil {
		cut.Unfit = roaring.AndNot(roaring.Or(cut.Matched, pins), c.fit)
	}
	return choice{list: members.NewList(slices.Clone(c.chosen)), cut: cut}, nil
}

func (c *chooser) fits(number uint32) bool { return c.fit == nil || c.fit.Contains(number) }

func (c *chooser) admit(number uint32, groups [][]selection.Stored) {
	c.quotas.take(groups)
	c.chosen = append(c.chosen, number)
}

// pin admits pinned products in their order, and returns all that are in the catalogue.
func (c *chooser) pin(numbers []uint32) (*roaring.Bitmap, error) {
	present, groupsOf := roaring.New(), make(map[uint32][][]selection.Stored, len(numbers))
	query := selection.ScanQuery{Cond: rule.InSet(members.SetOf(numbers...)), Tags: c.groups, Matched: present}
	err := c.deps.Reader.Scan(c.ctx, c.gen, query, func(number uint32, groups [][]selection.Stored) bool {
		kept := make([][]selection.Stored, len(groups))
		for i := range groups {
			kept[i] = slices.Clone(groups[i])
		}
		groupsOf[number] = kept
		return true
	})
	for _, number := range numbers {
		if groups, found := groupsOf[number]; found && c.fits(number) && len(c.chosen) < c.places {
			c.admit(number, groups)
		}
	}
	return present, err
}

// fill gives the places that are left to the rule's matches, but for those in settled.
func (c *chooser) fill(settled *roaring.Bitmap) (snapshot.Cut, error) {
	cut, capped := snapshot.Cut{Matched: roaring.New()}, make([][]uint32, len(c.quotas))
	query := selection.ScanQuery{Cond: c.plan.rule, Order: c.plan.order, Tags: c.groups, Matched: cut.Matched}
	err := c.deps.Reader.Scan(c.ctx, c.gen, query, func(number uint32, groups [][]selection.Stored) bool {
		if len(c.chosen) == c.places {
			return false
		}
		if settled.Contains(number) || !c.fits(number) {
			return true
		}
		if full := c.quotas.full(groups); full >= 0 {
			capped[full] = append(capped[full], number)
		} else {
			c.admit(number, groups)
		}
		return true
	})
	for _, numbers := range capped {
		cut.Capped = append(cut.Capped, members.BitmapOf(numbers))
	}
	return cut, err
}
