package rule

import (
	"fmt"
	"strings"

	"github.com/assort-dev/assort/rule/internal/lex"
)

// String returns the rule in its standard spelling, which parses to the same tree.
func (r *Rule) String() string {
	var b strings.Builder
	writeNode(&b, r.Root)
	return b.String()
}

func writeNode(b *strings.Builder, node Node) {
	switch n := node.(type) {
	case *Junction:
		for i, child := range n.Nodes {
			if i > 0 {
				b.WriteString(" " + junctionWord(n.Any) + " ")
			}
			writeOperand(b, child, n.Any)
		}
	case *Negation:
		b.WriteString("not ")
		writeOperand(b, n.Node, false)
	case *Brackets:
		b.WriteByte('(')
		writeNode(b, n.Node)
		b.WriteByte(')')
	case *PoolTest:
		b.WriteString("in pool " + n.Pool.String())
		if n.Day != nil {
			b.WriteString(" on " + n.Day.String())
		}
	case *Test:
		writeTest(b, n)
	}
}

// writeOperand adds the brackets that a tree made by a program may lack.
func writeOperand(b *strings.Builder, node Node, underOr bool) {
	if inner, ok := node.(*Junction); ok && (inner.Any || !underOr) {
		node = &Brackets{Node: node}
	}
	writeNode(b, node)
}

func writeTest(b *strings.Builder, t *Test) {
	not := ""
	if t.Negated {
		not = "not "
	}
	name := QuoteName(t.Tag)
	switch t.Op {
	case OpFlag:
		b.WriteString(not + name)
	case OpMissing:
		b.WriteString(name + " is " + not + "missing")
	case OpBetween:
		fmt.Fprintf(b, "%s %sbetween %s and %s", name, not, t.Values[0], t.Values[1])
	case OpWithin:
		fmt.Fprintf(b, "%s %swithin %s day", name, not, t.Values[0])
		if t.Values[0].Days != 1 {
			b.WriteByte('s')
		}
	case OpContains, OpStartsWith, OpEndsWith:
		fmt.Fprintf(b, "%s %s%s %s", name, not, t.Op, t.Values[0])
	case OpIn, OpHasAny, OpHasAll, OpHasNone:
		values := make([]string, len(t.Values))
		for i, value := range t.Values {
			values[i] = value.String()
		}
		fmt.Fprintf(b, "%s %s%s (%s)", name, not, t.Op, strings.Join(values, ", "))
	default:
		fmt.Fprintf(b, "%s%s %s %s", not, name, t.Op, t.Values[0])
	}
}

func (l Literal) String() string {
	switch {
	case l.Kind == TextLiteral:
		return QuoteText(l.Text)
	case l.Kind != TodayLiteral:
		return l.Text
	case l.Days < 0:
		return fmt.Sprintf("today - %d", -l.Days)
	case l.Days > 0:
		return fmt.Sprintf("today + %d", l.Days)
	}
	return "today"
}

// QuoteName returns a tag's name as a rule writes it: in backticks if it needs them.
func QuoteName(name string) string {
	if lex.IsWord(name) && !reserved(lex.Token{Kind: lex.Word, Value: name}) {
		return name
	}
	return lex.Quote(name, "`")
}

// QuoteText returns text as a rule writes it.
func QuoteText(text string) string { return lex.Quote(text, "'") }
