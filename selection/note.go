package selection

import (
	"slices"

	"github.com/assort-dev/assort/internal/querylog"
	"github.com/assort-dev/assort/rule"
)

// NoteOf says what a rule, which may be nil, and an order ask of products, for the query log.
func NoteOf(cond rule.Cond, order []Order) (note querylog.Note) {
	for _, tag := range rule.Tags(cond) {
		note.Tags = append(note.Tags, tag.Name)
	}
	for _, tag := range tagsOfOrder(order) {
		note.Sorted = append(note.Sorted, tag.Name)
	}
	for conds := []rule.Cond{cond}; len(conds) > 0; conds = conds[1:] {
		switch cond := conds[0].(type) {
		case rule.And:
			conds = append(conds, cond...)
		case rule.Or:
			conds = append(conds, cond...)
		case rule.Not:
			conds = append(conds, cond.Cond)
		case rule.Match:
			if !slices.Contains(note.Matched, cond.Tag.Name) {
				note.Matched = append(note.Matched, cond.Tag.Name)
			}
		}
	}
	return note
}
