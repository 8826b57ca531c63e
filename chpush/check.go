package chpush

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// holding is what the table has of one category.
type holding struct {
	generation.Tally
	altered uint64 // rows that no longer match their stamp
}

// check returns what the table holds, and the categories in which that is
// wrong. As it reads every value anyway, it takes each tag's Stats too.
func check(ctx context.Context, db *clickhouse.DB, gen *generation.Generation) (held map[uint32]holding, wrong []uint32, err error) {
	var (
		leaves                  []uint32
		products, keys, altered []uint64
		stats                   [][]uint64
	)
	batches := slices.Collect(slices.Chunk(gen.Catalogue.Tags, clickhouse.ColumnsPerAggregation))
	// sumMap stands in for a GROUP BY, which would also split the tags' many aggregates by category.
	query := fmt.Sprintf(`WITH sumMap([%s], [toUInt64(1)], [toUInt64(%s)], [toUInt64(%s != %s)]) AS sums
		SELECT sums.1, sums.2, sums.3, sums.4, [%s] FROM %s`,
		generation.LeafColumn, generation.KeyHashSQL, generation.StampColumn, stampSQL(gen), sqltext.Join(batches[0], statsSQL), gen.Table())
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"compile_expressions": 0, "compile_aggregate_expressions": 0, "preferred_block_size_bytes": 0, "max_block_size": 1 << 14,
	})
	if err := db.Row(ctx, query, &leaves, &products, &keys, &altered, &stats); err != nil {
		return nil, nil, err
	}
	for _, batch := range batches[1:] {
		var more [][]uint64
		if err := db.Row(ctx, fmt.Sprintf("SELECT [%s] FROM %s", sqltext.Join(batch, statsSQL), gen.Table()), &more); err != nil {
			return nil, nil, err
		}
		stats = append(stats, more...)
	}
	for i, tag := range gen.Catalogue.Tags {
		tag.Stats = tags.Stats{Missing: stats[i][0], MinCode: stats[i][1], MaxCode: stats[i][2]}
	}
	held = map[uint32]holding{}
	for leaf := range gen.Leaves {
		held[uint32(leaf)] = holding{}
	}
	for i, leaf := range leaves {
		held[leaf] = holding{generation.Tally{Products: products[i], Keys: keys[i]}, altered[i]}
	}
	for _, leaf := range slices.Sorted(maps.Keys(held)) {
		if _, expected := describe(gen, leaf); held[leaf] != (holding{Tally: expected}) {
			wrong = append(wrong, leaf)
		}
	}
	return held, wrong, nil
}

func statsSQL(tag *tags.Tag) string {
	missing := "sum(" + tag.MissingSQL() + ")"
	if !tag.Storage.Coded() || tag.Type == tags.List {
		return "[" + missing + ", 0, 0]"
	}
	// Less one, the 0 of a missing value wraps round to the top, and so needs no test.
	return fmt.Sprintf("[%s, toUInt%d(min(toUInt%[2]d(%s - 1)) + 1), max(%[3]s)]", missing, tag.Storage.Bits, tag.Storage.Column)
}
