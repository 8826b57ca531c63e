package rollup

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

const (
	mappingRole      = generation.EventsRole + "_mapping_"
	dictionarySuffix = "_dictionary"
)

// Mapping is a dictionary from a product's number to some of its tags, as one generation has them.
type Mapping struct {
	tags         []*tags.Tag
	shape, table string
}

// mappable reports whether a tag has one value a product, which holds all day.
func mappable(tag *tags.Tag) bool { return tag != nil && !tag.Live && tag.Type != tags.List }

func newMapping(gen *generation.Generation, names []string) *Mapping {
	m, shape := &Mapping{}, []any{}
	for _, name := range names {
		tag := gen.Catalogue.Lookup(name)
		m.tags, shape = append(m.tags, tag), append(shape, tag.Name, tag.Type, tag.Scale)
	}
	m.shape = digest(shape...)
	m.table = gen.Names.Table(mappingRole + m.shape)
	return m
}

func (m *Mapping) getSQL(attribute string) string {
	return fmt.Sprintf("dictGet(%s, '%s', toUInt64(%s))", sqltext.String(m.table+dictionarySuffix), attribute, generation.NumberColumn)
}

func (m *Mapping) placeSQL() string { return m.getSQL(PlaceColumn) }

// Tag returns a tag as it reads from a row with a product's number, or nil if the mapping lacks it.
func (m *Mapping) Tag(tag *tags.Tag) *tags.Tag {
	i := slices.Index(m.tags, tag)
	if i < 0 {
		return nil
	}
	mapped := *tag
	mapped.Storage.Column = m.getSQL(fmt.Sprint("mapped", i))
	return &mapped
}

// scratch names a table that no other process uses. One that a crash leaves goes with its generation.
func scratch(gen *generation.Generation) string {
	return gen.Names.Table(generation.ScratchRole + strings.ToLower(rand.Text()))
}

func (s site) drop(ctx context.Context, table string) {
	if err := s.db.Exec(context.WithoutCancel(ctx), "DROP TABLE IF EXISTS "+table+" SYNC"); err != nil {
		s.log.WarnContext(ctx, "a scratch table stays until its build expires", "table", table, "error", err)
	}
}

// createMapping makes the mapping's table, unless it is there, and its dictionary.
func (s site) createMapping(ctx context.Context, gen *generation.Generation, m *Mapping) error {
	var (
		o                  outline
		values, attributes []string
	)
	list := []string{generation.NumberColumn}
	for i, tag := range m.tags {
		o.Tags, values = append(o.Tags, tag.Name), append(values, "ifNull(toString("+tag.OpenSQL()+"), '')")
		list = append(list, fmt.Sprintf("%s AS mapped%d", tag.Storage.Column, i))
		attributes = append(attributes, fmt.Sprintf("mapped%d %s", i, tag.ColumnType()))
	}
	exists := func() (found bool) {
		return s.db.Row(ctx, "SELECT toBool(count()) FROM system.tables WHERE database = currentDatabase() AND name = "+sqltext.String(m.table), &found) == nil && found
	}
	if !exists() {
		draft := scratch(gen)
		defer s.drop(ctx, draft)
		statement := fmt.Sprintf(`CREATE OR REPLACE TABLE %s ENGINE = MergeTree ORDER BY %s SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
			AS (SELECT %s, bitOr(sipHash64(%s), 1) AS %s FROM %s) %s`,
			draft, generation.NumberColumn, strings.Join(list, ", "), strings.Join(values, ", "), PlaceColumn, gen.Table(), o.sql())
		err := s.db.Holding(gen.Need()).Do(ctx, func(ctx context.Context, on *clickhouse.DB) error { return on.Exec(ctx, statement) })
		if err == nil {
			err = s.db.Exec(ctx, "RENAME TABLE "+draft+" TO "+m.table)
		}
		if err != nil && !exists() { // another server may have been first
			return fmt.Errorf("map products to %s: %w", strings.Join(o.Tags, ", "), err)
		}
	}
	const flat = "LAYOUT(FLAT(MAX_ARRAY_SIZE 4294967296)) LIFETIME(0)"
	return s.db.Exec(ctx, fmt.Sprintf("CREATE DICTIONARY IF NOT EXISTS %s (%s UInt64, %s UInt64, %s) PRIMARY KEY %[2]s %[5]s %s %s",
		m.table+dictionarySuffix, generation.NumberColumn, PlaceColumn, strings.Join(attributes, ", "), s.db.DictionarySource(m.table), flat, o.sql()))
}
