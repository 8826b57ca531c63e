package widetable

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// layout is the definition of a table of events.
type layout struct {
	definitions []string
	orderBy     []string
	visitors    []*eventColumn
}

// layOut settles the table's definition, and records it in events.
func (l *eventLoad) layOut(events *generation.Events) (layout, error) {
	load := events.Loaded
	for _, c := range l.columns {
		load.Columns = append(load.Columns, c.EventColumn)
	}
	lay := layout{definitions: storedColumns(load.Columns)}
	var err error
	if lay.visitors, err = l.visitors(); err != nil {
		return lay, err
	}
	events.Visitors = map[string]string{}
	for _, c := range lay.visitors {
		events.Visitors[c.Name] = storedName("v", c.Name)
		lay.definitions = append(lay.definitions, events.Visitors[c.Name]+" UInt32")
	}
	for _, name := range l.source.OrderBy {
		c, err := l.findStored("order_by", name)
		if err != nil {
			return lay, err
		}
		if c.Stored == "" || slices.Contains(load.OrderBy, c.Name) {
			continue
		}
		if load.OrderBy = append(load.OrderBy, c.Name); tags.Key(name) == tags.Key(l.source.Key) {
			lay.orderBy = append(lay.orderBy, generation.NumberColumn)
		} else {
			lay.orderBy = append(lay.orderBy, c.sql())
		}
	}
	if !slices.Contains(lay.orderBy, generation.NumberColumn) {
		lay.orderBy = append(lay.orderBy, generation.NumberColumn)
	}
	for _, name := range l.source.SkipIndex {
		c, err := l.findStored("skip_index", name)
		if err != nil {
			return lay, err
		}
		if c.Stored == "" || slices.Contains(load.Indexed, c.Name) {
			continue
		}
		kind := "minmax"
		if c.Type == tags.String || c.Type == tags.List {
			kind = "bloom_filter"
		}
		load.Indexed = append(load.Indexed, c.Name)
		lay.definitions = append(lay.definitions, fmt.Sprintf("INDEX %s %s TYPE %s GRANULARITY 1", storedName("i", c.Name), c.sql(), kind))
	}
	meanings := make([]any, len(l.columns))
	for i, c := range l.columns {
		meanings[i] = []any{c.Type, c.Scale}
	}
	load.Shape = hashOf(lay.definitions, lay.orderBy, meanings)
	return lay, nil
}

// visitors returns the columns whose values get numbers.
func (l *eventLoad) visitors() ([]*eventColumn, error) {
	named := map[string]bool{}
	countable := func(c *eventColumn) bool { return c.Type == tags.String || c.Type == tags.Int }
	for _, name := range l.source.Visitors {
		c, err := l.findStored("visitors", name)
		if err != nil {
			return nil, err
		}
		if c.Stored != "" && !countable(c) {
			return nil, fault.Invalid("visitors: column %s is of type %s, and only text and whole numbers can stand for visitors", c.Name, c.Type)
		}
		named[tags.Key(name)] = true
	}
	for feature := range maps.Values(l.source.Features) {
		if feature.Fn == fnDistinct {
			named[tags.Key(feature.Of)] = true
		}
	}
	return slices.DeleteFunc(l.stored(), func(c *eventColumn) bool { return !named[tags.Key(c.Name)] || !countable(c) }), nil
}
