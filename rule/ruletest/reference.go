// Package ruletest checks anything that answers rules: it makes random
// catalogues and rules, and gives the right answers the slow and obvious way.
//
// Its evaluator reads the syntax tree, and shares nothing with the normal form
// that the engines are given. It is for tests only.
package ruletest

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Row is one product's values by tag name. A missing value is nil or absent.
type Row = map[string]tags.Value

// Reference evaluates rules that are known to compile. It panics on others.
type Reference struct {
	Day   tags.Date
	Zone  *time.Location
	Pools []Pool
}

// Holds reports whether a rule selects a row.
func (r Reference) Holds(parsed *rule.Rule, row Row) bool {
	return parsed.Root == nil || r.node(parsed.Root, row)
}

func (r Reference) node(node rule.Node, row Row) bool {
	switch n := node.(type) {
	case *rule.Brackets:
		return r.node(n.Node, row)
	case *rule.Negation:
		return !r.node(n.Node, row)
	case *rule.Junction:
		if n.Any {
			return slices.ContainsFunc(n.Nodes, func(part rule.Node) bool { return r.node(part, row) })
		}
		return !slices.ContainsFunc(n.Nodes, func(part rule.Node) bool { return !r.node(part, row) })
	case *rule.PoolTest:
		return r.inPool(n, row)
	case *rule.Test:
		return r.test(n.Op, valueOf(row, n.Tag), n.Values) != n.Negated
	}
	panic(fmt.Sprintf("ruletest: cannot evaluate %T", node))
}

func valueOf(row Row, tag string) tags.Value {
	tag = norm.NFC.String(strings.TrimSpace(tag))
	for name, value := range row {
		if strings.EqualFold(name, tag) {
			return value
		}
	}
	return nil
}

func (r Reference) test(op rule.Op, value tags.Value, literals []rule.Literal) bool {
	switch {
	case op == rule.OpNotEqual:
		return !r.test(rule.OpEqual, value, literals)
	case op == rule.OpHasNone:
		return !r.test(rule.OpHasAny, value, literals)
	case value == nil:
		return op == rule.OpMissing
	}
	order := func(i int) int { return r.compare(value, literals[i]) }
	has := func(l rule.Literal) bool { return slices.Contains(value.([]string), norm.NFC.String(l.Text)) }
	switch op {
	case rule.OpMissing:
		return false
	case rule.OpFlag:
		return value.(bool)
	case rule.OpEqual, rule.OpIn:
		return slices.ContainsFunc(literals, func(l rule.Literal) bool { return r.compare(value, l) == 0 })
	case rule.OpLess:
		return order(0) < 0
	case rule.OpAtMost:
		return order(0) <= 0
	case rule.OpGreater:
		return order(0) > 0
	case rule.OpAtLeast:
		return order(0) >= 0
	case rule.OpBetween:
		return order(0) >= 0 && order(1) <= 0
	case rule.OpWithin:
		age := int(r.Day - r.dayOf(value))
		return 0 <= age && age <= literals[0].Days
	case rule.OpContains:
		return strings.Contains(caseless(value.(string)), caseless(literals[0].Text))
	case rule.OpStartsWith:
		return strings.HasPrefix(caseless(value.(string)), caseless(literals[0].Text))
	case rule.OpEndsWith:
		return strings.HasSuffix(caseless(value.(string)), caseless(literals[0].Text))
	case rule.OpHasAny:
		return slices.ContainsFunc(literals, has)
	case rule.OpHasAll:
		return !slices.ContainsFunc(literals, func(l rule.Literal) bool { return !has(l) })
	}
	panic(fmt.Sprintf("ruletest: cannot evaluate %q", op))
}

// The dot of İ is an accent, so it stays; sigma has two small forms.
var specialCases = strings.NewReplacer("İ", "i\u0307", "ς", "σ")

func caseless(s string) string { return strings.ToLower(specialCases.Replace(norm.NFC.String(s))) }

func (r Reference) compare(value tags.Value, literal rule.Literal) int {
	switch v := value.(type) {
	case bool:
		return strings.Compare(strconv.FormatBool(v), literal.Text)
	case string:
		return strings.Compare(v, norm.NFC.String(literal.Text))
	case int64:
		return new(big.Rat).SetInt64(v).Cmp(exact(literal))
	case decimal.Decimal:
		return v.Rat().Cmp(exact(literal))
	case float64:
		// Digits stand for the nearest float, but only zero stands for zero.
		if nearest, _ := exact(literal).Float64(); nearest != 0 {
			return cmp.Compare(v, nearest)
		}
		return new(big.Rat).SetFloat64(v).Cmp(exact(literal))
	}
	if literal.Kind == rule.TodayLiteral {
		return cmp.Compare(int(r.dayOf(value)), int(r.Day)+literal.Days)
	}
	if day, err := time.Parse(time.DateOnly, literal.Text); err == nil {
		return cmp.Compare(r.dayOf(value), tags.DateOf(day))
	}
	return value.(time.Time).Compare(r.instant(literal.Text))
}

func exact(literal rule.Literal) *big.Rat {
	number, _ := new(big.Rat).SetString(literal.Text)
	return number
}

func (r Reference) dayOf(value tags.Value) tags.Date {
	if t, ok := value.(time.Time); ok {
		return tags.DateOf(t.In(r.Zone))
	}
	return value.(tags.Date)
}

func (r Reference) instant(text string) time.Time {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t
	}
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, text, r.Zone); err == nil {
			// Where the clocks showed this time twice, the first is meant.
			for _, back := range []time.Duration{time.Hour, time.Hour / 2} {
				if earlier := t.Add(-back); earlier.Format(time.DateTime) == t.Format(time.DateTime) {
					return earlier
				}
			}
			return t
		}
	}
	panic(fmt.Sprintf("ruletest: cannot read the time %q", text))
}
