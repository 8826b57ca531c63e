package rollup

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/tags"
)

const (
	// sampleDays is how many of the latest days decide what pays.
	sampleDays = 3
	// A column with up to fewValues is a dimension, while all of them make up to fewCombinations.
	fewValues       = 16
	fewCombinations = 64
	// rowsPerCell is where a rollup starts to pay. One that exists stays until half of that.
	rowsPerCell = 8
)

// configured returns the rollups that the config asks of a generation, by source, and what is wrong with the rest.
func (c Config) configured(gen *generation.Generation) (asked map[*generation.Events][]outline, problems []string) {
	asked = map[*generation.Events][]outline{}
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		source := gen.Source(name)
		if source == nil || !source.Stored {
			problems = append(problems, fmt.Sprintf("rollups.sources: %q is not a source with features", name))
			continue
		}
		asked[source] = nil
		for _, dimensions := range c.Sources[name] {
			if o, err := outlineOf(gen, source, dimensions); err != nil {
				problems = append(problems, fmt.Sprintf("rollups.sources.%s: %v", name, err))
			} else {
				asked[source] = append(asked[source], o)
			}
		}
	}
	return asked, problems
}

func outlineOf(gen *generation.Generation, source *generation.Events, dimensions []string) (outline, error) {
	o := outline{Source: source.Name}
	for _, name := range dimensions {
		column, tag := source.Columns.Lookup(name), gen.Catalogue.Lookup(name)
		if qualified, ok := strings.CutPrefix(tags.Key(name), "products."); ok && column == nil && tag == nil {
			tag = gen.Catalogue.Lookup(qualified)
		}
		switch {
		case column != nil && mappable(column):
			o.Columns = append(o.Columns, column.Name)
		case column == nil && mappable(tag):
			o.Tags = append(o.Tags, tag.Name)
		case column != nil || tag != nil:
			return o, fmt.Errorf("%q is a list or a live tag, which no rollup can be by", name)
		default:
			return o, fmt.Errorf("%q is neither a column nor a tag%s", name, suggest.Hint(name, slices.Concat(source.Columns.Names(), gen.Catalogue.Names())))
		}
	}
	return o, nil
}

// choose picks the rollups that pay: by the top of the category tree and by its
// lowest level that does, each with the columns that have few values, and the
// lower also without them.
func (s site) choose(ctx context.Context, gen *generation.Generation, source *generation.Events, earlier []*Rollup) (chosen []outline, err error) {
	var (
		days []tags.Date
		rows uint64
	)
	for _, day := range source.Days[max(len(source.Days)-sampleDays, 0):] {
		days, rows = append(days, day.Day), rows+day.Rows
	}
	few, err := s.fewValued(ctx, source, days)
	if err != nil {
		return nil, err
	}
	tree := gen.Catalogue.Category
	if i := slices.IndexFunc(tree, func(name string) bool { return !mappable(gen.Catalogue.Lookup(name)) }); i >= 0 {
		tree = tree[:i]
	}
	try := func(levels int, columns []string) (pays bool) {
		o := outline{Source: source.Name, Tags: slices.Clip(tree[:levels]), Columns: columns}
		if err != nil || slices.ContainsFunc(chosen, func(other outline) bool { return other.sql() == o.sql() }) {
			return true
		}
		r, least := define(gen, o), uint64(rowsPerCell)
		if slices.ContainsFunc(earlier, func(other *Rollup) bool { return other.shape == r.shape }) {
			least /= 2
		}
		if r.mapping != nil {
			err = s.createMapping(ctx, gen, r.mapping)
		}
		var cells uint64
		if err == nil {
			err = s.db.Row(ctx, fmt.Sprintf("SELECT uniq(%s) FROM %s WHERE %s", strings.Join(r.keys, ", "), source.From, among(days)), &cells)
		}
		if pays = cells*least <= rows; pays {
			chosen = append(chosen, o)
		}
		return pays
	}
	top := min(len(tree), 1)
	if !try(top, few) {
		try(top, nil)
		try(0, few)
	}
	for levels := len(tree); levels > top; levels-- {
		if try(levels, nil) {
			try(levels, few)
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("choose the rollups of %s: %w", source.Name, err)
	}
	return chosen, nil
}

// fewValued names the source's own text and flag columns that have few values on some days.
func (s site) fewValued(ctx context.Context, source *generation.Events, days []tags.Date) (few []string, err error) {
	candidates := slices.DeleteFunc(slices.Clone(source.Columns.Tags), func(field *tags.Tag) bool {
		return field.Type != tags.String && field.Type != tags.Bool || field.Name == source.Key || source.Visitors[field.Name] != "" || source.LookupOf(field) != nil
	})
	if len(candidates) == 0 {
		return nil, nil
	}
	var counts []uint64
	list := sqltext.Join(candidates, func(field *tags.Tag) string { return fmt.Sprintf("uniqUpTo(%d)(%s)", fewValues, field.Storage.Column) })
	if err := s.db.Row(ctx, fmt.Sprintf("SELECT [%s] FROM %s WHERE %s", list, source.From, among(days)), &counts); err != nil {
		return nil, fmt.Errorf("count the values of the columns of %s: %w", source.Name, err)
	}
	combinations := uint64(1)
	for values := uint64(1); values <= fewValues; values++ {
		for i, field := range candidates {
			if counts[i] == values && combinations*values <= fewCombinations {
				few, combinations = append(few, field.Name), combinations*values
			}
		}
	}
	slices.Sort(few)
	return few, nil
}
