package olap

import (
	"context"
	"encoding/base64"
	endian "encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// listedProducts is the most numbers that are spelt out, which lets ClickHouse skip the rows between them.
const listedProducts = 2000

// A rule's products are spread over all granules, so filtering first skips
// nothing, and it leaves so few rows of a block that larger ones pay.
var narrowedSettings = clickhouse.Settings{"optimize_move_to_prewhere": 0, "max_block_size": 1 << 18, "preferred_block_size_bytes": 16 << 20}

// groupRows answers from the smallest rollup that gives the same answer as the
// source's rows, and else from those.
func (r *run) groupRows(ctx context.Context, q question) (found *grouping, err error) {
	err = copies.Of(r.deps.DB).Read(ctx, func(ctx context.Context, on copies.Copy) (err error) {
		found, err = r.groupRowsOn(ctx, on, q)
		return err
	})
	return found, err
}

func (r *run) groupRowsOn(ctx context.Context, on copies.Copy, q question) (found *grouping, err error) {
	shelf := &rollup.Shelf{}
	if !r.forced && r.rollups != nil && r.source.Stored && r.owner != nil {
		if shelf, err = r.rollups.Shelf(ctx, on, r.owner); err == nil {
			found, err = r.groupRolled(ctx, on.DB, shelf, q)
		}
		if !selection.PassOn(ctx, "rollup", err) {
			return found, err
		}
		if !errors.Is(err, selection.ErrUnsupported) { // the shelf may be of tables that are gone
			r.rollups.Forget()
			shelf = &rollup.Shelf{}
		}
	}
	rows, err := r.rawRows(ctx, shelf, q)
	if err != nil {
		return nil, err
	}
	if q.products != nil {
		ctx = clickhouse.WithSettings(ctx, narrowedSettings)
	}
	return rows.group(ctx, on.DB, q)
}

// rawRows returns the source's rows, with the tags of their products and more columns of the day table.
func (r *run) rawRows(ctx context.Context, shelf *rollup.Shelf, q question, more ...*tags.Tag) (*relation, error) {
	source := r.source
	rows := &relation{from: source.From, where: q.days.sql(), size: math.MaxUint64, stored: map[*tags.Tag]*tags.Tag{}, numbered: map[*tags.Tag]string{}}
	if !source.Stored { // a source without features is read from its generation's table
		rows.gen = r.owner
	} else {
		rows.size = 0
		for _, day := range source.Days {
			if q.days.holds(day.Day) {
				rows.size += day.Rows
			}
		}
	}
	for name, numbers := range source.Visitors {
		rows.numbered[source.Columns.Lookup(name)] = numbers
	}
	if r.owner != nil {
		rows.numbered[source.Columns.Lookup(source.Key)] = generation.NumberColumn
	}
	delete(rows.numbered, nil)
	for _, field := range q.fields() {
		if field.Type == tags.Float && field.Storage.Form == tags.Open {
			rows.stored[field] = at(field, "("+field.Storage.Column+" + 0)") // so that -0 is 0
		}
	}
	joined := more
	for _, tag := range r.tagsOf(q) {
		if rows.stored[tag] = shelf.Mapped(tag); rows.stored[tag] == nil {
			joined = append(joined, tag)
		}
	}
	needsNumber := q.products != nil || slices.ContainsFunc(q.measures, func(m measure) bool { return rule.Members(m.where) > 0 })
	if len(joined) > 0 || needsNumber && r.owner == nil {
		if err := r.join(rows, joined); err != nil {
			return nil, err
		}
	}
	if q.products != nil {
		narrowed, err := r.narrow(ctx, q.products)
		rows.where += " AND " + narrowed
		return rows, err
	}
	return rows, nil
}

// join adds tags to rows. Each finds one product at most, and those that find
// none get zeros, which is how a missing tag is stored.
func (r *run) join(rows *relation, joined []*tags.Tag) error {
	list, on := []string{generation.NumberColumn + " AS joined_by"}, generation.NumberColumn
	if r.owner == nil {
		key := r.source.Columns.Lookup(r.source.Key)
		if key == nil {
			return fault.Invalid("the rows of %s have no key, so tags, rules and pools do not apply to them", r.source.Name)
		}
		list, on = []string{generation.KeyColumn + " AS joined_by", generation.NumberColumn}, "CAST("+key.OpenSQL()+" AS String)"
	}
	for i, tag := range joined {
		rows.stored[tag] = at(tag, fmt.Sprint("joined", i))
		list = append(list, tag.Storage.Column+" AS "+rows.stored[tag].Storage.Column)
	}
	rows.gen, rows.live = r.view.Gen, r.deps.LiveTable
	rows.from = fmt.Sprintf("%s AS facts LEFT ANY JOIN (SELECT %s FROM %s) AS products ON %s = joined_by",
		rows.from, strings.Join(list, ", "), chpush.From(r.view.Gen, rule.Const(true), slices.DeleteFunc(joined, func(tag *tags.Tag) bool { return !r.isTag(tag) })...), on)
	return nil
}

// narrow returns the condition that holds for the rows of some products.
func (r *run) narrow(ctx context.Context, products rule.Cond) (string, error) {
	if r.narrowed != "" {
		return r.narrowed, nil
	}
	reader := r.deps.Reader
	if r.forced {
		reader = selection.NewReader(r.deps.DB, nil)
		reader.UseLiveTable(r.deps.LiveTable)
	}
	numbers, err := reader.Matching(ctx, r.view.Gen, products)
	if err != nil {
		return "", err
	}
	r.narrowed = amongSQL(numbers)
	return r.narrowed, nil
}

// amongSQL tests a bit for each row, which is quicker than ClickHouse's sets and bitmaps.
func amongSQL(numbers *roaring.Bitmap) string {
	if numbers.IsEmpty() {
		return "0"
	}
	if numbers.GetCardinality() <= listedProducts {
		return generation.NumberColumn + " IN (" + sqltext.Join(numbers.ToArray(), func(number uint32) string { return fmt.Sprint(number) }) + ")"
	}
	return bitSQL(numbers, generation.NumberColumn)
}

// bitSQL is 1 where an unsigned number is in a set, and else 0. Its words are
// wide, as ClickHouse's planner pays for each item of a constant.
func bitSQL(set *roaring.Bitmap, number string) string {
	return fmt.Sprintf("bitTest(%s[bitShiftRight(%s, 6) + 1], toUInt8(bitAnd(%[2]s, 63)))", arraySQL(append(set.ToDense(), 0), "UInt64"), number)
}

// arraySQL writes the bytes of some numbers as an array, which is far quicker to parse than their digits.
func arraySQL[T uint32 | uint64](numbers []T, item string) string {
	bytes, _ := endian.Append(nil, endian.LittleEndian, numbers) // a slice of numbers cannot fail
	return fmt.Sprintf("reinterpret(base64Decode('%s'), 'Array(%s)')", base64.StdEncoding.EncodeToString(bytes), item)
}
