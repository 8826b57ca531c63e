package workload

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

type object = map[string]any

// Condition is one test, in three languages. SQL is over Nullable columns, and
// may be NULL for false. No value of the catalogue holds a quote or a wildcard.
type Condition struct {
	Rule, SQL string
	Search    object
}

func literal(v any) string {
	if number, ok := v.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprintf("'%s'", v)
}

// sqlLiteral keeps a decimal exact, where a bare number would be a float.
func sqlLiteral(c synthetic.Column, v any) string {
	if c.Type == tags.Decimal {
		return "toDecimal64('" + literal(v) + "', 2)"
	}
	return literal(v)
}

func isTrue(c synthetic.Column) Condition {
	return Condition{c.Name, c.Name, object{"term": object{c.Name: true}}}
}

func isMissing(c synthetic.Column) Condition {
	sql := c.Name + " IS NULL"
	if c.Type == tags.List {
		sql = "empty(" + c.Name + ")"
	}
	return Condition{c.Name + " is missing", sql, object{"bool": object{"must_not": object{"exists": object{"field": c.Name}}}}}
}

func equals(c synthetic.Column, v any) Condition {
	text := c.Name + " = " + literal(v)
	return Condition{text, text, object{"term": object{c.Name: v}}}
}

func among(c synthetic.Column, values []any) Condition {
	text := c.Name + " in (" + sqltext.Join(values, literal) + ")"
	return Condition{text, text, object{"terms": object{c.Name: values}}}
}

func compares(c synthetic.Column, operator string, v any) Condition {
	bound := map[string]string{"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}[operator]
	test := c.Name + " " + operator + " "
	return Condition{test + literal(v), test + sqlLiteral(c, v), object{"range": object{c.Name: object{bound: v}}}}
}

func between(c synthetic.Column, low, high any) Condition {
	return Condition{
		fmt.Sprintf("%s between %s and %s", c.Name, literal(low), literal(high)),
		fmt.Sprintf("%s BETWEEN %s AND %s", c.Name, sqlLiteral(c, low), sqlLiteral(c, high)),
		object{"range": object{c.Name: object{"gte": low, "lte": high}}},
	}
}

func within(c synthetic.Column, days int) Condition {
	span := between(c, (synthetic.Day - tags.Date(days)).String(), synthetic.Day.String())
	span.Rule = fmt.Sprintf("%s within %d days", c.Name, days)
	return span
}

func hasAny(c synthetic.Column, items []any) Condition {
	list := sqltext.Join(items, literal)
	return Condition{c.Name + " has any (" + list + ")", "hasAny(" + c.Name + ", [" + list + "])", object{"terms": object{c.Name: items}}}
}

func hasAll(c synthetic.Column, items []any) Condition {
	var terms []object
	for _, item := range items {
		terms = append(terms, object{"term": object{c.Name: item}})
	}
	list := sqltext.Join(items, literal)
	return Condition{c.Name + " has all (" + list + ")", "hasAll(" + c.Name + ", [" + list + "])", object{"bool": object{"filter": terms}}}
}

func titleContains(text string) Condition {
	text = strings.ToLower(text)
	return Condition{
		synthetic.Title + " contains " + literal(text),
		synthetic.Title + " ILIKE " + literal("%"+text+"%"),
		object{"match_phrase": object{synthetic.Title: text}},
	}
}

// not is the exact complement, so it holds where the value is missing.
func not(c Condition) Condition {
	return Condition{"not " + c.Rule, "NOT ifNull(" + c.SQL + ", false)", object{"bool": object{"must_not": c.Search}}}
}

func either(a, b Condition) Condition {
	return Condition{
		"(" + a.Rule + " or " + b.Rule + ")", "(" + a.SQL + " OR " + b.SQL + ")",
		object{"bool": object{"should": []object{a.Search, b.Search}, "minimum_should_match": 1}},
	}
}
