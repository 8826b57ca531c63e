// Package formula reads the arithmetic that defines one tag by others, and
// writes it as ClickHouse SQL or works it out exactly.
//
// Whether the tags exist and are numbers is for the caller to check.
package formula

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/rule/internal/lex"
	"github.com/assort-dev/assort/tags"
)

// MaxOperators keeps a formula within the depth of expression that ClickHouse allows.
const MaxOperators = 200

// Formula is a parsed formula.
type Formula struct {
	root *node
	tags []string
}

// node is a tag, a number, or an operator. Negation has no left side.
type node struct {
	tag         string
	number      float64
	exact       *big.Rat // the same number
	operator    string
	left, right *node
}

// Parse reads a formula: numbers and tags, with + - * / and brackets. Its error
// is a *rule.Error.
func Parse(text string) (*Formula, error) {
	p := parser{Scanner: lex.Scan(text), positions: map[string]int{}}
	root := p.sum()
	if p.Token.Kind != lex.End {
		p.Expected("+, -, * or / (a tag name with spaces goes in backticks)")
	}
	if err := p.Err(); err != nil {
		return nil, err
	}
	return &Formula{root: root, tags: p.tags}, nil
}

// Tags returns the names that the formula uses, each once, as first written.
func (f *Formula) Tags() []string { return slices.Clone(f.tags) }

// SQL returns a Nullable(Float64) expression that is NULL if any input is, on
// division by zero, and if the result is not finite. Given a name from Tags,
// input returns a Nullable(Float64) expression.
func (f *Formula) SQL(input func(name string) string) string {
	var b strings.Builder
	f.root.write(&b, input)
	return "CAST(ifNotFinite(" + b.String() + ", NULL) AS Nullable(Float64))"
}

var functions = map[string]string{"+": "plus(", "-": "minus(", "*": "multiply(", "/": "divide("}

func (n *node) write(b *strings.Builder, input func(name string) string) {
	switch {
	case n.tag != "":
		b.WriteString(input(n.tag))
	case n.operator == "":
		b.WriteString(strconv.FormatFloat(n.number, 'e', -1, 64))
	case n.left == nil:
		b.WriteString("negate(")
		n.right.write(b, input)
		b.WriteByte(')')
	default:
		before, after := ", ", ")"
		if n.operator == "/" {
			before, after = ", nullIf(", ", 0))"
		}
		b.WriteString(functions[n.operator])
		n.left.write(b, input)
		b.WriteString(before)
		n.right.write(b, input)
		b.WriteString(after)
	}
}

type parser struct {
	lex.Scanner
	tags      []string
	positions map[string]int // in tags, by tags.Key
	operators int
}

func (p *parser) sum() *node     { return p.chain("+", "-", p.product) }
func (p *parser) product() *node { return p.chain("*", "/", p.factor) }

func (p *parser) chain(one, other string, operand func() *node) *node {
	left := operand()
	for p.Token.Is(one) || p.Token.Is(other) {
		operator := p.operator()
		left = &node{operator: operator, left: left, right: operand()}
	}
	return left
}

func (p *parser) operator() string {
	if p.operators++; p.operators > MaxOperators {
		p.Fail(p.Token.Extent, "the formula has more than the limit of %d operators", MaxOperators)
	}
	return p.Take().Value
}

func (p *parser) factor() *node {
	first := p.Token
	switch {
	case first.Is("-"):
		operator := p.operator()
		return &node{operator: operator, right: p.factor()}
	case p.Accept("("):
		p.Descend(first)
		defer p.Ascend()
		inner := p.sum()
		p.Close(first, "+, -, *, /")
		return inner
	case first.Kind == lex.Number:
		number, err := strconv.ParseFloat(p.Take().Value, 64)
		if err != nil {
			p.Fail(first.Extent, "%s is too large for a float", first.Value)
		}
		exact, _ := new(big.Rat).SetString(first.Value)
		return &node{number: number, exact: exact}
	case first.Kind == lex.Word || first.Kind == lex.Name && first.Value != "":
		if p.Take(); p.Token.Is("(") {
			p.Fail(first.Extent, "formulas have no functions, so no %s; use + - * / and brackets", lex.Cite(first.Value))
		}
		return &node{tag: p.use(first.Value)}
	}
	p.Expected(`a tag, a number or "("`)
	return nil
}

// use notes a tag, and returns its first spelling.
func (p *parser) use(name string) string {
	key := tags.Key(name)
	if i, seen := p.positions[key]; seen {
		return p.tags[i]
	}
	p.positions[key] = len(p.tags)
	p.tags = append(p.tags, name)
	return name
}
