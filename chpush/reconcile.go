package chpush

import (
	"context"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
)

// engineName is how reports name this engine.
const engineName = "clickhouse"

// Reconcile checks every category against its source, by count and by
// checksums of keys and of rows. It repairs an excess by merging parts, and
// whatever is still wrong by pushing that category again. If even that does
// not mend it, the error names the category. It also fills in each tag's Stats.
//
// Each shard's other copies are then brought in line with its writer's.
func Reconcile(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, source Source) (generation.Reconciliation, error) {
	var result generation.Reconciliation
	held, wrong, err := check(ctx, source.Writers(), gen)
	record := func(action string, leaves []uint32) {
		for _, leaf := range leaves {
			name, expected := describe(gen, leaf)
			result.Repairs = append(result.Repairs, generation.Repair{
				Engine: engineName, Leaf: leaf, Category: name, Expected: expected.Products, Found: held[leaf].Products, Action: action,
			})
		}
	}
	excess := slices.DeleteFunc(slices.Clone(wrong), func(leaf uint32) bool {
		_, expected := describe(gen, leaf)
		return held[leaf].Products <= expected.Products
	})
	if err == nil && len(excess) > 0 {
		record(generation.Optimized, excess)
		if err = onWriters(ctx, source, gen, "OPTIMIZE TABLE %s FINAL"); err == nil {
			held, wrong, err = check(ctx, source.Writers(), gen)
		}
	}
	if err == nil && len(wrong) > 0 {
		record(generation.Pushed, wrong)
		if err = pushAgain(ctx, gen, source, wrong); err == nil {
			held, wrong, err = check(ctx, source.Writers(), gen)
		}
	}
	if err != nil {
		return result, fmt.Errorf("reconcile ClickHouse: %w", err)
	}
	for leaf := range gen.Leaves {
		result.Counts = append(result.Counts, held[uint32(leaf)].Products)
	}
	if len(wrong) > 0 {
		name, expected := describe(gen, wrong[0])
		return result, fmt.Errorf("%d categories in ClickHouse differ from the source even when pushed again; the first is %s, with %d rows for the source's %d",
			len(wrong), name, held[wrong[0]].Products, expected.Products)
	}
	result.Warnings, err = sealFrom(ctx, db, gen, source.Writers())
	return result, err
}

// describe returns a category's name and what it should hold, even for one that should not exist.
func describe(gen *generation.Generation, leaf uint32) (string, generation.Tally) {
	if int(leaf) >= len(gen.Leaves) {
		return "(unknown)", generation.Tally{}
	}
	return gen.Leaves[leaf].Name(), gen.Leaves[leaf].Source
}

func pushAgain(ctx context.Context, gen *generation.Generation, source Source, leaves []uint32) error {
	list := sqltext.Join(leaves, func(leaf uint32) string { return fmt.Sprint(leaf) })
	if err := onWriters(ctx, source, gen, "DELETE FROM %s WHERE "+generation.LeafColumn+" IN ("+list+")"); err != nil {
		return err
	}
	return push(ctx, gen, source, leaves)
}

// onWriters runs a statement, whose %s is the table, on each writer's copy. It waits for no other replica.
func onWriters(ctx context.Context, source Source, gen *generation.Generation, statement string) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"alter_sync": 1, "lightweight_deletes_sync": 1})
	return inTurns(ctx, source.Writers(), func(ctx context.Context, node clickhouse.Node) error {
		return node.Exec(ctx, fmt.Sprintf(statement, node.Local(gen.Table())))
	})
}
