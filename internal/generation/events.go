package generation

import (
	"slices"
	"strings"

	"github.com/assort-dev/assort/tags"
)

// EventsRole starts the role of a build's tables and dictionaries that serve
// queries over a source's rows. They last as long as the day table.
const EventsRole = "events"

// ScratchRole starts the role of those among them that one process needs for a moment.
const ScratchRole = EventsRole + "_scratch_"

// The columns of a table of events, besides NumberColumn and the source's own.
const (
	DayColumn  = "day"  // Int32: the row's tags.Date in the business zone; 0 if the rows have no time
	FileColumn = "file" // UInt32: the ID of the EventFile that the row came from
)

// Events describes rows that can be queried: those of a source or of a stream.
// A source's rows never change within a generation.
type Events struct {
	Name string `json:"name"`
	// From is a table's name or a query in brackets, to follow FROM. It has
	// DayColumn, and NumberColumn, which a key has even while it is no product's.
	From string `json:"from"`
	// Stored says that the rows are partitioned by day, so that a condition on DayColumn prunes them.
	Stored bool `json:"stored,omitempty"`

	// Columns are the source's own and its lookups'. Each Storage.Column is an
	// expression over From, in any form, and text may be LowCardinality.
	Columns *tags.Catalogue `json:"columns"`
	Key     string          `json:"key"`            // the name of the column that holds the product's key
	Time    string          `json:"time,omitempty"` // and of the date or time that dates a row, if there is one
	// Visitors gives, by the name of a column, the UInt32 column that numbers
	// its values for good, with 0 for missing.
	Visitors map[string]string `json:"visitors,omitempty"`
	Lookups  []Lookup          `json:"lookups,omitempty"`

	// Version changes whenever an answer over the rows could, lookups included.
	Version string     `json:"version"`
	Rows    uint64     `json:"rows"`
	Days    []EventDay `json:"days,omitempty"` // those with rows, in order; only if Stored

	Loaded *EventLoad `json:"loaded,omitempty"` // what the next build needs to carry on from
}

// EventDay is one day's rows.
type EventDay struct {
	Day  tags.Date `json:"day"`
	Rows uint64    `json:"rows"`
	// Version is the build that last changed the day's rows, or the type or scale
	// of any column. A change to a lookup leaves it alone.
	Version int64  `json:"version"`
	Sum     uint64 `json:"sum,omitempty"` // of a hash of each row
}

// Lookup is columns that a row gets, as it is read, from a file of their own.
type Lookup struct {
	Name    string   `json:"name"`    // its path, as the config has it
	On      string   `json:"on"`      // the name of the column that it is found by, which may be an earlier lookup's
	Columns []string `json:"columns"` // the names of those that it adds
	Version string   `json:"version"` // changes when its contents do
}

// Source returns the rows of the source of that name, whatever its letter case, or nil.
func (g *Generation) Source(name string) *Events {
	if g == nil {
		return nil
	}
	if i := slices.IndexFunc(g.Sources, func(e *Events) bool { return tags.Key(e.Name) == tags.Key(name) }); i >= 0 {
		return g.Sources[i]
	}
	return nil
}

// LookupOf returns the lookup that gives a column, or nil if the rows have it themselves.
func (e *Events) LookupOf(column *tags.Tag) *Lookup {
	if i := slices.IndexFunc(e.Lookups, func(l Lookup) bool { return slices.Contains(l.Columns, column.Name) }); i >= 0 {
		return &e.Lookups[i]
	}
	return nil
}

// LastsWithDay reports whether a table in this role is kept for as long as its generation is.
func LastsWithDay(role string) bool {
	return role == DayRole || role == DatesRole || strings.HasPrefix(role, EventsRole)
}
