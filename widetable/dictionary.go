package widetable

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// dictionary is a lookup that ClickHouse holds in memory. Stored rows have none
// of its columns, so they all read under whichever one their generation has.
type dictionary struct {
	input   Input
	name    string
	columns []*column // each Storage.Column is the name of an attribute
	version string
}

// makeDictionary stores a lookup's rows for as long as the build's day table lasts.
func (b *build) makeDictionary(ctx context.Context, lookup *table, input Input) (*dictionary, error) {
	rows := b.stagingName(generation.EventsRole + "_lookup")
	d := &dictionary{input: input, name: rows + "_dictionary", version: b.lookupVersion(input, lookup.files)}
	// A dictionary needs an attribute, even if the file has only keys.
	values, definitions := []string{lookup.key, "1"}, []string{"key String", "found UInt8"}
	for _, c := range lookup.columns {
		attribute := *c
		if !c.untyped {
			attribute.set(c.Type, c.Scale, fmt.Sprintf("a%d", len(values)))
			values, definitions = append(values, c.sql()), append(definitions, attribute.sql()+" "+widestType(c.Type))
		}
		d.columns = append(d.columns, &attribute)
	}
	structure := strings.Join(definitions, ", ")
	for _, statement := range []string{
		fmt.Sprintf("CREATE TABLE %s (%s) %s", rows, structure, stagingEngine),
		fmt.Sprintf("INSERT INTO %s %s", rows, lookup.query(strings.Join(values, ", "))),
		fmt.Sprintf("CREATE DICTIONARY %s (%s) PRIMARY KEY key %s LAYOUT(COMPLEX_KEY_HASHED_ARRAY()) LIFETIME(0)", d.name, structure, b.db.DictionarySource(rows)),
	} {
		if err := b.db.Exec(ctx, statement); err != nil {
			return nil, fmt.Errorf("make a dictionary: %w", lookup.readError(err))
		}
	}
	return d, nil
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
			c.Storage.Column = fmt.Sprintf("dictGet(%s, '%s', %s)", sqltext.String(b.db.Database()+"."+d.name), c.sql(), on.sql())
		}
		described.Columns = append(described.Columns, c.Name)
	}
	t.columns = slices.Concat(t.columns, added)
	return described, b.fillDefaults(source.Input, added...)
}
