package olap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// nearTies is how many groups are read past the limit when ClickHouse sorts
// by a float figure. It only estimates those, to the last digit or so, and
// the exact figures then decide which groups make the cut.
const nearTies = 1000

// statement is a GroupQuery as SQL: an inner query that aggregates, and an
// outer one that sorts, cuts and puts the results into readable types.
type statement struct {
	gen        *generation.Generation
	query      selection.GroupQuery
	aggregates []string // the inner columns, dimensions first, named a0, a1...
	outputs    []string // the outer columns, dimensions first
	measures   []measureSQL
}

func newStatement(gen *generation.Generation, query selection.GroupQuery) *statement {
	s := &statement{gen: gen, query: query}
	for _, tag := range query.Dimensions {
		value := tag.Storage.Column
		if tag.Type == tags.List {
			value = "arrayJoin(emptyArrayToSingle(arrayDistinct(" + value + ")))"
		}
		s.output(s.aggregate("%s", value))
	}
	for _, measure := range query.Measures {
		s.measures = append(s.measures, s.measure(measure))
	}
	return s
}

// aggregate adds an inner column, unless it is there, and returns its name.
func (s *statement) aggregate(format string, args ...any) string {
	return fmt.Sprintf("a%d", place(&s.aggregates, fmt.Sprintf(format, args...)))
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

// sql returns the statement over the products that pass a condition.
func (s *statement) sql(where string) string {
	inner := make([]string, len(s.aggregates))
	for i, expr := range s.aggregates {
		inner[i] = fmt.Sprintf("%s AS a%d", expr, i)
	}
	sql := fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s WHERE %s", strings.Join(s.outputs, ", "), strings.Join(inner, ", "), s.gen.Table(), where)
	dimensions := s.outputs[:len(s.query.Dimensions)]
	if len(dimensions) == 0 {
		return sql + ")"
	}
	limit := s.query.Limit
	terms := make([]string, len(s.query.Order))
	for i, level := range s.query.Order {
		m := level.Column - len(dimensions)
		if m < 0 {
			terms[i] = selection.OrderSQL(s.query.Dimensions[level.Column], dimensions[level.Column], level.Descending)
			continue
		}
		if terms[i] = s.measures[m].order(level.Descending); s.measures[m].estimated {
			limit = s.query.Limit + nearTies
		}
	}
	return fmt.Sprintf("%s GROUP BY %s) ORDER BY %s LIMIT %d", sql, strings.Join(dimensions, ", "), strings.Join(terms, ", "), limit)
}

// read returns one row of the statement's result.
func (s *statement) read(block []vector.Vector, row int) selection.Group {
	group := selection.Group{Values: make([]selection.Stored, len(s.query.Dimensions)), Cells: make([]selection.Cell, len(s.measures))}
	for d, tag := range s.query.Dimensions {
		group.Values[d] = selection.StoredAt(tag, &block[d], row)
	}
	for m, measure := range s.measures {
		group.Cells[m] = measure.read(block, row)
	}
	return group
}
