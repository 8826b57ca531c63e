package olap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// nearTies is how many groups are read past the limit when ClickHouse sorts
// by a float figure. It only estimates those, to the last digit or so, and
// the exact figures then decide which groups make the cut.
const nearTies = 1000

// relation is where ClickHouse reads the rows of a question.
type relation struct {
	from  string
	where string // picks the question's products and days
	size  uint64 // the most rows that it may have

	// gen is the generation whose table from reads, if any, under the live values of live.
	gen  *generation.Generation
	live *chpush.LiveTable

	// stored has the fields that are not stored here as they say themselves.
	stored map[*tags.Tag]*tags.Tag
	// numbered has, for some fields, a column that is quicker to tell apart, with 0 for missing.
	numbered map[*tags.Tag]string

	// In a rollup, each row stands for many, and has states for some fields.
	rollup *rollup.Rollup
}

func (r *relation) bind(field *tags.Tag) *tags.Tag {
	if stored := r.stored[field]; stored != nil {
		return stored
	}
	return field
}

func (r *relation) test(cond rule.Cond) string { return tosql.Where(rule.Retag(cond, r.bind)) }

// group answers a question from the relation.
func (r *relation) group(ctx context.Context, db *clickhouse.DB, q question) (*grouping, error) {
	// A list puts a row in several groups, so the total takes a pass of its own.
	apart := q.total && slices.ContainsFunc(q.dimensions, func(field *tags.Tag) bool { return field.Type == tags.List })
	q.total = q.total && !apart
	s := newStatement(r, q)
	found := &grouping{engine: selection.EngineClickHouse, approximate: s.approximate}
	ctx = clickhouse.WithSettings(r.inLane(ctx), clickhouse.Settings{"low_cardinality_allow_in_native_format": 0})
	err := selection.DayTable{DB: db, Live: r.live}.Read(ctx, r.gen, s.sql(), func(block []vector.Vector, row int) { found.groups = append(found.groups, s.read(block, row)) })
	if err != nil {
		return nil, fmt.Errorf("group the rows: %w", err)
	}
	if last := len(found.groups) - 1; last >= 0 && (q.total || len(q.dimensions) == 0) {
		found.groups, found.total = found.groups[:last], found.groups[last]
	}
	if apart {
		q.dimensions, q.having, q.within = nil, nil, nil
		whole, err := r.group(ctx, db, q)
		if err != nil {
			return nil, err
		}
		found.total = whole.total
	}
	return found, nil
}

// statement is a question as SQL: an inner query that aggregates, and an
// outer one that filters, sorts, cuts and puts the results into readable types.
type statement struct {
	*relation
	question   question
	aggregates []string // the inner columns
	outputs    []string // the outer columns

	keys        []*tags.Tag // the dimensions, as inner columns
	keysAt      []int       // and their positions among the outer
	measures    []measureSQL
	cells       []selection.Measure
	approximate bool
}

func newStatement(r *relation, q question) *statement {
	s := &statement{relation: r, question: q, measures: make([]measureSQL, len(q.measures))}
	for _, field := range q.dimensions {
		stored := r.bind(field)
		key := itemAt(stored, s.aggregate(itemSQL(stored)))
		s.keys, s.keysAt = append(s.keys, key), append(s.keysAt, s.output(readable(key)))
	}
	for i, m := range q.measures {
		if s.cells = append(s.cells, selection.Measure{Fn: m.Fn, Of: r.bind(m.Of), P: m.P}); m.Fn != ratio {
			s.measures[i] = s.measure(m)
		}
	}
	for i, m := range q.measures {
		if m.Fn == ratio {
			s.measures[i] = s.ratio(m)
		}
	}
	return s
}

// itemsSQL lists the groups that a list puts a row in.
func itemsSQL(list *tags.Tag) string {
	return "emptyArrayToSingle(arrayDistinct(" + list.Storage.Column + "))"
}

func itemSQL(field *tags.Tag) string {
	if field.Type == tags.List {
		return "arrayJoin(" + itemsSQL(field) + ")"
	}
	return field.Storage.Column
}

// aggregate adds an inner column, unless it is there, and returns its name.
func (s *statement) aggregate(expr string) string {
	return fmt.Sprintf("figure%d", place(&s.aggregates, expr))
}

// output adds an outer column, unless it is there, and returns its position.
func (s *statement) output(expr string) int { return place(&s.outputs, expr) }

func place(columns *[]string, expr string) int {
	if i := slices.Index(*columns, expr); i >= 0 {
		return i
	}
	*columns = append(*columns, expr)
	return len(*columns) - 1
}

// sql returns the statement. If the question wants a total, that is its last row.
func (s *statement) sql() string {
	inner := make([]string, len(s.aggregates))
	for i, expr := range s.aggregates {
		inner[i] = fmt.Sprintf("%s AS figure%d", expr, i)
	}
	sql := fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s WHERE %s AND %s AND %s",
		strings.Join(s.outputs, ", "), strings.Join(inner, ", "), s.from, s.where, s.test(s.question.rows), s.beyondSQL())
	if len(s.keys) == 0 {
		return sql + ")"
	}
	keys := make([]string, len(s.keys))
	for d, key := range s.keys {
		keys[d] = key.Storage.Column
	}
	if sql += " GROUP BY " + strings.Join(keys, ", "); s.question.total {
		sql += " WITH TOTALS"
	}
	return sql + ") WHERE " + s.groupsSQL() + s.cutSQL()
}

// beyondSQL holds for the rows that are in any group outside the question's choice.
func (s *statement) beyondSQL() string {
	chosen := s.question.beyond
	if chosen == nil {
		return "1"
	}
	items, open, end := make([]*tags.Tag, len(chosen.fields)), "", ""
	for i, field := range chosen.fields {
		if items[i] = s.bind(field); field.Type == tags.List {
			item := fmt.Sprint("item", i)
			open, end = open+"arrayExists("+item+" -> ", ", "+itemsSQL(items[i])+")"+end
			items[i] = itemAt(items[i], item)
		}
	}
	return open + tosql.Where(rule.Not{Cond: chosen.cond(items)}) + end
}

// groupsSQL holds for the groups that the question wants.
func (s *statement) groupsSQL() string {
	q := s.question
	var conds []rule.Cond
	if q.within != nil {
		items := make([]*tags.Tag, len(q.within.fields))
		for i, field := range q.within.fields {
			items[i] = s.keys[slices.Index(q.dimensions, field)]
		}
		conds = append(conds, q.within.cond(items))
	}
	if q.having != nil {
		conds = append(conds, rule.Retag(q.having, func(figure *tags.Tag) *tags.Tag {
			return at(figure, s.measures[slices.IndexFunc(q.measures, func(m measure) bool { return m.figure == figure })].value)
		}))
	}
	return tosql.Where(rule.All(conds...))
}

// cutSQL sorts and cuts, unless the order needs a figure that only this process can compute.
func (s *statement) cutSQL() string {
	limit := s.question.limit
	terms := make([]string, len(s.question.order))
	for i, level := range s.question.order {
		m := level.Column - len(s.keys)
		if m < 0 {
			terms[i] = orderSQL(s.keys[level.Column], level.Descending)
			continue
		}
		if s.measures[m].value == "" {
			return ""
		}
		if terms[i] = orderSQL(at(s.question.measures[m].figure, s.measures[m].value), level.Descending); s.measures[m].estimated {
			limit = s.question.limit + nearTies
		}
	}
	return fmt.Sprintf(" ORDER BY %s LIMIT %d", strings.Join(terms, ", "), limit)
}

func orderSQL(field *tags.Tag, descending bool) string {
	if field.Storage.Form == tags.Open && !descending {
		return field.Storage.Column // NULL comes last as it is
	}
	return selection.OrderSQL(field, field.Storage.Column, descending)
}

// read returns one row of the statement's result.
func (s *statement) read(block []vector.Vector, row int) group {
	g := group{values: make([]tags.Value, len(s.keys)), cells: make([]selection.Cell, len(s.measures)), stored: s.cells}
	for d, key := range s.keys {
		g.values[d] = decode(key, selection.StoredAt(key, &block[s.keysAt[d]], row))
	}
	for m, measure := range s.measures {
		if measure.read != nil {
			g.cells[m] = measure.read(block, row)
		}
	}
	return g
}
