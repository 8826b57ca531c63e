package widetable

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule/formula"
	"github.com/assort-dev/assort/tags"
)

// The limits of a source's `per` column, each of whose values names tags and costs a join.
const (
	maxPerValues = 100
	maxPerBytes  = 80
)

const perAlias = aliasPrefix + "_per"

// usePer makes the named column, if any, part of what identifies a row.
func (t *table) usePer(name string) (err error) {
	if name == "" {
		return nil
	}
	t.per, err = t.perSQL(name)
	t.rejectWhere("empty("+t.per+")", fmt.Sprintf("%s is missing, so the row belongs to no tag", tags.Clean(name)))
	return err
}

func (t *table) perSQL(name string) (string, error) {
	c, err := t.find("per", name, tags.String)
	if err != nil {
		return "", err
	}
	if c.Type != tags.String && c.Type != tags.Int {
		return "", fault.Invalid("per: column %q is of type %s; its values name tags, so give it `type: string` under `columns`", c.Name, c.Type)
	}
	return c.textSQL(), nil
}

// identity returns what no two rows may share, where there is one row for each product.
func (t *table) identity() string {
	if t.per == "" {
		return t.key
	}
	return fmt.Sprintf("tuple(%s, %s)", t.key, t.per)
}

// pieces returns the parts that carry a source's tags.
func (p *part) pieces() []*part {
	if p.per == "" {
		return []*part{p}
	}
	return p.regions
}

// splitPer makes a part for each value of the source's `per`, if it has one. A
// piece is then a source like any other, with its own profile and dates.
func (b *build) splitPer(ctx context.Context, whole *part, source Source) error {
	if whole.per == "" {
		return nil
	}
	if !source.hasFeatures() {
		whole.columns = slices.DeleteFunc(whole.columns, func(c *column) bool {
			return tags.Key(c.Name) == tags.Key(source.Key) || tags.Key(c.Name) == tags.Key(source.Per)
		})
	}
	rows, err := b.perValues(ctx, whole, source)
	if err != nil {
		return err
	}
	if err := b.sortByPer(ctx, whole); err != nil {
		return err
	}
	for _, value := range slices.Sorted(maps.Keys(rows)) {
		piece := *whole.table
		piece.per, piece.columns, piece.filters = "", nil, []string{whole.per + " = " + sqltext.String(value)}
		for _, c := range whole.columns {
			own := *c
			own.Name, own.stem = c.Name+"."+value, c.Name
			own.formula = formula.Rename(c.formula, func(input string) string { return input + "." + value })
			piece.columns = append(piece.columns, &own)
		}
		region := &part{table: &piece}
		region.report.Loaded = rows[value]
		whole.regions = append(whole.regions, region)
	}
	return nil
}

// perValues returns the values of the `per` column, with the number of rows that each has.
func (b *build) perValues(ctx context.Context, whole *part, source Source) (map[string]uint64, error) {
	var (
		value string
		count uint64
		rows  = map[string]uint64{}
	)
	query := fmt.Sprintf("%s GROUP BY %s LIMIT %d", whole.query(whole.per+" AS "+perAlias+"_value, count()"), perAlias+"_value", maxPerValues+2)
	if err := b.db.Each(ctx, query, func() error { rows[value] = count; return nil }, &value, &count); err != nil {
		return nil, whole.readError(err)
	}
	if rows[""] > 0 { // such rows still serve queries, and a lookup may yet place them
		b.warn("%s: some rows have no %s, and count toward no feature", source.Name, source.Per)
		delete(rows, "")
	}
	if len(rows) > maxPerValues {
		return nil, fault.Invalid("per: %s has more than %d values, and each would make tags of its own; keep fewer with `where`, or group them with a `lookup`", source.Per, maxPerValues)
	}
	spelt := map[string]string{}
	for _, value := range slices.Sorted(maps.Keys(rows)) {
		switch other, taken := spelt[tags.Key(value)]; {
		case len(value) > maxPerBytes || !utf8.ValidString(value):
			return nil, fault.Invalid("per: %s has the value %.80q, which cannot end a tag's name; those are text of up to %d bytes", source.Per, value, maxPerBytes)
		case taken:
			return nil, fault.Invalid("per: %s has both %q and %q, which would name the same tags, since letter case does not count; spell them alike in the file, or leave one out with `where`",
				source.Per, other, value)
		}
		spelt[tags.Key(value)] = value
	}
	for _, value := range b.expectedValues(whole, source) {
		if _, found := spelt[tags.Key(value)]; !found {
			spelt[tags.Key(value)], rows[value] = value, 0
			b.warn("%s: no row has the %s %q, so its tags are missing for every product", source.Name, source.Per, value)
		}
	}
	return rows, nil
}

// expectedValues returns the values that keep their tags on a day without rows:
// those that the config names and, if there is no row at all, the last build's.
func (b *build) expectedValues(whole *part, source Source) (values []string) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(b.Config.Tags)) {
		if b.Config.Tags[name].Formula == "" {
			names = append(names, tags.Clean(name))
		}
	}
	if whole.report.Loaded == 0 && b.Previous != nil {
		for _, tag := range b.Previous.Catalogue.Tags {
			if tag.Source == source.Name {
				names = append(names, tag.Name)
			}
		}
	}
	for _, name := range names {
		if dot := strings.LastIndexByte(name, '.'); dot > 0 && dot < len(name)-1 && whole.lookup(name[:dot]) != nil && whole.lookup(name) == nil {
			values = append(values, name[dot+1:])
		}
	}
	return values
}

// sortByPer copies the rows into a table where each piece reads only its own.
func (b *build) sortByPer(ctx context.Context, whole *part) error {
	rows, shared := whole.own()
	list := []string{whole.per + " AS " + perAlias + "_sorted"}
	for _, expr := range []*string{&whole.key, &whole.position, &whole.time, &whole.weight} {
		if *expr != "" {
			*expr = b.alias(&list, *expr)
		}
	}
	for _, c := range whole.columns {
		if c.raw = ""; !c.untyped {
			b.aliasColumns(&list, []*column{c})
		}
	}
	engine := strings.Replace(b.stagingEngine(), "tuple()", perAlias+"_sorted", 1)
	if err := b.storeRows(ctx, whole.table, shared, "per", engine, rows.query(strings.Join(list, ", "))); err != nil {
		return whole.readError(err)
	}
	whole.filters, whole.per = nil, perAlias+"_sorted"
	return nil
}

// viewOfRegions describes the rows of a source with `per`, as they are in its files.
func (b *build) viewOfRegions(ctx context.Context, whole *part, source Source) (*generation.Events, error) {
	key := &tags.Tag{Name: tags.Clean(source.Key), Type: tags.String, Source: source.Name, Storage: tags.Storage{Column: generation.KeyColumn, Form: tags.Text}}
	events := &generation.Events{
		Name: source.Name, Columns: tags.NewCatalogue(key), Key: key.Name, Rows: whole.report.Loaded, Version: fmt.Sprint(b.Names.Build),
	}
	list := []string{whole.key + " AS " + keyAlias}
	for i, c := range append([]*column{newColumn(tags.Clean(source.Per), tags.String, 0, whole.per)}, whole.columns...) {
		shown := *c
		shown.settle(tags.String)
		list = append(list, fmt.Sprintf("%s AS c%d", shown.sql(), i))
		shown.Source, shown.Storage.Column = source.Name, fmt.Sprintf("c%d", i)
		events.Columns.Add(&shown.Tag)
	}
	numbered, err := b.numberValues(ctx, b.Names.NumbersTable(), whole.query("DISTINCT "+whole.key+" AS key"))
	if err != nil {
		return nil, err
	}
	table, err := b.materialise(ctx, generation.EventsRole+"_regions", fmt.Sprintf(
		"SELECT numbers.number AS number, numbers.key AS key, COLUMNS('^c[0-9]+$') FROM (%s) AS regions INNER JOIN %s AS numbers ON %s = numbers.key",
		whole.query(strings.Join(list, ", ")), numbered, keyAlias))
	b.readFrom(events, source, "SELECT * FROM "+table)
	return events, err
}

// groupByPer makes the rows' key one that also holds the value of `per`, for
// features to be summed up by, and has the features' table take it apart again.
func groupByPer(rows, features *table, name string) error {
	per, err := rows.perSQL(name)
	rows.key = fmt.Sprintf("concat(hex(%s), ':', %s)", per, rows.key)
	features.key = fmt.Sprintf("substring(%s, position(%[1]s, ':') + 1)", keyAlias)
	features.per = fmt.Sprintf("unhex(substringIndex(%s, ':', 1))", keyAlias)
	return err
}
