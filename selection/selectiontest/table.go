package selectiontest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags"
)

// uncoded are the tags kept as text, which a build does only to large catalogues.
var uncoded = []string{"name.en", "all"}

// describe returns the generation that a shop would be built into.
func describe(shop *ruletest.Shop, live []string) *generation.Generation {
	catalogue := shop.Env(true).Catalogue
	catalogue.Key, catalogue.Title, catalogue.Category = ruletest.Key, ruletest.Title, []string{ruletest.Category}
	catalogue.Lookup(ruletest.Key).Storage.Column = generation.KeyColumn
	for _, tag := range catalogue.Tags {
		if slices.Contains(uncoded, tag.Name) {
			tag.Storage = tags.Storage{Column: tag.Storage.Column, Form: tags.Text}
		}
		if slices.Contains(live, tag.Name) {
			tag.MakeLive()
		}
		tag.Stats = measure(tag, shop.Rows)
	}
	gen := &generation.Generation{
		Names: generation.Names{Instance: "test", Build: 1}, Day: shop.Day, Zone: generation.Zone{Location: shop.Zone},
		Products: uint64(len(shop.Rows)), Catalogue: catalogue,
	}
	for _, row := range shop.Rows {
		leaf, found := leafOf(gen, row)
		if !found {
			gen.Leaves = slices.Insert(gen.Leaves, leaf, generation.Leaf{Path: []string{categoryOf(row)}})
		}
		gen.Leaves[leaf].Source.Products++
		gen.Leaves[leaf].Source.Keys += generation.KeyHash([]byte(row[ruletest.Key].(string)))
	}
	return gen
}

func measure(tag *tags.Tag, rows []ruletest.Row) (stats tags.Stats) {
	for _, row := range rows {
		if row[tag.Name] == nil {
			stats.Missing++
		} else if tag.Storage.Coded() && tag.Type != tags.List {
			code := ruletest.Code(tag, row[tag.Name])
			if stats.MinCode == 0 || code < stats.MinCode {
				stats.MinCode = code
			}
			stats.MaxCode = max(stats.MaxCode, code)
		}
	}
	return stats
}

func categoryOf(row ruletest.Row) string {
	category, _ := row[ruletest.Category].(string)
	return category
}

func leafOf(gen *generation.Generation, row ruletest.Row) (int, bool) {
	return slices.BinarySearchFunc(gen.Leaves, categoryOf(row), func(leaf generation.Leaf, category string) int {
		return strings.Compare(leaf.Path[0], category)
	})
}

// store writes the day table. Its numbers have gaps, as they do once products have left.
func store(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, shop *ruletest.Shop) error {
	err := db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s UInt32, %s UInt32, %s UInt64, %s) ENGINE = ReplacingMergeTree ORDER BY %[2]s",
		gen.Table(), generation.NumberColumn, generation.LeafColumn, generation.StampColumn,
		sqltext.Join(gen.Catalogue.Tags, func(tag *tags.Tag) string { return tag.Storage.Column + " " + tag.ColumnType() })))
	if err != nil {
		return err
	}
	err = db.Exec(ctx, fmt.Sprintf("CREATE VIEW %s AS SELECT key, number FROM %s", gen.Names.NumbersTable(), gen.Table()))
	if err != nil {
		return err
	}
	number := 0
	return db.Exec(ctx, "INSERT INTO "+gen.Table()+" VALUES "+sqltext.Join(shop.Rows, func(row ruletest.Row) string {
		number += 3
		leaf, _ := leafOf(gen, row)
		return fmt.Sprintf("(%d, %d, 0, %s)", number, leaf, sqltext.Join(gen.Catalogue.Tags, func(tag *tags.Tag) string {
			return ruletest.StoredSQL(tag, row[tag.Name])
		}))
	}))
}
