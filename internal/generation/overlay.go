package generation

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/tags"
)

// Overlay is the live values that lie over one generation's table, as of one
// position in the live log. It never changes, so requests share it freely.
type Overlay struct {
	// Position is the last entry of the log that the overlay reflects.
	Position uint64
	// Frozen says that these are values that a snapshot kept. No engine follows
	// them, so they travel with each question.
	Frozen bool
	// Everyone is set where only a snapshot's members have their values here. It
	// returns the generation with all products' values of some tags, as ranking needs.
	Everyone func(ctx context.Context, wanted []*tags.Tag) (*Generation, error)
	// Tags holds the changes of each live tag that has any, by storage column.
	Tags map[string]Changes
}

// Changes is the values that replace a day table's for one tag, oldest first,
// in the tag's stored form. Of several for one product the last holds. Earlier
// ones may have been compacted away, so every suffix is a complete account of
// what changed after its start.
type Changes struct {
	Positions []uint64 // in the log; never falling
	Numbers   []uint32 // of products that the generation has

	// Just one of these is used. A zero value makes the tag missing.
	Codes []uint64
	Texts []string
	Lists [][]string
}

// Of returns a tag's changes. A nil overlay has none.
func (o *Overlay) Of(tag *tags.Tag) Changes {
	if o == nil {
		return Changes{}
	}
	return o.Tags[tag.Storage.Column]
}

// Len returns the number of changes.
func (c Changes) Len() int { return len(c.Numbers) }

// Version returns the position of the last change, or 0 if there is none.
func (c Changes) Version() uint64 {
	if c.Len() == 0 {
		return 0
	}
	return c.Positions[c.Len()-1]
}

// After returns the changes that came after a position.
func (c Changes) After(position uint64) Changes {
	first, _ := slices.BinarySearch(c.Positions, position+1)
	return Changes{c.Positions[first:], c.Numbers[first:], tail(c.Codes, first), tail(c.Texts, first), tail(c.Lists, first)}
}

func tail[T any](values []T, first int) []T { return values[min(first, len(values)):] }

// With returns the generation as it reads under an overlay.
func (g *Generation) With(live *Overlay) *Generation {
	over := *g
	over.Live = live
	return &over
}

// Reached returns the overlay's position, or 0 for a nil overlay.
func (o *Overlay) Reached() uint64 {
	if o == nil {
		return 0
	}
	return o.Position
}
