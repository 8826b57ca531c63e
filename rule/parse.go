package rule

import (
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule/internal/lex"
)

// Parse reads a rule's syntax. Its error is an *Error.
func Parse(text string) (*Rule, error) { return ParseWith(text, nil) }

// ParseWith is Parse with an extension, which may be nil, and whose nodes only its maker can use.
func ParseWith(text string, extension Extension) (*Rule, error) {
	p := parser{Scanner: lex.Scan(text), extension: extension}
	rule := &Rule{}
	if p.Token.Kind != lex.End {
		rule.Root = p.junction(true)
	}
	if p.Token.Is(")") {
		p.Fail(p.Token.Extent, "this bracket closes nothing; remove it")
	} else if p.Token.Kind != lex.End {
		p.Expected(`"and" or "or"`)
	}
	if err := p.Err(); err != nil {
		return nil, err
	}
	return rule, nil
}

type parser struct {
	lex.Scanner
	extension          Extension
	conditions, values int
}

func (p *parser) since(start int) Extent { return Extent{Start: start, End: p.LastEnd} }

// junction reads nodes joined by `or`, or by the tighter `and`.
func (p *parser) junction(or bool) Node {
	start, word := p.Token.Start, junctionWord(or)
	var nodes []Node
	for {
		var node Node
		if or {
			node = p.junction(false)
		} else {
			node = p.operand()
		}
		switch {
		case p.Accept(word):
			nodes = append(nodes, node)
		case nodes == nil:
			return node
		default:
			return &Junction{Extent: p.since(start), Any: or, Nodes: append(nodes, node)}
		}
	}
}

func junctionWord(or bool) string {
	if or {
		return "or"
	}
	return "and"
}

// reserved reports whether a token could never be told from a tag of that name.
func reserved(t lex.Token) bool { return t.Is("and") || t.Is("or") || t.Is("not") }

func (p *parser) operand() Node {
	if p.extension != nil && !p.Token.Is("not") {
		if node := p.extension(&p.Scanner); node != nil {
			return node
		}
	}
	first := p.Token
	switch {
	case p.Accept("not"):
		p.Descend(first)
		defer p.Ascend()
		node := p.operand()
		return &Negation{Extent: p.since(first.Start), Node: node}
	case p.Accept("("):
		p.Descend(first)
		defer p.Ascend()
		node := p.junction(true)
		p.Close(first, `"and", "or"`)
		return &Brackets{Extent: p.since(first.Start), Node: node}
	case first.Kind != lex.Name && (first.Kind != lex.Word || reserved(first)):
		p.Expected("a condition that starts with a tag, such as price < 10")
		return nil
	}
	if p.conditions++; p.conditions > MaxConditions {
		p.Fail(first.Extent, tooManyConditions+"; put many values of one tag in a list: tag in (...)")
	}
	if first.Is("in") && p.Peek().Is("pool") {
		return p.poolTest()
	}
	p.Take()
	test := &Test{Tag: first.Value, TagAt: first.Extent}
	p.predicate(test)
	test.Extent = p.since(first.Start)
	return test
}

const tooManyConditions = "the rule has more than the limit of 1,000 conditions"

func (p *parser) poolTest() Node {
	start := p.Take().Start
	p.Take()
	test := &PoolTest{Pool: p.text("the pool's name in single quotes")}
	if p.Accept("on") {
		day := p.text("a day such as '2026-03-01'")
		test.Day = &day
	}
	test.Extent = p.since(start)
	return test
}

var comparisons = map[string]Op{
	"=": OpEqual, "==": OpEqual, "!=": OpNotEqual, "<>": OpNotEqual,
	"<": OpLess, "<=": OpAtMost, ">": OpGreater, ">=": OpAtLeast,
}

// predicate reads all that follows a test's tag.
func (p *parser) predicate(test *Test) {
	if op, ok := Comparison(p.Token); ok {
		p.Take()
		test.Op, test.Values = op, []Literal{p.literal()}
		return
	}
	if p.Accept("is") {
		test.Op, test.Negated = OpMissing, p.Accept("not")
		p.expect("missing", `"is missing" or "is not missing" (compare values with = or !=)`)
		return
	}
	if p.Token.Kind == lex.End || p.Token.Is("and") || p.Token.Is("or") || p.Token.Is(")") {
		return
	}
	test.Negated = p.Accept("not")
	switch {
	case p.Accept("in"):
		test.Op, test.Values = OpIn, p.list()
	case p.Accept("between"):
		low := p.literal()
		p.expect("and", `"and", as in between 10 and 20`)
		test.Op, test.Values = OpBetween, []Literal{low, p.literal()}
	case p.Accept("contains"):
		test.Op, test.Values = OpContains, p.searchText()
	case p.Accept("starts"):
		p.expect("with", `"starts with"`)
		test.Op, test.Values = OpStartsWith, p.searchText()
	case p.Accept("ends"):
		p.expect("with", `"ends with"`)
		test.Op, test.Values = OpEndsWith, p.searchText()
	case p.Accept("has"):
		test.Op = p.quantifier()
		test.Values = p.list()
	case p.Accept("within"):
		test.Op, test.Values = OpWithin, []Literal{p.days()}
		if !p.Accept("day") {
			p.expect("days", `"days"`)
		}
	default:
		p.refuseOperator(test)
	}
}

var wordOperators = []string{
	string(OpIn), string(OpBetween), string(OpContains), string(OpStartsWith), string(OpEndsWith),
	string(OpHasAny), string(OpWithin), string(OpMissing),
}

func (p *parser) refuseOperator(test *Test) {
	found := p.Token
	switch hint := suggest.Hint(found.Value, wordOperators); {
	case found.Is("like") || found.Is("ilike") || found.Is("matches"):
		p.Fail(found.Extent, `rules have no patterns, so no %q; use "contains", "starts with" or "ends with"`, found.Value)
	case found.Kind == lex.Word && hint != "":
		p.Fail(found.Extent, "unknown operator %s%s", lex.Cite(found.Value), hint)
	case test.Negated:
		p.Expected(`"in", "between", "contains", "starts with", "ends with" or "within" after "not"`)
	case found.Kind == lex.Word || found.Is("-") && found.Start == test.TagAt.End:
		p.Fail(found.Extent, "expected an operator after %s, but found %s; a tag name with spaces or signs goes in backticks (`unit price`)",
			lex.Cite(test.Tag), lex.Cite(found.Value))
	case found.Is("+") || found.Is("-") || found.Is("*") || found.Is("/"):
		p.Fail(found.Extent, "rules have no arithmetic; give a tag a formula in the config, and test that tag")
	default:
		p.Expected(`an operator such as =, <, "in" or "contains" after %s`, lex.Cite(test.Tag))
	}
}

func (p *parser) expect(word, what string) {
	if !p.Accept(word) {
		p.Expected(what)
	}
}

func (p *parser) quantifier() Op {
	switch {
	case p.Accept("all"):
		return OpHasAll
	case p.Accept("none"):
		return OpHasNone
	}
	p.expect("any", `"any", "all" or "none", as in has any ('red', 'blue')`)
	return OpHasAny
}
