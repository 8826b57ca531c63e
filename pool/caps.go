package pool

import (
	"cmp"
	"slices"

	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// capPlan is a Cap, checked against a catalogue.
type capPlan struct {
	Cap
	tag   *tags.Tag
	maxOf func(tags.Value) int
}

func planCap(catalogue *tags.Catalogue, limit Cap) (capPlan, error) {
	tag, err := catalogue.Find(limit.Per)
	if err != nil {
		return capPlan{}, err
	}
	maxOf, err := limit.Maxes(tag)
	return capPlan{limit, tag, maxOf}, err
}

func (p capPlan) maxFor(group selection.Stored) int {
	if len(p.Overrides) == 0 {
		return p.Max
	}
	return p.maxOf(group.Decode(p.tag))
}

// quota counts the places that are left in each group of one cap.
type quota struct {
	capPlan
	left map[selection.Stored]int
}

func (q *quota) room(group selection.Stored) int {
	left, known := q.left[group]
	if !known {
		if left = q.maxFor(group); len(q.Overrides) > 0 {
			q.left[group] = left
		}
	}
	return left
}

type quotas []quota

func newQuotas(caps []capPlan) quotas {
	all := make(quotas, len(caps))
	for i, plan := range caps {
		all[i] = quota{plan, map[selection.Stored]int{}}
	}
	return all
}

// full returns the first cap that has no room in one of a product's groups, or -1.
func (all quotas) full(groups [][]selection.Stored) int {
	for i := range all {
		for _, group := range groups[i] {
			if all[i].room(group) <= 0 {
				return i
			}
		}
	}
	return -1
}

// take uses up one place in each of a product's groups, even if its list repeats an item.
func (all quotas) take(groups [][]selection.Stored) {
	for i := range all {
		for _, group := range eachOnce(groups[i]) {
			all[i].left[group] = all[i].room(group) - 1
		}
	}
}

func eachOnce(groups []selection.Stored) []selection.Stored {
	const short = 64 // up to which comparing every pair is quicker than a sort
	repeats := len(groups) > short
	for at := 1; at < len(groups) && !repeats; at++ {
		repeats = slices.Contains(groups[:at], groups[at])
	}
	if !repeats {
		return groups
	}
	groups = slices.Clone(groups)
	slices.SortFunc(groups, func(a, b selection.Stored) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Text, b.Text))
	})
	return slices.Compact(groups)
}
