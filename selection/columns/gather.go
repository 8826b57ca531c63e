package columns

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/tags"
)

// firstBatch is enough for most scans that stop by themselves.
const firstBatch = 4096

// Matching implements selection.Gatherer.
func (c *Cache) Matching(ctx context.Context, gen *generation.Generation, cond rule.Cond) (*roaring.Bitmap, error) {
	v, err := c.borrowAll(ctx, gen, partsOf(cond))
	if err != nil {
		return nil, err
	}
	set := v.matching(cond)
	defer v.release(set)
	return v.bitmap(*set), context.Cause(ctx)
}

func (l *layout) bitmap(set bitset.Set) *roaring.Bitmap {
	if size := set.Count(); size < len(set)/16 { // sorting a few is quicker than a pass over all
		few := make([]uint32, 0, size)
		for row := range set.Rows() {
			few = append(few, l.numbers[row])
		}
		slices.Sort(few)
		return roaring.BitmapOf(few...)
	}
	numbers := bitset.New(len(l.byNumber))
	for row := range set.Rows() {
		numbers.Add(int(l.numbers[row]))
	}
	return roaring.FromDense(numbers, true)
}

// Gather implements selection.Gatherer. It picks the first matches by a race,
// and reads the values of the rest only if those are not enough.
func (c *Cache) Gather(ctx context.Context, gen *generation.Generation, query selection.ScanQuery, take func(selection.Batch) bool) error {
	parts := partsOf(query.Cond)
	for _, level := range query.Order {
		parts = append(parts, part{tag: level.Tag})
	}
	for _, tag := range query.Tags {
		parts = append(parts, part{tag: tag})
	}
	v, err := c.borrowAll(ctx, gen, parts)
	if err != nil {
		return err
	}
	set := v.matching(query.Cond)
	defer v.release(set)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if query.Matched != nil {
		query.Matched.Or(v.bitmap(*set))
	}
	places := query.Limit
	if places == 0 {
		places = firstBatch
	}
	if places < set.Count()/2 {
		first := v.best(*set, query.Order, places)
		defer v.release(first)
		if !take(v.batch(*first, query.Columns())) {
			return nil
		}
		set.AndNot(*first)
	}
	take(v.batch(*set, query.Columns()))
	return nil
}

// Codes implements selection.Gatherer.
func (c *Cache) Codes(ctx context.Context, gen *generation.Generation, tag *tags.Tag, byNumber []uint64) error {
	v, err := c.borrowAll(ctx, gen, []part{{tag: tag}})
	if err != nil {
		return err
	}
	if live := v.live(tag); tag.Type == tags.List || live != nil && live.lexicon != nil {
		return selection.ErrUnsupported
	}
	v.coded(tag).Scatter(v.numbers, byNumber)
	return nil
}

// best lends the set of the first rows in an order, until release.
func (v *view) best(set bitset.Set, order []selection.Order, places int) *bitset.Set {
	race := races.Get().(*bitset.Race)
	defer races.Put(race)
	race.Start(set, places)
	v.rank(race, order)
	best := v.spare()
	clear(*best)
	for _, row := range race.Winners {
		best.Add(row)
	}
	return best
}

func (v *view) batch(set bitset.Set, wanted []*tags.Tag) selection.Batch {
	size := set.Count()
	batch := selection.Batch{Numbers: make([]uint32, 0, size), Ranks: make([]uint32, 0, size)}
	for row := range set.Rows() {
		batch.Numbers, batch.Ranks = append(batch.Numbers, v.numbers[row]), append(batch.Ranks, uint32(row))
	}
	for _, tag := range wanted {
		batch.Columns = append(batch.Columns, v.vector(tag, set, size))
	}
	return batch
}

func (v *view) vector(tag *tags.Tag, set bitset.Set, size int) (values vector.Vector) {
	switch live := v.live(tag); {
	case live != nil && live.lexicon != nil:
		column := live.whole()
		words := live.lexicon.all()
		for _, label := range column.Gather(make([]uint64, 0, size), set, 0) {
			for _, item := range words[column.Code(label)].items {
				values.Bytes = append(values.Bytes, item...)
				values.TextEnds = append(values.TextEnds, len(values.Bytes))
			}
			if tag.Type == tags.List {
				values.Ends = append(values.Ends, uint64(len(values.TextEnds)))
			} else if column.Code(label) == 0 {
				values.TextEnds = append(values.TextEnds, len(values.Bytes))
			}
		}
	case tag.Type == tags.List:
		cursor := listCursor{list: v.columns[part{tag: tag}].(*list)}
		for row := range set.Rows() {
			values.U64 = append(values.U64, cursor.at(row)...)
			values.Ends = append(values.Ends, uint64(len(values.U64)))
		}
	case tag.Storage.Coded():
		column := v.coded(tag)
		values.U64 = column.Gather(make([]uint64, 0, size), set, 0)
		for i, label := range values.U64 {
			values.U64[i] = column.Code(label)
		}
	default:
		text := v.text(tag)
		for row := range set.Rows() {
			values.Bytes = append(values.Bytes, text.At(row)...)
			values.TextEnds = append(values.TextEnds, len(values.Bytes))
		}
	}
	return values
}
