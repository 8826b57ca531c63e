package widetable

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// describeSources says how the rows of each source but the products are queried.
func (b *build) describeSources(ctx context.Context, p *plan, parts []*part, gen *generation.Generation, spine string) error {
	for i, source := range b.Config.Sources {
		part := parts[i+1]
		if part.described == nil {
			var err error
			if source.Per != "" {
				part.described, err = b.viewOfRegions(ctx, part, source)
			} else {
				part.described, err = b.viewOf(ctx, p, part, source, gen, spine)
			}
			if err != nil {
				return fmt.Errorf("source %s: keep its rows for queries: %w", source.Name, part.readError(err))
			}
		}
		gen.Sources = append(gen.Sources, part.described)
	}
	return nil
}

// viewOf describes a source of one row per product. The day table has its
// columns already, so all that is stored is which products it has a row for,
// and its rows for unknown ones.
func (b *build) viewOf(ctx context.Context, p *plan, part *part, source Source, gen *generation.Generation, spine string) (*generation.Events, error) {
	key := &tags.Tag{Name: tags.Clean(source.Key), Type: tags.String, Source: source.Name, Storage: tags.Storage{Column: generation.KeyColumn, Form: tags.Text}}
	events := &generation.Events{
		Name: source.Name, Columns: tags.NewCatalogue(key), Key: key.Name, Rows: part.report.Loaded, Version: fmt.Sprint(b.Names.Build),
	}
	list, values := []string{generation.NumberColumn, generation.KeyColumn}, []string{part.key + " AS " + keyAlias}
	strays := []string{generation.NumberColumn, generation.KeyColumn}
	for _, e := range p.entriesOf(part) {
		column := *e.tag
		column.Live = false // these are the source's own values
		if events.Columns.Lookup(column.Name) == nil {
			events.Columns.Add(&column)
		}
		value := e.finish(b.alias(&values, e.encoded))
		list, strays = append(list, column.Storage.Column), append(strays, fmt.Sprintf("CAST(%s AS %s) AS %s", value, column.ColumnType(), column.Storage.Column))
	}
	rows := fmt.Sprintf("SELECT %s FROM %s", strings.Join(list, ", "), gen.Table())
	keys := part.query(part.key + " AS " + keyAlias)
	if part.report.Loaded-part.report.Unmatched != gen.Products {
		matched, err := b.materialise(ctx, generation.EventsRole+"_matched", fmt.Sprintf("SELECT number FROM %s WHERE key IN (%s)", spine, keys))
		if err != nil {
			return nil, err
		}
		rows += fmt.Sprintf(" WHERE %s GLOBAL IN (SELECT number FROM %s)", generation.NumberColumn, matched)
	}
	if part.report.Unmatched > 0 {
		unknown := fmt.Sprintf("%s GLOBAL NOT IN (SELECT key FROM %s)", part.key, spine)
		numbered, err := b.numberValues(ctx, b.Names.NumbersTable(), fmt.Sprintf("SELECT DISTINCT %s AS key FROM (%s)", keyAlias, part.query(values[0], unknown)))
		if err != nil {
			return nil, err
		}
		table, err := b.materialise(ctx, generation.EventsRole+"_unmatched", fmt.Sprintf("SELECT %s FROM (%s) AS strays INNER JOIN %s AS numbers ON %s = numbers.key",
			strings.Join(strays, ", "), part.query(strings.Join(values, ", "), unknown), numbered, keyAlias))
		if err != nil {
			return nil, err
		}
		rows += fmt.Sprintf(" UNION ALL SELECT %s FROM %s", strings.Join(list, ", "), table)
	}
	b.readFrom(events, source, rows)
	return events, nil
}

// readFrom has a source's rows come from a query, with the day of each.
func (b *build) readFrom(events *generation.Events, source Source, rows string) {
	day := "0"
	if dated := events.Columns.Lookup(source.Time); dated != nil {
		events.Time, day = dated.Name, "ifNull("+b.dayOf(dated)+", 0)"
	}
	events.From = fmt.Sprintf("(SELECT *, toInt32(%s) AS %s FROM (%s))", day, generation.DayColumn, rows)
}
