package widetable

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// readLookup reads a lookup for the rows of t.
func (b *build) readLookup(ctx context.Context, t *table, source Source, input Input) (*table, generation.SourceReport, error) {
	name := source.Name + "/" + input.Path
	lacking := slices.DeleteFunc(source.usedColumns(), func(used string) bool { return t.lookup(used) != nil })
	lookup, err := b.read(ctx, name, input, b.inputWishes(name, input, source, lacking))
	if err == nil {
		err = b.completeColumns(lookup, input)
	}
	if err != nil {
		return nil, generation.SourceReport{}, err
	}
	for _, c := range lookup.columns {
		c.lookup = lookup.files
	}
	report, err := b.sift(ctx, lookup, input, true)
	return lookup, report, err
}

// admitLookup returns the column of t that a lookup is found by, and those of the lookup's that t is to gain.
func (t *table) admitLookup(source Source, input Input, columns []*column) (on *column, added []*column, err error) {
	if on, err = t.find("key, in source "+source.Name, input.Key, tags.String); err != nil {
		return nil, nil, err
	}
	for _, c := range columns {
		switch own := t.lookup(c.Name); {
		case own == on:
		case own == nil:
			added = append(added, c)
		case c.hidden:
		case own.hidden:
			t.columns, added = slices.DeleteFunc(t.columns, func(c *column) bool { return c == own }), append(added, c)
		case !c.folder:
			return nil, nil, fault.Invalid("source %s has a column %q already; list one of the two under `drop`", source.Name, c.Name)
		}
	}
	return on, added, nil
}

// addLookup reads a lookup and joins its columns to the rows of t. A row that
// finds no match keeps its place, with those columns missing.
func (b *build) addLookup(ctx context.Context, t *table, source Source, input Input) (generation.SourceReport, error) {
	lookup, report, err := b.readLookup(ctx, t, source, input)
	if err != nil {
		return report, err
	}
	on, added, err := t.admitLookup(source, input, lookup.columns)
	if err != nil {
		return report, err
	}

	var left, right []string
	facts, shared := t.own()
	lookupKey := b.alias(&right, lookup.key)
	t.key, t.position = b.alias(&left, t.key), b.alias(&left, t.position)
	t.reason, t.text = b.alias(&left, t.reason), b.alias(&left, t.text)
	b.aliasColumns(&left, t.columns)
	b.aliasColumns(&right, added)
	found := lookup.query(strings.Join(right, ", "))
	if shared { // any row may need any of the lookup's
		if found, err = b.broadcast(ctx, facts, "lookup", found); err != nil {
			return report, lookup.readError(err)
		}
	}
	joined := fmt.Sprintf("SELECT * FROM (%s) AS facts LEFT ANY JOIN (%s) AS lookup ON %s = %s", facts.query(strings.Join(left, ", ")), found, on.sql(), lookupKey)
	if t.from = "(" + joined + ")"; shared {
		if err := b.shareView(ctx, t, t.key, joined); err != nil {
			return report, err
		}
	}
	t.columns, t.filters = append(t.columns, added...), nil
	return report, b.fillDefaults(source.Input, added...)
}

// alias adds an expression to a select list, and returns the name that it has there.
func (b *build) alias(list *[]string, expr string) string {
	name := fmt.Sprintf("%s%d", aliasPrefix, b.serial.Add(1))
	*list = append(*list, expr+" AS "+name)
	return name
}

// aliasColumns adds columns to a select list, and points them at their names
// there. ClickHouse computes only those that are used.
func (b *build) aliasColumns(list *[]string, columns []*column) {
	for _, c := range columns {
		c.Storage.Column = b.alias(list, c.sql())
		if c.defaulted != "" {
			c.defaulted = b.alias(list, c.defaulted)
		}
		if c.raw != "" {
			c.raw = b.alias(list, c.raw)
		}
	}
}
