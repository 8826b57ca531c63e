package selection

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Column returns every product's stored value of one tag, in no order.
func (r *Reader) Column(ctx context.Context, gen *generation.Generation, tag *tags.Tag) (Batch, error) {
	batch, err := r.gatherAll(ctx, gen, ScanQuery{Cond: rule.Const(true), Tags: []*tags.Tag{tag}})
	if err != nil {
		return Batch{}, fmt.Errorf("read tag %q: %w", tag.Name, err)
	}
	return batch, nil
}

// Columns returns tags of the products that meet cond, as stored, in the order
// of their keys. ClickHouse is asked only for the tags that the cache lacks.
func (r *Reader) Columns(ctx context.Context, gen *generation.Generation, cond rule.Cond, wanted []*tags.Tag) (Batch, error) {
	query := ScanQuery{Cond: rule.Lower(cond), Tags: wanted}
	if query.Cond == rule.Const(false) {
		return Batch{Columns: make([]vector.Vector, len(wanted))}, nil
	}
	all, lacking, err := r.cachedColumns(ctx, gen, query)
	if err != nil || len(lacking) == 0 && len(wanted) > 0 {
		return all, err
	}
	query.Tags = nil
	for _, t := range lacking {
		query.Tags = append(query.Tags, wanted[t])
	}
	rest, err := r.gatherTable(ctx, gen, query)
	if err != nil {
		return Batch{}, err
	}
	rest = rest.byKey()
	for i, t := range lacking {
		all.Columns[t] = rest.Columns[i]
	}
	return Batch{Numbers: rest.Numbers, Ranks: rest.Ranks, Columns: all.Columns}, nil
}

// cachedColumns also returns the positions of the tags that the cache declines.
func (r *Reader) cachedColumns(ctx context.Context, gen *generation.Generation, query ScanQuery) (all Batch, lacking []int, err error) {
	if r.cache != nil {
		if all, err = gatherFrom(ctx, r.cache, gen, query); !PassOn(ctx, EngineCache, err) {
			return all.byKey(), nil, err
		}
	}
	all = Batch{Columns: make([]vector.Vector, len(query.Tags))}
	for t, tag := range query.Tags {
		if r.cache == nil {
			lacking = append(lacking, t)
		} else if one, err := gatherFrom(ctx, r.cache, gen, ScanQuery{Cond: query.Cond, Tags: []*tags.Tag{tag}}); err != nil {
			lacking = append(lacking, t)
		} else {
			one = one.byKey()
			all.Numbers, all.Ranks, all.Columns[t] = one.Numbers, one.Ranks, one.Columns[0]
		}
	}
	return all, lacking, context.Cause(ctx)
}

// gatherAll returns all the matches of a query with no order, as one batch.
func (r *Reader) gatherAll(ctx context.Context, gen *generation.Generation, query ScanQuery) (Batch, error) {
	if r.cache != nil {
		if batch, err := gatherFrom(ctx, r.cache, gen, query); !PassOn(ctx, EngineCache, err) {
			return batch, err
		}
	}
	return r.gatherTable(ctx, gen, query)
}

func gatherFrom(ctx context.Context, gatherer Gatherer, gen *generation.Generation, query ScanQuery) (all Batch, err error) {
	query.Limit = math.MaxInt // with none, the first few would come as a batch of their own
	all.Columns = make([]vector.Vector, len(query.Tags))
	err = gatherer.Gather(ctx, gen, query, func(batch Batch) bool {
		if len(all.Numbers) == 0 {
			all = batch
			return true
		}
		all.Numbers, all.Ranks = append(all.Numbers, batch.Numbers...), append(all.Ranks, batch.Ranks...)
		for i := range all.Columns {
			appendVector(&all.Columns[i], &batch.Columns[i])
		}
		return true
	})
	return all, err
}

// byKey returns the batch in the order of its ranks.
func (b Batch) byKey() Batch {
	if slices.IsSorted(b.Ranks) {
		return b
	}
	places := make([]uint64, len(b.Ranks))
	for row, rank := range b.Ranks {
		places[row] = uint64(rank)<<32 | uint64(row)
	}
	slices.Sort(places)
	sorted := Batch{Columns: make([]vector.Vector, len(b.Columns))}
	for _, place := range places {
		sorted.Numbers, sorted.Ranks = append(sorted.Numbers, b.Numbers[uint32(place)]), append(sorted.Ranks, uint32(place>>32))
	}
	for i := range b.Columns {
		for _, place := range places {
			appendRow(&sorted.Columns[i], &b.Columns[i], int(uint32(place)))
		}
	}
	return sorted
}

func appendRow(to, from *vector.Vector, row int) {
	first, end := row, row+1
	if from.Ends != nil {
		first, end = from.Items(row)
	}
	for i := first; i < end; i++ {
		if from.TextEnds == nil {
			to.U64 = append(to.U64, from.Uint(i))
		} else {
			to.Bytes = append(to.Bytes, from.Text(i)...)
			to.TextEnds = append(to.TextEnds, len(to.Bytes))
		}
	}
	if from.Ends != nil {
		to.Ends = append(to.Ends, uint64(len(to.U64)+len(to.TextEnds)))
	}
}
