package widetable

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// DictionarySuffix names a lookup's dictionary after its table.
const DictionarySuffix = "_dictionary"

// dictionary is a lookup that ClickHouse holds in memory. Stored rows have none
// of its columns, so they all read under whichever one their generation has.
type dictionary struct {
	input   Input
	name    string
	columns []*column // each Storage.Column is the name of an attribute
	version string

	structure string
}

// makeDictionary stores a lookup's rows for as long as the build's day table lasts.
func (b *build) makeDictionary(ctx context.Context, lookup *table, input Input) (*dictionary, error) {
	rows := b.stagingName(generation.EventsRole + "_lookup")
	d, err := b.storeLookup(ctx, rows, lookup, input)
	if err != nil {
		return nil, err
	}
	return d, d.create(ctx, b.db, rows)
}

// storeLookup makes the table that a dictionary reads. Its version goes by the
// values, so that a file which is merely exported again has nothing summed up anew.
func (b *build) storeLookup(ctx context.Context, rows string, lookup *table, input Input) (*dictionary, error) {
	d := &dictionary{input: input}
	// A dictionary needs an attribute, even if the file has only keys.
	values, definitions, facts := []string{lookup.key, "1"}, []string{"key String", "found UInt8"}, []any{input.Key}
	for _, c := range lookup.columns {
		attribute := *c
		if !c.untyped {
			attribute.set(c.Type, c.Scale, fmt.Sprintf("a%d", len(values)))
			values, definitions = append(values, c.sql()), append(definitions, attribute.sql()+" "+widestType(c.Type))
		}
		d.columns, facts = append(d.columns, &attribute), append(facts, c.Name, c.Type, c.Scale, c.hidden)
	}
	d.structure = strings.Join(definitions, ", ")
	for _, statement := range []string{
		fmt.Sprintf("CREATE TABLE %s (%s) %s", rows, d.structure, b.stagingEngine()),
		fmt.Sprintf("INSERT INTO %s %s", rows, lookup.query(strings.Join(values, ", "))),
	} {
		if err := b.db.Exec(ctx, statement); err != nil {
			return nil, fmt.Errorf("store the rows: %w", lookup.readError(err))
		}
	}
	var sum uint64
	err := b.db.Row(ctx, "SELECT sum(sipHash64(formatRow('RowBinary', *))) FROM "+rows, &sum)
	d.version = hashOf(facts, sum)
	return d, err
}

// create replaces a dictionary that is there, as it may hold an old password.
func (d *dictionary) create(ctx context.Context, db *clickhouse.DB, rows string) error {
	d.name = rows + DictionarySuffix
	err := db.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE DICTIONARY %s (%s) PRIMARY KEY key %s LAYOUT(COMPLEX_KEY_HASHED_ARRAY()) LIFETIME(0)",
		d.name, d.structure, db.DictionarySource(rows)))
	if err != nil {
		return fmt.Errorf("make a dictionary: %w", err)
	}
	return nil
}

// getSQL reads an attribute of the row with a key.
func (d *dictionary) getSQL(db *clickhouse.DB, attribute, key string) string {
	return fmt.Sprintf("dictGet(%s, '%s', %s)", sqltext.String(db.Database()+"."+d.name), attribute, key)
}

func (b *build) lookupVersion(input Input, files []locate.File) string {
	var today tags.Date
	if usesToday(input.Where) {
		today = b.Day
	}
	return hashOf(input, locate.Fingerprint(files), b.Zone.String(), today)
}

// attach gives the rows of t the dictionary's columns, and describes them.
func (b *build) attach(t *table, source Source, d *dictionary) (generation.Lookup, error) {
	copies := make([]*column, len(d.columns))
	for i, c := range d.columns {
		copies[i] = new(*c)
	}
	on, added, err := t.admitLookup(source, d.input, copies)
	if err != nil {
		return generation.Lookup{}, err
	}
	described := generation.Lookup{Name: d.input.Path, On: on.Name, Version: hashOf(d.version, source.Columns)}
	for _, c := range added {
		if !c.untyped {
			c.Storage.Column = d.getSQL(b.db, c.sql(), on.sql())
		}
		described.Columns = append(described.Columns, c.Name)
	}
	t.columns = slices.Concat(t.columns, added)
	return described, b.fillDefaults(source.Input, added...)
}
