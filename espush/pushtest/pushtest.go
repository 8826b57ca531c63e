// Package pushtest writes a shop straight into a day table, for tests of the
// search engine. Unlike a real build, it lets a test choose how each tag is
// stored and when each row appears.
package pushtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags"
)

// Table is a day table, and a corner of the search engine to push it to.
type Table struct {
	Gen    *generation.Generation
	DB     *clickhouse.DB
	Config search.Config
	leaves []int // by row
	rows   []ruletest.Row
}

// New creates an empty day table for a shop that has a key, a title and a
// category. The tags named asText are stored as text rather than as codes.
func New(t testing.TB, shop *ruletest.Shop, asText ...string) *Table {
	t.Helper()
	url, prefix := enginetest.Search(t)
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	catalogue := shop.Env(true).Catalogue
	catalogue.Key, catalogue.Title, catalogue.Category = ruletest.Key, ruletest.Title, []string{ruletest.Category}
	catalogue.Lookup(ruletest.Key).Storage.Column = generation.KeyColumn
	for _, name := range asText {
		storage := &catalogue.Lookup(name).Storage
		*storage = tags.Storage{Column: storage.Column, Form: tags.Text}
	}
	table := &Table{
		Gen: &generation.Generation{Names: generation.Names{Instance: "shop", Build: 1}, Products: uint64(len(shop.Rows)), Catalogue: catalogue},
		DB:  db, Config: search.Config{URLs: []string{url}, Prefix: prefix}, rows: shop.Rows,
	}
	table.tally()
	columns := sqltext.Join(catalogue.Tags, func(tag *tags.Tag) string { return tag.Storage.Column + " " + tag.ColumnType() })
	table.Exec(t, fmt.Sprintf("CREATE TABLE %s (%s UInt32, %s UInt32, %s) ENGINE = MergeTree ORDER BY %[2]s",
		table.Gen.Table(), generation.NumberColumn, generation.LeafColumn, columns))
	return table
}

func (d *Table) tally() {
	categories := make([]string, len(d.rows))
	for i, row := range d.rows {
		categories[i], _ = row[ruletest.Category].(string)
	}
	paths := slices.Compact(slices.Sorted(slices.Values(categories)))
	for _, path := range paths {
		d.Gen.Leaves = append(d.Gen.Leaves, generation.Leaf{Path: []string{path}})
	}
	for i, row := range d.rows {
		leaf, _ := slices.BinarySearch(paths, categories[i])
		d.leaves = append(d.leaves, leaf)
		d.Gen.Leaves[leaf].Source.Products++
		d.Gen.Leaves[leaf].Source.Keys += generation.KeyHash([]byte(row[ruletest.Key].(string)))
	}
}

// Number returns the number of the product in a row. Numbers have gaps, as they
// do once products have left a catalogue.
func Number(row int) uint32 { return uint32(row) * 3 }

// Insert adds the shop's rows that wanted picks by position, or all if it is nil.
func (d *Table) Insert(t testing.TB, wanted func(row int) bool) {
	t.Helper()
	var rows []string
	for i, row := range d.rows {
		if wanted == nil || wanted(i) {
			cells := sqltext.Join(d.Gen.Catalogue.Tags, func(tag *tags.Tag) string { return ruletest.StoredSQL(tag, row[tag.Name]) })
			rows = append(rows, fmt.Sprintf("(%d, %d, %s)", Number(i), d.leaves[i], cells))
		}
	}
	d.Exec(t, "INSERT INTO "+d.Gen.Table()+" VALUES "+strings.Join(rows, ", "))
}

// Exec runs a statement in ClickHouse.
func (d *Table) Exec(t testing.TB, sql string) {
	t.Helper()
	if err := d.DB.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

// Client connects to the search engine as Config says now.
func (d *Table) Client(t testing.TB) *search.Client {
	t.Helper()
	client, err := search.Open(d.Config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// Loaded returns the signal of a day table that is full already.
func Loaded() <-chan struct{} {
	loaded := make(chan struct{})
	close(loaded)
	return loaded
}
