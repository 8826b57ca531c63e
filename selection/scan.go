package selection

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/selection/internal/ordered"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/tags"
)

// ScanQuery asks for the matches of a condition, one by one.
type ScanQuery struct {
	Cond  rule.Cond
	Order []Order     // from ResolveSort, perhaps a Scorer's; ties break by key
	Tags  []*tags.Tag // whose values the visitor is given
	Limit int         // the most that are visited; 0 for no limit

	// Matched, unless nil, gains every match, visited or not. That is cheaper
	// than asking for them apart.
	Matched *roaring.Bitmap
}

// Visitor is given a product and, for each of a ScanQuery's Tags, its value or
// its list's items, or nothing if the tag is missing. The slices are reused. It
// returns false to stop the scan.
type Visitor func(number uint32, values [][]Stored) (more bool)

// Gatherer is an engine that hands over matches in bulk. Its conditions are lowered.
type Gatherer interface {
	// Matching returns a new bitmap of the matches.
	Matching(ctx context.Context, gen *generation.Generation, cond rule.Cond) (*roaring.Bitmap, error)
	// Gather fills query.Matched, and passes batches of matches to take until that
	// returns false. All of one batch sort before all of the next. If it fails, it
	// does so before the first.
	Gather(ctx context.Context, gen *generation.Generation, query ScanQuery, take func(Batch) (more bool)) error
	// Codes sets each product's place in byNumber to its code of a coded tag.
	Codes(ctx context.Context, gen *generation.Generation, tag *tags.Tag, byNumber []uint64) error
}

// Batch is some matches, in no order.
type Batch struct {
	Numbers []uint32
	Ranks   []uint32        // which sort as the keys do
	Columns []vector.Vector // of ScanQuery.Columns
}

// byValue returns the levels of the order before the key, whose rank settles
// all that they leave, and the direction in which it does.
func (q ScanQuery) byValue() (order []Order, keyDescending bool) {
	for i, level := range q.Order {
		if level.Tag.Storage.Column == generation.KeyColumn {
			return q.Order[:i], level.Descending
		}
	}
	return q.Order, false
}

// Columns returns the tags whose values a scan needs: to sort by, and then Tags.
func (q ScanQuery) Columns() (columns []*tags.Tag) {
	order, _ := q.byValue()
	for _, level := range order {
		columns = append(columns, level.Tag)
	}
	return append(columns, q.Tags...)
}

// Scan visits the matches in order.
func (r *Reader) Scan(ctx context.Context, gen *generation.Generation, query ScanQuery, visit Visitor) error {
	if query.Cond = rule.Lower(query.Cond); query.Cond == rule.Const(false) {
		return nil
	}
	if scoreLevel(query.Order) >= 0 {
		return r.scanScored(ctx, gen, query, visit)
	}
	take := query.sorter(visit)
	if r.cache != nil {
		if err := r.cache.Gather(ctx, gen, query, take); !PassOn(ctx, EngineCache, err) {
			return err
		}
	}
	batch, err := r.gatherTable(ctx, gen, query)
	if err == nil {
		take(batch)
	}
	return err
}

// gatherTable is Gatherer.Gather in ClickHouse, with just one batch.
func (r *Reader) gatherTable(ctx context.Context, gen *generation.Generation, query ScanQuery) (Batch, error) {
	known, err := r.Keys(ctx, gen)
	if err != nil {
		return Batch{}, err
	}
	batch, err := r.table.gather(ctx, gen, query, known)
	if err != nil {
		return Batch{}, fmt.Errorf("read the matching products: %w", err)
	}
	if query.Matched != nil {
		query.Matched.Or(members.BitmapOf(batch.Numbers))
	}
	return batch, nil
}

// sorter returns what visits each batch in order, up to the limit.
func (q ScanQuery) sorter(visit Visitor) func(Batch) (more bool) {
	order, keyDescending := q.byValue()
	values, visited := make([][]Stored, len(q.Tags)), 0
	return func(batch Batch) bool {
		if keyDescending {
			for row, rank := range batch.Ranks {
				batch.Ranks[row] = ^rank
			}
		}
		levels := make([]ordered.Level, len(order))
		for i, level := range order {
			levels[i] = ordered.Level{Values: &batch.Columns[i], Descending: level.Descending}
		}
		for row := range ordered.Rows(batch.Ranks, levels) {
			for t, tag := range q.Tags {
				values[t] = appendStored(values[t][:0], tag, &batch.Columns[len(order)+t], row)
			}
			if visited++; !visit(batch.Numbers[row], values) || visited == q.Limit {
				return false
			}
		}
		return true
	}
}

// gather reads at least the matches that a scan visits. Their ranks come from
// memory, which spares ClickHouse the reading and comparing of keys.
func (d DayTable) gather(ctx context.Context, gen *generation.Generation, query ScanQuery, known *keys.Table) (Batch, error) {
	names := []string{generation.NumberColumn}
	for _, tag := range query.Columns() {
		if !slices.Contains(names, tag.Storage.Column) {
			names = append(names, tag.Storage.Column)
		}
	}
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(names, ", "), chpush.From(gen, query.Cond, query.Columns()...), tosql.Where(query.Cond))
	if order, _ := query.byValue(); len(order) > 0 && 0 < query.Limit && query.Limit <= MaxLimit && query.Matched == nil {
		sql += fmt.Sprintf(" ORDER BY %s LIMIT %d WITH TIES", sqltext.Join(order, func(level Order) string {
			return OrderSQL(level.Tag, level.Tag.Storage.Column, level.Descending)
		}), query.Limit)
	}
	read := make([]vector.Vector, len(names))
	err := d.readBlocks(ctx, gen, sql, func(block []vector.Vector) {
		for i := range read {
			appendVector(&read[i], &block[i])
		}
	})
	if err != nil {
		return Batch{}, err
	}
	batch := Batch{Numbers: read[0].U32, Ranks: make([]uint32, len(read[0].U32))}
	for _, tag := range query.Columns() {
		batch.Columns = append(batch.Columns, read[slices.Index(names, tag.Storage.Column)])
	}
	for row, number := range batch.Numbers {
		if batch.Ranks[row] = known.Rank(number); batch.Ranks[row] == 0 {
			return Batch{}, fmt.Errorf("table %s has no key for product %d of %s", gen.Names.NumbersTable(), number, gen.Table())
		}
	}
	return batch, nil
}

func appendVector(to, more *vector.Vector) {
	items := uint64(0)
	if len(to.Ends) > 0 {
		items = to.Ends[len(to.Ends)-1]
	}
	for _, end := range more.Ends {
		to.Ends = append(to.Ends, items+end)
	}
	for _, end := range more.TextEnds {
		to.TextEnds = append(to.TextEnds, len(to.Bytes)+end)
	}
	to.Bytes = append(to.Bytes, more.Bytes...)
	to.U8, to.U16 = append(to.U8, more.U8...), append(to.U16, more.U16...)
	to.U32, to.U64 = append(to.U32, more.U32...), append(to.U64, more.U64...)
}

func appendStored(values []Stored, tag *tags.Tag, column *vector.Vector, row int) []Stored {
	first, end := row, row+1
	if tag.Type == tags.List {
		first, end = column.Items(row)
	}
	for i := first; i < end; i++ {
		if value := StoredAt(tag, column, i); !value.Missing() {
			values = append(values, value)
		}
	}
	return values
}
