package chpush

import (
	"context"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
)

// Numbers returns the products of a day table, and fails unless it has them all.
func Numbers(ctx context.Context, db *clickhouse.DB, gen *generation.Generation) (*members.Set, error) {
	numbers := roaring.New()
	err := db.Read(ctx, "SELECT "+generation.NumberColumn+" FROM "+gen.Table(), func(block []vector.Vector) error {
		numbers.AddMany(block[0].U32)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the products of table %s: %w", gen.Table(), err)
	}
	if found := numbers.GetCardinality(); found != gen.Products {
		return nil, fmt.Errorf("table %s has %d of its %d products", gen.Table(), found, gen.Products)
	}
	return members.NewSet(numbers), nil
}

// Archive makes the table of gen.Archive() hold exactly the day table's rows of
// some of its products. A table that already does is left alone; one that is
// wrong in any way, even half made, is copied afresh.
func Archive(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, products *members.Set) error {
	const copies = 2
	archive, where := gen.Archive(), tosql.Where(rule.InSet(products))
	// The stamps were taken as the rows left their source, so they need no second look here.
	want, err := sumUp(ctx, db, gen.Table()+" WHERE "+where, generation.StampColumn)
	if err != nil {
		return err
	}
	if want.rows != uint64(products.Len()) {
		return fmt.Errorf("table %s has %d rows for %d products", gen.Table(), want.rows, products.Len())
	}
	verify := func() error {
		got, err := sumUp(ctx, db, archive.Table(), stampSQL(gen))
		if err == nil && got != want {
			return fmt.Errorf("table %s differs from its source even when copied again: it has %d rows for %d, and %d no longer match their stamps",
				archive.Table(), got.rows, want.rows, got.altered)
		}
		return err
	}
	err = verify()
	// An outage says nothing of the table, which requests may be reading.
	for range copies {
		if err == nil || ctx.Err() != nil || errors.Is(err, fault.ErrUnavailable) {
			break
		}
		if err = copyRows(ctx, db, gen, where); err == nil {
			err = verify()
		}
	}
	return err
}

func copyRows(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, where string) error {
	err := Sweep(ctx, db, gen.Names.Instance, func(build int64, role string) bool { return build != gen.Names.Build || role != generation.KeptRole })
	if err != nil {
		return err
	}
	if err := Create(ctx, db, gen.Archive()); err != nil {
		return err
	}
	return insert(ctx, db, gen.Archive(), fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s", stampedColumns(gen), generation.StampColumn, gen.Table(), where))
}

// summary stands for a set of rows. A stamp covers its row's number and every value.
type summary struct{ rows, stamps, altered uint64 }

func sumUp(ctx context.Context, db *clickhouse.DB, from, stamp string) (s summary, err error) {
	query := fmt.Sprintf("SELECT count(), sum(%s), countIf(%[1]s != %s) FROM %s", generation.StampColumn, stamp, from)
	if err := db.Row(ctx, query, &s.rows, &s.stamps, &s.altered); err != nil {
		return s, fmt.Errorf("sum up the rows to archive: %w", err)
	}
	return s, nil
}
