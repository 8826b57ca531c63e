// Package workload makes up the benchmark's questions.
//
// It spells each condition by itself as a rule, as plain SQL and as a search
// query, and uses none of assort's translators, so that the answers of the
// conventional stack are an independent check. Asking is the job of package bench.
package workload

import (
	"math"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Kind is what a question asks about the products that its rule selects.
type Kind int

// The kinds.
const (
	Count     Kind = iota
	Funnel         // the count after each condition
	Text           // the count, where one condition is on the title's text
	Top            // the count, and the first TopRows by a tag, descending
	Breakdown      // the count and the sum of prices, by one or two tags
)

// Kinds lists every kind.
var Kinds = []Kind{Count, Funnel, Text, Top, Breakdown}

func (k Kind) String() string { return [...]string{"count", "funnel", "text", "top", "breakdown"}[k] }

const (
	// TopRows is the length of a Top answer.
	TopRows = 20
	// MaxGroups bounds a Breakdown, so that no answer is cut.
	MaxGroups = 1000
)

// Question is one thing to ask.
type Question struct {
	Kind       Kind
	Conditions []Condition // all must hold
	Columns    []string    // for Top, the tags to show, first the one to sort by; for Breakdown, the tags to group by
}

// Rule returns the conditions in assort's language.
func (q Question) Rule() string {
	rules := make([]string, len(q.Conditions))
	for i, c := range q.Conditions {
		rules[i] = c.Rule
	}
	return strings.Join(rules, " and ")
}

// Answer is what any engine said to a Question.
type Answer struct {
	Count  uint64
	Funnel []uint64
	// Rows hold values as encoding/json decodes them. For Top they are the key
	// and the columns; for Breakdown the group's values, count and sum.
	Rows [][]any
}

// Diff describes how two answers to q differ in meaning, or returns "".
func (q Question) Diff(want, got Answer) string {
	return cmp.Diff(q.canonical(want), q.canonical(got), cmpopts.EquateEmpty())
}

// canonical removes what engines may differ in: the order of groups and of a
// list's items, the spelling of an empty list, and a float's error in a sum of cents.
func (q Question) canonical(a Answer) Answer {
	byText := func(a, b any) int {
		x, _ := a.(string)
		y, _ := b.(string)
		return strings.Compare(x, y)
	}
	a.Rows = slices.Clone(a.Rows)
	for i, row := range a.Rows {
		row = slices.Clone(row)
		for j, cell := range row {
			switch cell := cell.(type) {
			case []any:
				if row[j] = nil; len(cell) > 0 {
					row[j] = slices.SortedFunc(slices.Values(cell), byText)
				}
			case float64:
				if q.Kind == Breakdown {
					row[j] = math.Round(cell*100) / 100
				}
			}
		}
		a.Rows[i] = row
	}
	if q.Kind == Breakdown {
		slices.SortFunc(a.Rows, func(a, b []any) int { return slices.CompareFunc(a, b, byText) })
	}
	return a
}
