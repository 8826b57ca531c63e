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
	for leaf := range rule.Leaves(cond) {
		if match, ok := leaf.(rule.Match); ok && !slices.Contains(note.Matched, match.Tag.Name) {
			note.Matched = append(note.Matched, match.Tag.Name)
		}
	}
	return note
}
