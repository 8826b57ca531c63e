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

// check returns what the writers hold between them, and the categories in which
// that is wrong. As it reads every value anyway, it takes each tag's Stats too.
func check(ctx context.Context, writers []clickhouse.Node, gen *generation.Generation) (held map[uint32]holding, wrong []uint32, err error) {
	shares := make([]share, len(writers))
	err = clickhouse.Together(ctx, writers, len(writers), func(ctx context.Context, node clickhouse.Node) error {
		return shares[node.Shard-1].read(ctx, node, gen)
	})
	if err != nil {
		return nil, nil, err
	}
	held = map[uint32]holding{}
	for leaf := range gen.Leaves {
		held[uint32(leaf)] = holding{}
	}
	for _, tag := range gen.Catalogue.Tags {
		tag.Stats = tags.Stats{}
	}
	for _, s := range shares {
		for i, leaf := range s.leaves {
			sum := held[leaf]
			held[leaf] = holding{generation.Tally{Products: sum.Products + s.products[i], Keys: sum.Keys + s.keys[i]}, sum.altered + s.altered[i]}
		}
		if len(s.leaves) == 0 {
			continue
		}
		for i, tag := range gen.Catalogue.Tags {
			sum, own := tag.Stats, s.stats[i]
			tag.Stats = tags.Stats{Missing: sum.Missing + own[0], MinCode: min(sum.MinCode-1, own[1]-1) + 1, MaxCode: max(sum.MaxCode, own[2])}
		}
	}
	for _, leaf := range slices.Sorted(maps.Keys(held)) {
		if _, expected := describe(gen, leaf); held[leaf] != (holding{Tally: expected}) {
			wrong = append(wrong, leaf)
		}
	}
	return held, wrong, nil
}

// share is what one shard holds.
type share struct {
	leaves                  []uint32
	products, keys, altered []uint64   // as leaves
	stats                   [][]uint64 // by tag
}

func (s *share) read(ctx context.Context, node clickhouse.Node, gen *generation.Generation) error {
	table, batches := node.Local(gen.Table()), slices.Collect(slices.Chunk(gen.Catalogue.Tags, clickhouse.ColumnsPerAggregation))
	// sumMap stands in for a GROUP BY, which would also split the tags' many aggregates by category.
	query := fmt.Sprintf(`WITH sumMap([%s], [toUInt64(1)], [toUInt64(%s)], [toUInt64(%s != %s)]) AS sums
		SELECT sums.1, sums.2, sums.3, sums.4, [%s] FROM %s`,
		generation.LeafColumn, generation.KeyHashSQL, generation.StampColumn, stampSQL(gen), sqltext.Join(batches[0], statsSQL), table)
	ctx = clickhouse.WithSettings(ctx, checkSettings)
	if err := node.Row(ctx, query, &s.leaves, &s.products, &s.keys, &s.altered, &s.stats); err != nil {
		return err
	}
	for _, batch := range batches[1:] {
		var more [][]uint64
		if err := node.Row(ctx, fmt.Sprintf("SELECT [%s] FROM %s", sqltext.Join(batch, statsSQL), table), &more); err != nil {
			return err
		}
		s.stats = append(s.stats, more...)
	}
	return nil
}

// checkSettings suit a query that reads every column once.
var checkSettings = clickhouse.Settings{
	"compile_expressions": 0, "compile_aggregate_expressions": 0, "preferred_block_size_bytes": 0, "max_block_size": 1 << 14,
}

func statsSQL(tag *tags.Tag) string {
	missing := "sum(" + tag.MissingSQL() + ")"
	if !tag.Storage.Coded() || tag.Type == tags.List {
		return "[" + missing + ", 0, 0]"
	}
	// Less one, the 0 of a missing value wraps round to the top, and so needs no test.
	return fmt.Sprintf("[%s, toUInt%d(min(toUInt%[2]d(%s - 1)) + 1), max(%[3]s)]", missing, tag.Storage.Bits, tag.Storage.Column)
}
