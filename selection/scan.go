package selection

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/selection/internal/ordered"
	"github.com/assort-dev/assort/tags"
)

// ScanQuery asks for the matches of a condition, one by one.
type ScanQuery struct {
	Cond  rule.Cond
	Order []Order     // from ResolveSort; ties break by key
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

// Scan visits the matches in order.
func (r *Reader) Scan(ctx context.Context, gen *generation.Generation, query ScanQuery, visit Visitor) error {
	if query.Cond = rule.Lower(query.Cond); query.Cond == rule.Const(false) {
		return nil
	}
	// Ties break by the ranks of the keys in memory, which spares ClickHouse the
	// reading and comparing of their text.
	known, err := r.Keys(ctx, gen)
	if err != nil {
		return err
	}
	order, byKeyDescending := query.Order, false
	if at := sortLevel(order, gen.Catalogue.Lookup(gen.Catalogue.Key)); at >= 0 {
		order, byKeyDescending = order[:at], order[at].Descending
	}
	numbers, columns, err := r.table.gather(ctx, gen, query, order)
	if err != nil {
		return fmt.Errorf("read the matching products: %w", err)
	}
	if query.Matched != nil {
		query.Matched.Or(members.BitmapOf(numbers))
	}
	ranks := make([]uint32, len(numbers))
	for row, number := range numbers {
		if ranks[row] = known.Rank(number); ranks[row] == 0 {
			return fmt.Errorf("table %s has no key for product %d of %s", gen.Names.NumbersTable(), number, gen.Table())
		} else if byKeyDescending {
			ranks[row] = ^ranks[row]
		}
	}
	levels := make([]ordered.Level, len(order))
	for i, level := range order {
		levels[i] = ordered.Level{Values: &columns[i], Descending: level.Descending}
	}
	values, visited := make([][]Stored, len(query.Tags)), 0
	for row := range ordered.Rows(ranks, levels) {
		for t, tag := range query.Tags {
			values[t] = appendStored(values[t][:0], tag, &columns[len(order)+t], row)
		}
		if visited++; !visit(numbers[row], values) || visited == query.Limit {
			break
		}
	}
	return nil
}

// gather reads at least the matches that a scan visits, in no order, with a
// column for each level of order and then for each of the query's tags.
func (d DayTable) gather(ctx context.Context, gen *generation.Generation, query ScanQuery, order []Order) (numbers []uint32, columns []vector.Vector, err error) {
	var (
		wanted []*tags.Tag
		terms  []string
	)
	for _, level := range order {
		wanted, terms = append(wanted, level.Tag), append(terms, OrderSQL(level.Tag, level.Tag.Storage.Column, level.Descending))
	}
	wanted = append(wanted, query.Tags...)
	names, at := []string{generation.NumberColumn}, make([]int, len(wanted))
	for t, tag := range wanted {
		if at[t] = slices.Index(names, tag.Storage.Column); at[t] < 0 {
			at[t], names = len(names), append(names, tag.Storage.Column)
		}
	}
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(names, ", "), gen.Table(), tosql.Where(query.Cond))
	if query.Limit > 0 && query.Limit <= MaxLimit && query.Matched == nil && len(order) > 0 {
		sql += fmt.Sprintf(" ORDER BY %s LIMIT %d WITH TIES", strings.Join(terms, ", "), query.Limit)
	}
	read := make([]vector.Vector, len(names))
	err = d.readBlocks(ctx, sql, func(block []vector.Vector) {
		for i := range read {
			appendVector(&read[i], &block[i])
		}
	})
	for _, i := range at {
		columns = append(columns, read[i])
	}
	return read[0].U32, columns, err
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
