package widetable

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// checkNumbers refuses to build on a table that has lost numbers. They would be
// given to other keys, and every stored set of products would change its meaning.
func (b *build) checkNumbers(ctx context.Context) error {
	if b.Previous == nil {
		return nil
	}
	count, err := b.countNumbers(ctx)
	if err == nil && count < b.Previous.Numbered {
		err = fmt.Errorf("table %s has %d of the %d product numbers that were given out, and new ones would change every pool's history; "+
			"check that the config names the same ClickHouse database, or use `assort restore`, or start afresh with a new data folder",
			b.Names.NumbersTable(), count, b.Previous.Numbered)
	}
	return err
}

func (b *build) countNumbers(ctx context.Context) (count uint64, err error) {
	err = b.db.Row(ctx, "SELECT count() FROM "+b.Names.NumbersTable(), &count)
	if err != nil && clickhouse.Code(err) != clickhouse.UnknownTable {
		return 0, fmt.Errorf("count the product numbers: %w", err)
	}
	return count, nil
}

// numberProducts numbers the day's products, unless that has been done. They go
// in the file's order, so that the merge comes out nearly sorted.
func (b *build) numberProducts(ctx context.Context, listed string) error {
	if b.productsNumbered {
		return nil
	}
	b.productsNumbered = true
	return b.number(ctx, b.Names.NumbersTable(), listed, b.Names.NumbersTable())
}

// number gives each listed key that is new to a table of numbers the next one, for good.
// known is that table, or fewer of its rows that include all the listed keys.
func (b *build) number(ctx context.Context, numbers, listed, known string) error {
	b.numbering.Lock()
	defer b.numbering.Unlock()
	err := b.db.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+numbers+" ("+strings.Join(numberColumns, ", ")+`)
		ENGINE = MergeTree ORDER BY number SETTINGS fsync_after_insert = 1, fsync_part_directory = 1`)
	if err != nil {
		return err
	}
	return b.db.Exec(ctx, fmt.Sprintf(`INSERT INTO %s SELECT key, accurateCast((SELECT max(number) FROM %[1]s) + row_number() OVER (ORDER BY position), 'UInt32')
		FROM %s WHERE key NOT IN (SELECT key FROM %s)`, numbers, listed, known))
}
