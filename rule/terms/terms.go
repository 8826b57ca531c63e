// Package terms tests one row of values at a time against a rule in which a
// condition may also compare two tags, or arithmetic on them.
//
// Arithmetic is exact. A test of a missing value is neither true nor false, so
// no negation makes it pass; only `is missing` does. No engine is involved, and
// getting the values is the caller's job.
package terms

import (
	"math/big"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/formula"
	"github.com/assort-dev/assort/rule/internal/lex"
	"github.com/assort-dev/assort/tags"
)

// Row gives the value of each of a Term's Tags.
type Row func(*tags.Tag) tags.Value

// Term is a checked condition.
type Term struct {
	Tags []*tags.Tag // those that it reads
	test test
}

// Passes reports whether the row is known to meet the term.
func (t *Term) Passes(row Row) bool { return t.test(row) == yes }

// truth is ordered so that `and` is the least of its parts, and `or` the greatest.
type truth int

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

type test func(Row) truth

// comparison is the one kind of condition that rules lack.
type comparison struct {
	rule.Extent
	left, right *formula.Formula
	op          rule.Op
}

// readComparison returns nil, and takes nothing, where the rule's own grammar is to go on.
func readComparison(scanner *lex.Scanner) rule.Node {
	ahead := *scanner
	left := formula.Read(&ahead)
	op, compares := rule.Comparison(ahead.Take())
	if next := ahead.Token; ahead.Err() != nil || !compares || next.Kind == lex.Text || next.Is("true") || next.Is("false") || next.Is("today") {
		return nil
	}
	c := &comparison{left: left, op: op, right: formula.Read(&ahead)}
	c.Extent, *scanner = rule.Extent{Start: scanner.Token.Start, End: ahead.LastEnd}, ahead
	return c
}

// CheckSyntax reports what is wrong with a term, whatever the tags.
func CheckSyntax(text string) error {
	_, err := rule.ParseWith(text, readComparison)
	return err
}

// Compile reads a term. A fault in it is a *rule.Error.
func Compile(text string, env rule.Env) (*Term, error) {
	parsed, err := rule.ParseWith(text, readComparison)
	if err != nil {
		return nil, err
	}
	if parsed.Root == nil {
		return nil, lex.Errorf(text, rule.Extent{}, "the condition is empty; write one such as promo_price <= price * 0.8")
	}
	c := compiler{Env: env, source: text}
	root := c.node(parsed.Root)
	return &Term{Tags: c.tags, test: root}, c.err
}

// compiler keeps its first fault, after which its tests are of no use.
type compiler struct {
	rule.Env
	source string
	tags   []*tags.Tag
	err    error
}

func (c *compiler) fail(at rule.Extent, format string, args ...any) {
	if c.err == nil {
		c.err = lex.Errorf(c.source, at, format, args...)
	}
}

func (c *compiler) use(name string, at rule.Extent) *tags.Tag {
	tag, err := c.Catalogue.Find(name)
	if err != nil {
		c.fail(at, "%v", err)
		return &tags.Tag{}
	}
	if !slices.Contains(c.tags, tag) {
		c.tags = append(c.tags, tag)
	}
	return tag
}

func (c *compiler) node(node rule.Node) test {
	switch n := node.(type) {
	case *rule.Junction:
		return c.junction(n)
	case *rule.Negation:
		inner := c.node(n.Node)
		return func(row Row) truth { return -inner(row) }
	case *rule.Brackets:
		return c.node(n.Node)
	case *comparison:
		return c.comparison(n)
	case *rule.Test:
		return c.plain(n)
	}
	c.fail(node.Where(), "`in pool` belongs in the pool's rule or require")
	return nil
}

func (c *compiler) junction(n *rule.Junction) test {
	parts := make([]test, len(n.Nodes))
	for i, part := range n.Nodes {
		parts[i] = c.node(part)
	}
	return func(row Row) truth {
		result := parts[0](row)
		for _, part := range parts[1:] {
			if n.Any {
				result = max(result, part(row))
			} else {
				result = min(result, part(row))
			}
		}
		return result
	}
}

func (c *compiler) plain(n *rule.Test) test {
	tag := c.use(n.Tag, n.TagAt)
	cond, err := rule.CompileTest(c.source, n, c.Env)
	if c.err == nil {
		c.err = err
	}
	return func(row Row) truth {
		value := row(tag)
		if value == nil && n.Op != rule.OpMissing {
			return unknown
		}
		return truthOf(rule.Holds(cond, func(*tags.Tag) tags.Value { return value }))
	}
}

func (c *compiler) comparison(n *comparison) test {
	named := map[string]*tags.Tag{}
	names := slices.Concat(n.left.Tags(), n.right.Tags())
	for _, name := range names {
		named[name] = c.use(name, n.Extent)
	}
	if a, b := named[n.left.Alone()], named[n.right.Alone()]; a != nil && b != nil && a.Type == b.Type && a.Type != tags.List {
		return func(row Row) truth {
			left, right := row(a), row(b)
			if left == nil || right == nil {
				return unknown
			}
			return truthOf(orders(n.op, tags.Compare(left, right)))
		}
	}
	for _, name := range names {
		if tag := named[name]; !tag.Type.Numeric() {
			c.fail(n.Extent, "%s is of type %s; arithmetic is on numbers, and anything else is compared with its own type or with a value in single quotes", lex.Cite(name), tag.Type)
		}
	}
	return func(row Row) truth {
		input := func(name string) *big.Rat { return fraction(row(named[name])) }
		left, right := n.left.Exact(input), n.right.Exact(input)
		if left == nil || right == nil {
			return unknown
		}
		return truthOf(orders(n.op, left.Cmp(right)))
	}
}

// fraction takes a float for the digits that it is shown with.
func fraction(value tags.Value) *big.Rat {
	switch value := value.(type) {
	case int64:
		return new(big.Rat).SetInt64(value)
	case decimal.Decimal:
		return value.Rat()
	case float64:
		return decimal.NewFromFloat(value).Rat()
	}
	return nil
}

func orders(op rule.Op, sign int) bool {
	switch {
	case sign < 0:
		return op == rule.OpLess || op == rule.OpAtMost || op == rule.OpNotEqual
	case sign > 0:
		return op == rule.OpGreater || op == rule.OpAtLeast || op == rule.OpNotEqual
	}
	return op == rule.OpEqual || op == rule.OpAtMost || op == rule.OpAtLeast
}
