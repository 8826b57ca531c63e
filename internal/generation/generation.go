// Package generation describes the result of one build: a day's table and
// indices, and the catalogue that says how to read them.
//
// A published generation never changes, so requests share it freely: if an engine
// gains or loses it, a copy takes its place. Which one is being served
// is the business of package meta.
package generation

import (
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/tags"
)

// The columns of a day table besides its tags.
const (
	NumberColumn = "number" // UInt32: the product's number, the same in every generation
	LeafColumn   = "leaf"   // UInt32: the product's position in Generation.Leaves
	StampColumn  = "stamp"  // UInt64: a hash of the row as it left the merge
	KeyColumn    = "key"    // String: where the key tag is stored
)

// Generation is one build's table and indices.
type Generation struct {
	Names     Names           `json:"names"`
	Day       tags.Date       `json:"day"`
	Zone      Zone            `json:"timezone"`
	Products  uint64          `json:"products"`
	Parents   uint64          `json:"parents,omitempty"` // 0 without a parent tag
	Catalogue *tags.Catalogue `json:"catalogue"`
	Leaves    []Leaf          `json:"leaves"`            // in order of path
	Indices   []string        `json:"indices,omitempty"` // none where the search engine lacks this generation

	// Numbered is how many keys had a number once it was built. There can never be fewer.
	Numbered uint64 `json:"numbered,omitempty"`

	// PlannedIndices is how many it should have, or 0 if it is not meant for the search engine.
	PlannedIndices int `json:"planned_indices,omitempty"`

	// Sources describes the rows of each source but the products, for queries.
	Sources []*Events `json:"sources,omitempty"`

	// Readings says how each source's columns were read, by source and then by
	// tags.Key of the column, so that the next build reads them alike.
	Readings map[string]map[string]Reading `json:"readings,omitempty"`

	// Archived says that the table holds only the rows that snapshots need.
	// Products, Leaves and the tags' Stats still describe the whole catalogue.
	Archived bool `json:"archived,omitempty"`
	// Kept is how many rows that is.
	Kept uint64 `json:"kept,omitempty"`

	// Clusters names those that have been given the day table, where there are several.
	Clusters []string `json:"clusters,omitempty"`

	LivePlan LivePlan `json:"live,omitzero"`

	// Live is the live values to read in place of the table's, or nil for none.
	Live *Overlay `json:"-"`
}

// Table is the name of the day table, or of the archive that took its place.
func (g *Generation) Table() string {
	if g.Archived {
		return g.Names.Table(KeptRole)
	}
	return g.Names.Table(DayRole)
}

// Need is what a server must have to read Table.
func (g *Generation) Need() clickhouse.Need {
	if g.Archived {
		return clickhouse.Need{Table: g.Table(), Rows: g.Kept}
	}
	return clickhouse.Need{Table: g.Table(), Rows: g.Products}
}

// Archive returns the generation as it is once only its archive is left.
func (g *Generation) Archive() *Generation {
	archive := *g
	archive.Archived, archive.Indices, archive.Readings, archive.Sources = true, nil, nil, nil
	return &archive
}

// Reading is how a column's cells were understood.
type Reading struct {
	Type         tags.Type `json:"type"`
	Layout       string    `json:"layout,omitempty"`
	DecimalComma bool      `json:"decimal_comma,omitempty"`
	Separator    string    `json:"separator,omitempty"`
}

// Leaf is a category at the foot of the tree: the unit that is reconciled,
// repaired and placed in an index. With no tree there is one, with no path.
type Leaf struct {
	Path   []string `json:"path"` // the value of each category tag as text; "" if missing
	Source Tally    `json:"source"`
	Index  int      `json:"index,omitempty"` // position in Generation.Indices
}

// Zone is a time zone that is stored by its name.
type Zone struct{ *time.Location }

// MarshalText writes the zone's name.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText loads the zone of that name.
func (z *Zone) UnmarshalText(name []byte) (err error) {
	z.Location, err = time.LoadLocation(string(name))
	return err
}

// Name returns the leaf's path as people read it.
func (l Leaf) Name() string {
	if len(l.Path) == 0 {
		return "(all)"
	}
	levels := make([]string, len(l.Path))
	for i, level := range l.Path {
		if levels[i] = level; level == "" {
			levels[i] = "(none)"
		}
	}
	return strings.Join(levels, " > ")
}
