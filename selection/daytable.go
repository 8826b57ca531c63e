package selection

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
)

// DayTable is ClickHouse as an Engine and a Fetcher. It declines nothing.
type DayTable struct {
	DB   *clickhouse.DB
	Live *chpush.LiveTable // nil to send all live values with each query
}

// Counts implements Engine in one pass over the table.
func (d DayTable) Counts(ctx context.Context, gen *generation.Generation, steps []rule.Cond) ([]uint64, error) {
	from := chpush.From(gen, steps[0], tagsOfConds(steps...)...)
	// Each product is counted once, under the number of later steps that it
	// passes in a row, so the statement grows only as the rule does.
	sql := fmt.Sprintf("SELECT toUInt8(0), count() FROM %s WHERE %s", from, tosql.Where(steps[0]))
	if len(steps) > 1 {
		var passed strings.Builder
		for i, step := range steps[1:] {
			fmt.Fprintf(&passed, "NOT %s, %d, ", tosql.Where(step), i)
		}
		sql = fmt.Sprintf("SELECT multiIf(%s%d) AS passed, count() FROM %s WHERE %s GROUP BY passed SETTINGS short_circuit_function_evaluation = 'disable'",
			&passed, len(steps)-1, from, tosql.Where(steps[0]))
	}
	counts := make([]uint64, len(steps))
	err := d.Read(ctx, gen, sql, func(block []vector.Vector, row int) { counts[block[0].Uint(row)] += block[1].Uint(row) })
	if err != nil {
		return nil, fmt.Errorf("count products: %w", err)
	}
	for i := len(counts) - 2; i >= 0; i-- {
		counts[i] += counts[i+1]
	}
	return counts, nil
}

// maxHeld is the most products whose keys and codes a statement may hold in
// memory, as it must to count them while it sorts. Beyond it, counting is a
// second pass.
const maxHeld = 2_000_000

// Page implements Engine. It sorts only the columns of the order; the wide
// ones are fetched afterwards for the few rows that are shown.
func (d DayTable) Page(ctx context.Context, gen *generation.Generation, query PageQuery) (page Page, err error) {
	columns := []string{generation.NumberColumn, generation.KeyColumn}
	var terms []string
	at := make([]int, len(query.Order)) // where each level is among the columns
	for i, level := range query.Order {
		column := level.Tag.Storage.Column
		if at[i] = slices.Index(columns, column); at[i] < 0 {
			at[i], columns = len(columns), append(columns, column)
		}
		terms = append(terms, OrderSQL(level.Tag, column, level.Descending))
	}
	sortsText := slices.ContainsFunc(query.Order, func(level Order) bool { return !level.Tag.Storage.Coded() })
	counted := query.After == nil && gen.Products <= maxHeld && !sortsText
	if counted {
		columns = append(columns, "count() OVER ()")
	}
	where := tosql.Where(query.Cond)
	if query.After != nil {
		where = fmt.Sprintf("%s AND (%s)", where, afterSQL(query.Order, *query.After))
	}
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %d", strings.Join(columns, ", "),
		chpush.From(gen, query.Cond, tagsOfOrder(query.Order)...), where, strings.Join(append(terms, generation.KeyColumn), ", "), query.Limit)
	err = d.Read(ctx, gen, sql, func(block []vector.Vector, row int) {
		position := Position{Key: string(block[1].Text(row)), Sort: make([]Stored, len(at))}
		for i, level := range query.Order {
			position.Sort[i] = StoredAt(level.Tag, &block[at[i]], row)
		}
		page.Hits = append(page.Hits, Hit{Number: block[0].U32[row], Position: position})
		if page.Count++; counted {
			page.Count = block[len(columns)-1].Uint(row)
		}
	})
	if err != nil {
		return page, fmt.Errorf("sort products: %w", err)
	}
	if counted || query.After == nil && len(page.Hits) < query.Limit {
		return page, nil
	}
	counts, err := d.Counts(ctx, gen, []rule.Cond{query.Cond})
	if err != nil {
		return page, err
	}
	page.Count = counts[0]
	return page, nil
}

// OrderSQL returns the terms that sort an expression of a tag's stored values,
// with missing ones last.
func OrderSQL(tag *tags.Tag, expr string, descending bool) string {
	switch {
	case descending:
		return expr + " DESC"
	case tag.Storage.Coded():
		return fmt.Sprintf("toUInt%d(%s - 1)", tag.Storage.Bits, expr) // 0 wraps round to the top
	}
	return fmt.Sprintf("empty(%s), %[1]s", expr)
}

// afterSQL holds for the rows that sort after a position.
func afterSQL(order []Order, after Position) string {
	sql := generation.KeyColumn + " > " + sqltext.String(after.Key)
	for i, level := range slices.Backward(order) {
		column, value := level.Tag.Storage.Column, after.Sort[i].literal(level.Tag)
		sql = fmt.Sprintf("%s = %s AND (%s)", column, value, sql)
		switch {
		case after.Sort[i].Missing():
		case level.Descending:
			sql = fmt.Sprintf("%s < %s OR %s", column, value, sql)
		default:
			sql = fmt.Sprintf("%s > %s OR %s OR %s", column, value, level.Tag.MissingSQL(), sql)
		}
	}
	return sql
}

func (s Stored) literal(tag *tags.Tag) string {
	if tag.Storage.Coded() {
		return strconv.FormatUint(s.Code, 10)
	}
	return sqltext.String(s.Text)
}

// Fetch implements Fetcher, for every tag.
func (d DayTable) Fetch(ctx context.Context, gen *generation.Generation, hits []Hit, wanted []*tags.Tag) ([][]tags.Value, error) {
	rows, err := d.rows(ctx, gen, numbersOf(hits), wanted)
	if err == nil && slices.Contains(rows.Held, false) {
		return nil, fmt.Errorf("fetch tags: table %s lacks some of the products that matched", gen.Table())
	}
	return rows.Values, err
}

func (d DayTable) rows(ctx context.Context, gen *generation.Generation, numbers []uint32, wanted []*tags.Tag) (Rows, error) {
	rows := Rows{Values: make([][]tags.Value, len(wanted)), Held: make([]bool, len(numbers))}
	var columns strings.Builder
	for t, tag := range wanted {
		rows.Values[t] = make([]tags.Value, len(numbers))
		columns.WriteString(", " + tag.Storage.Column)
	}
	places := make(map[uint32]int, len(numbers))
	for i, number := range numbers {
		places[number] = i
	}
	err := d.readOf(ctx, gen, members.SetOf(numbers...), columns.String(), wanted, func(block []vector.Vector, row int) {
		i := places[block[0].U32[row]]
		rows.Held[i] = true
		for t, tag := range wanted {
			rows.Values[t][i] = tag.Value(&block[t+1], row)
		}
	})
	if err != nil {
		return Rows{}, fmt.Errorf("fetch tags: %w", err)
	}
	return rows, nil
}

// readOf reads some products' numbers, and more columns, each after a comma, which read some tags.
func (d DayTable) readOf(ctx context.Context, gen *generation.Generation, products *members.Set, more string, read []*tags.Tag, visit func(block []vector.Vector, row int)) error {
	if products.Len() == 0 {
		return nil
	}
	among := rule.InSet(products)
	return d.Read(ctx, gen, fmt.Sprintf("SELECT %s%s FROM %s WHERE %s", generation.NumberColumn, more, chpush.From(gen, among, read...), tosql.Where(among)), visit)
}
