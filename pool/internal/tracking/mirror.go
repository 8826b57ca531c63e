// Package tracking keeps choices of products up with live values, at a cost that
// goes by what has changed and without asking any engine.
//
// A Mirror holds what the choices share: one bit a product for each test of a live
// tag, and the columns that they sort and cap by. A Tracker holds one choice. What
// to choose, and what comes of a change, is the business of package pool.
package tracking

import (
	"context"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/tags"
)

// Mirror is one generation under the overlay that it has reached. It is for one
// goroutine at a time, and is of no further use after an error.
type Mirror struct {
	reader *selection.Reader
	gen    *generation.Generation
	keys   *keys.Table
	size   int // above every product's number

	everyone []uint32 // each number below size, once a score needs them

	tests     map[string]*test // of live tags
	variables map[string]*variable
	standIns  map[*members.Set]*test
	columns   map[string]*column
	groupings map[string]*grouping
}

// test is the products that pass something that may change.
type test struct {
	passing members.Marks
	flipped []uint32 // since Advance; some may have flipped back

	tag   *tags.Tag
	holds func(changes *generation.Changes, at int) bool
}

// variable is a test whose products are given from outside.
type variable struct {
	*test
	standIn *members.Set
	list    *members.List
}

// NewMirror returns a Mirror of gen, under its overlay.
func NewMirror(ctx context.Context, reader *selection.Reader, gen *generation.Generation) (*Mirror, error) {
	table, err := reader.Keys(ctx, gen)
	if err != nil {
		return nil, err
	}
	return &Mirror{
		reader: reader, gen: gen, keys: table, size: int(table.Greatest()) + 1,
		tests: map[string]*test{}, variables: map[string]*variable{}, standIns: map[*members.Set]*test{},
		columns: map[string]*column{}, groupings: map[string]*grouping{},
	}, nil
}

// Advance moves on to a later overlay. Every Tracker must then be updated, once.
func (m *Mirror) Advance(ctx context.Context, live *generation.Overlay) error {
	from := m.gen.Live.Reached()
	m.gen = m.gen.With(live)
	for _, v := range m.variables {
		v.flipped = nil
	}
	for _, t := range m.tests {
		changes := live.Of(t.tag).After(from)
		t.flipped = t.flipped[:0]
		for at, number := range changes.Numbers {
			if t.holds(&changes, at) != t.passing.Has(number) {
				t.flip(number)
			}
		}
	}
	for _, g := range m.groupings {
		g.apply(live.Of(g.tag).After(from))
	}
	for _, c := range m.columns {
		c.apply(live.Of(c.tag).After(from))
		c.shuffled = slices.ContainsFunc(c.scorer.Tags(), func(tag *tags.Tag) bool { return live.Of(tag).Version() > from })
		if c.shuffled {
			if err := m.score(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *test) flip(number uint32) {
	t.passing[number/64] ^= 1 << (number % 64)
	t.flipped = append(t.flipped, number)
}

func (m *Mirror) newMarks() members.Marks { return make(members.Marks, m.size/64+1) }

func (m *Mirror) marksOf(numbers []uint32) members.Marks {
	marks := m.newMarks()
	for _, number := range numbers {
		marks.Add(number)
	}
	return marks
}

// Variable returns a set that stands, in a Spec's conditions, for whichever list
// was last assigned to name, beginning with this one.
func (m *Mirror) Variable(name string, list *members.List) *members.Set {
	if m.variables[name] == nil {
		v := &variable{test: &test{passing: m.marksOf(list.Numbers())}, standIn: members.SetOf(0), list: list}
		m.variables[name], m.standIns[v.standIn] = v, v.test
	}
	m.Assign(name, list)
	return m.variables[name].standIn
}

// Assign changes a variable, if there is one, ahead of the trackers that read it.
func (m *Mirror) Assign(name string, list *members.List) {
	if v := m.variables[name]; v != nil {
		joiners, leavers, _ := members.Compare(v.list, list)
		for _, number := range append(joiners, leavers...) {
			v.flip(number)
		}
		v.list = list
	}
}

// Updated returns a set that stands for the products that have a live value of tag.
func (m *Mirror) Updated(tag *tags.Tag) *members.Set {
	key, standIn := "updated "+tag.Storage.Column, members.SetOf(0)
	if m.tests[key] == nil {
		m.tests[key] = &test{passing: m.marksOf(m.gen.Live.Of(tag).Numbers), tag: tag, holds: func(*generation.Changes, int) bool { return true }}
	}
	m.standIns[standIn] = m.tests[key]
	return standIn
}

// matching returns those that meet cond under the present overlay.
func (m *Mirror) matching(ctx context.Context, cond rule.Cond) (members.Marks, error) {
	bitmap, err := m.reader.Matching(ctx, m.gen, cond)
	if err != nil {
		return nil, err
	}
	marks := m.newMarks()
	copy(marks, bitmap.ToDense())
	return marks, nil
}

// Keep frees whatever only other trackers than these were using.
func (m *Mirror) Keep(trackers []*Tracker) {
	used := map[any]bool{}
	for _, t := range trackers {
		for _, test := range slices.Concat(t.tests, t.pinTests) {
			used[test] = true
		}
		for _, level := range t.order {
			used[level.column] = true
		}
		for _, quota := range t.quotas {
			used[quota.grouping] = true
		}
	}
	maps.DeleteFunc(m.tests, func(_ string, t *test) bool { return !used[t] })
	maps.DeleteFunc(m.variables, func(_ string, v *variable) bool { return !used[v.test] })
	maps.DeleteFunc(m.standIns, func(_ *members.Set, t *test) bool { return !used[t] })
	maps.DeleteFunc(m.columns, func(_ string, c *column) bool { return !used[c] })
	maps.DeleteFunc(m.groupings, func(_ string, g *grouping) bool { return !used[g] })
}
