// Package rollup keeps a source's rows summed up by day and a few dimensions,
// and the dictionaries that give each row its product's category.
//
// A rollup belongs to one generation, and a day of it is either exactly right
// for that generation or absent, so none can be stale. Whether a rollup can
// answer a question is the business of package olap.
package rollup

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/olap/internal/floatsum"
	"github.com/assort-dev/assort/tags"
)

// The columns that every rollup has, besides generation.DayColumn.
const (
	RowsColumn  = "rolled_rows"  // how many of the source's rows a cell stands for
	PlaceColumn = "rolled_place" // a hash of the products' tags; 0 for unknown products
	cellColumn  = "rolled_cell"  // the cell's position within its day
)

const (
	rollupRole = generation.EventsRole + "_rollup_"
	// mostSummed bounds the numeric columns that get states.
	mostSummed = 16
)

// outline is what a rollup's table or a mapping's says about itself.
type outline struct {
	Source  string   `json:"source,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Columns []string `json:"columns,omitempty"`
}

func (o outline) sql() string {
	text, _ := json.Marshal(o) // only strings
	return "COMMENT " + sqltext.String(string(text))
}

// States names the columns that sum a field up within a cell. Those that it lacks are "".
type States struct{ Count, Sum, Min, Max, Set string }

// Rollup has a cell for each day and each combination of its dimensions.
type Rollup struct {
	Name    string
	outline outline
	source  *generation.Events
	mapping *Mapping // nil if no dimension is a tag

	shape, table string // rollups of two builds with the same shape have the same columns
	columns      []column
	keys         []string // what the source's rows are grouped by
	by           []*tags.Tag
	dimensions   map[*tags.Tag]*tags.Tag
	states       map[*tags.Tag]States

	db    *clickhouse.DB       // the server that it was found on
	cells map[tags.Date]uint64 // of each day that is ready
}

// column is one of a rollup's, and how to compute it from the source's rows.
type column struct{ name, kind, sql string }

// define lays out the rollup of a source by some tags and columns that exist.
func define(gen *generation.Generation, o outline) *Rollup {
	source := gen.Source(o.Source)
	r := &Rollup{
		Name:    source.Name + " by " + strings.Join(slices.Concat(o.Tags, o.Columns, []string{"day"}), ", "),
		outline: o, source: source, keys: []string{generation.DayColumn},
		dimensions: map[*tags.Tag]*tags.Tag{}, states: map[*tags.Tag]States{},
	}
	shape := []any{o.sql(), gen.Zone.String()}
	place := "toUInt64(0)"
	if len(o.Tags) > 0 {
		r.mapping = newMapping(gen, o.Tags)
		place = r.mapping.placeSQL()
		r.keys, shape = append(r.keys, place), append(shape, r.mapping.shape)
	}
	r.columns = []column{{generation.DayColumn, "Int32", ""}, {PlaceColumn, "UInt64", place}, {RowsColumn, "UInt64", "count()"}}
	for _, name := range o.Tags {
		tag := gen.Catalogue.Lookup(name)
		r.addDimension(tag, r.mapping.Tag(tag))
	}
	for _, name := range o.Columns {
		field := source.Columns.Lookup(name)
		if r.addDimension(field, field); source.LookupOf(field) != nil {
			shape = append(shape, source.Lookups, field.Type, field.Scale)
		} else {
			shape = append(shape, field.Storage, field.Type, field.Scale)
		}
	}
	stateful := len(r.columns)
	for _, field := range source.Columns.Tags {
		if source.LookupOf(field) == nil && r.addStates(field) {
			shape = append(shape, field.Name, field.Type, field.Scale)
		}
	}
	r.shape = digest(shape, r.columns[stateful:])
	r.table = gen.Names.Table(rollupRole + r.shape)
	return r
}

func digest(parts ...any) string {
	return fmt.Sprintf("%016x", xxhash.Sum64(fmt.Appendf(nil, "%#v", parts)))
}

func (r *Rollup) add(kind, sql string) string {
	name := fmt.Sprint("rolled", len(r.columns))
	r.columns = append(r.columns, column{name, kind, sql})
	return name
}

// openKind holds any value of a field that is not a list.
func openKind(field *tags.Tag) string {
	switch field.Type {
	case tags.String:
		return "LowCardinality(String)"
	case tags.Float:
		return "Nullable(Float64)"
	}
	return "Nullable(Int128)"
}

// addDimension keeps values rather than codes, which differ from build to build.
func (r *Rollup) addDimension(field, read *tags.Tag) {
	kept := *field
	kept.Storage = tags.Storage{Form: tags.Open, Column: r.add(openKind(field), read.OpenSQL())}
	if field.Type == tags.String {
		kept.Storage.Form = tags.Text
	}
	r.dimensions[field], r.by, r.keys = &kept, append(r.by, field), append(r.keys, read.Storage.Column)
}

func (r *Rollup) addStates(field *tags.Tag) bool {
	value, numbers := field.Storage.Column, r.source.Visitors[field.Name]
	var states States
	if numbers != "" {
		states.Count = r.add("UInt64", fmt.Sprintf("countIf(%s != 0)", numbers))
		states.Set = r.add("AggregateFunction(groupBitmap, UInt32)", fmt.Sprintf("groupBitmapStateIf(%s, %[1]s != 0)", numbers))
	}
	if field.Storage.Form == tags.Open && field.Type.Numeric() && len(r.states) < mostSummed {
		if states.Count == "" {
			states.Count = r.add("UInt64", "count("+value+")")
		}
		states.Min, states.Max = r.add(openKind(field), "min("+value+")"), r.add(openKind(field), "max("+value+")")
		if field.Type == tags.Float {
			states.Sum = r.add(floatsum.Type, "sumMap("+strings.Join(floatsum.Terms(value), ", ")+")")
		} else {
			states.Sum = r.add("Int128", "sum(toInt128(ifNull("+value+", 0)))")
		}
	}
	if states != (States{}) {
		r.states[field] = states
	}
	return states != States{}
}

// Dimension returns a tag or column as the rollup stores it, or nil if it is not one of its dimensions.
func (r *Rollup) Dimension(field *tags.Tag) *tags.Tag { return r.dimensions[field] }

// StatesOf returns the states that the rollup has of a column.
func (r *Rollup) StatesOf(field *tags.Tag) States { return r.states[field] }

// KnowsProducts reports whether PlaceColumn sets unknown products apart.
func (r *Rollup) KnowsProducts() bool { return r.mapping != nil }

// summariseSQL computes the cells of those of the source's rows that pass a condition.
func (r *Rollup) summariseSQL(where string) string {
	list := sqltext.Join(r.columns, func(c column) string {
		if c.sql == "" {
			return c.name
		}
		return fmt.Sprintf("CAST(%s AS %s) AS %s", c.sql, c.kind, c.name)
	})
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY %s", list, r.source.From, where, strings.Join(r.keys, ", "))
}

// readSQL reads those of a table's cells that pass a condition, as summariseSQL would give them.
func (r *Rollup) readSQL(where string) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s", sqltext.Join(r.columns, func(c column) string { return c.name }), r.table, where)
}

func among(days []tags.Date) string {
	if len(days) == 0 {
		return "0"
	}
	return generation.DayColumn + " IN (" + sqltext.Join(days, func(day tags.Date) string { return fmt.Sprint(int32(day)) }) + ")"
}

// Reading is a way to get a rollup's cells for some days.
type Reading struct {
	*Rollup
	Cells  uint64 // that are ready
	Rows   uint64 // of the source, on all the days
	Unread uint64 // of those, how many are on days that are not ready

	ready, missing []tags.Date
}

// Over returns the reading of the days from first to last.
func (r *Rollup) Over(first, last tags.Date) Reading {
	reading := Reading{Rollup: r}
	for _, day := range r.source.Days {
		if day.Day < first || day.Day > last {
			continue
		}
		if reading.Rows += day.Rows; r.cells[day.Day] > 0 {
			reading.Cells, reading.ready = reading.Cells+r.cells[day.Day], append(reading.ready, day.Day)
		} else {
			reading.Unread, reading.missing = reading.Unread+day.Rows, append(reading.missing, day.Day)
		}
	}
	return reading
}

// From returns the cells as a table, which may have other days too. Days that
// are not ready are summed up from the source's rows as they are read.
func (r Reading) From() string {
	if len(r.missing) == 0 {
		return r.table
	}
	return "(" + r.readSQL(among(r.ready)) + " UNION ALL " + r.summariseSQL(among(r.missing)) + ")"
}
