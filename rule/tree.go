package rule

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule/internal/lex"
)

// The kinds of Tree.
const (
	treeAll  = "all"
	treeAny  = "any"
	treeTest = "test"
	treePool = "pool"
)

// Tree is a rule, or a part of one, in the shape that a visual editor has:
// groups of conditions, any of which may be negated.
type Tree struct {
	Kind   string      `json:"kind" enum:"all,any,test,pool" doc:"A group joined by and, a group joined by or, a test of a tag, or in pool. The root is a group."`
	Not    bool        `json:"not,omitempty" doc:"Whether it is negated."`
	Parts  []Tree      `json:"parts,omitempty" doc:"Of a group. Only the root may have none."`
	Tag    string      `json:"tag,omitempty" doc:"Of a test."`
	Op     Op          `json:"op,omitempty" doc:"Of a test: =, !=, <, <=, >, >=, between, in, contains, starts with, ends with, has any, has all, has none, within or is missing. Absent for a true-or-false tag by itself."`
	Values []TreeValue `json:"values,omitempty" doc:"Of a test. For in pool: the pool's name, and then the day if there is one."`
	Offset int         `json:"offset,omitempty" doc:"Where it starts in the text, in code points from 0. Printing ignores it."`
	Length int         `json:"length,omitempty" doc:"How long it is in the text, in code points. Printing ignores it."`
}

// TreeValue is a value as it is written.
type TreeValue struct {
	Kind string `json:"kind" enum:"text,number,bool,today" doc:"Dates and times are text."`
	Text string `json:"text" doc:"Text without its quotes, a number's digits, true or false, or the days after today."`
}

// valueKinds names each LiteralKind.
var valueKinds = []string{TextLiteral: "text", NumberLiteral: "number", BoolLiteral: "bool", TodayLiteral: "today"}

// ParseTree is Parse, for an editor.
func ParseTree(text string) (Tree, error) {
	rule, err := Parse(text)
	if err != nil {
		return Tree{}, err
	}
	return (&outliner{text: text}).group(rule.Root, Extent{End: len(text)}), nil
}

// outliner visits nodes in the order of the text, so it counts code points only once.
type outliner struct {
	text          string
	bytes, points int
}

func (o *outliner) upTo(end int) int {
	o.points += utf8.RuneCountInString(o.text[o.bytes:end])
	o.bytes = end
	return o.points
}

func (o *outliner) group(node Node, at Extent) Tree {
	tree, nodes := Tree{Kind: treeAll, Offset: o.upTo(at.Start)}, []Node{node}
	if junction, ok := node.(*Junction); ok {
		if nodes = junction.Nodes; junction.Any {
			tree.Kind = treeAny
		}
	}
	for _, part := range nodes {
		if part != nil {
			tree.Parts = append(tree.Parts, o.part(part))
		}
	}
	tree.Length = o.upTo(at.End) - tree.Offset
	return tree
}

func (o *outliner) part(node Node) (tree Tree) {
	start := o.upTo(node.Where().Start)
	switch n := node.(type) {
	case *Junction:
		tree = o.group(n, n.Extent)
	case *Brackets:
		tree = o.group(n.Node, n.Extent)
	case *Negation:
		tree = o.part(n.Node)
		tree.Not = !tree.Not
	case *PoolTest:
		tree = Tree{Kind: treePool, Values: treeValues(n.Pool)}
		if n.Day != nil {
			tree.Values = treeValues(n.Pool, *n.Day)
		}
	case *Test:
		tree = Tree{Kind: treeTest, Tag: n.Tag, Op: n.Op, Not: n.Negated, Values: treeValues(n.Values...)}
	}
	tree.Offset, tree.Length = start, o.upTo(node.Where().End)-start
	return tree
}

func treeValues(literals ...Literal) (values []TreeValue) {
	for _, literal := range literals {
		if literal.Kind == TodayLiteral {
			literal.Text = strconv.Itoa(literal.Days)
		}
		values = append(values, TreeValue{Kind: valueKinds[literal.Kind], Text: literal.Text})
	}
	return values
}

// Print returns the tree as a rule, in its standard spelling.
func (t Tree) Print() (string, error) {
	if (t.Kind == treeAll || t.Kind == treeAny) && len(t.Parts) == 0 && !t.Not {
		return "", nil
	}
	root, err := t.node(0)
	if err != nil {
		return "", err
	}
	if brackets, ok := root.(*Brackets); ok {
		root = brackets.Node
	}
	return (&Rule{Root: root}).String(), nil
}

func (t Tree) node(depth int) (node Node, err error) {
	literals := make([]Literal, len(t.Values))
	for i, value := range t.Values {
		if literals[i], err = value.literal(); err != nil {
			return nil, err
		}
	}
	switch {
	case t.Kind == treeTest:
		return t.test(literals)
	case t.Kind != treePool:
		node, err = t.brackets(depth)
	case len(literals) == 1:
		node = &PoolTest{Pool: literals[0]}
	case len(literals) == 2:
		node = &PoolTest{Pool: literals[0], Day: &literals[1]}
	default:
		err = fault.Invalid("in pool takes a name and perhaps a day, not %d values", len(literals))
	}
	if t.Not {
		node = &Negation{Node: node}
	}
	return node, err
}

func (t Tree) brackets(depth int) (_ Node, err error) {
	if len(t.Parts) == 0 {
		return nil, fault.Invalid("a group inside a rule needs at least one part")
	}
	if depth > MaxDepth {
		return nil, fault.Invalid("groups are nested past the limit of %d levels", MaxDepth)
	}
	junction := &Junction{Any: t.Kind == treeAny, Nodes: make([]Node, len(t.Parts))}
	for i, part := range t.Parts {
		if junction.Nodes[i], err = part.node(depth + 1); err != nil {
			return nil, err
		}
	}
	return &Brackets{Node: junction}, nil
}

func (t Tree) test(literals []Literal) (Node, error) {
	want := 1
	switch t.Op {
	case OpFlag, OpMissing:
		want = 0
	case OpBetween:
		want = 2
	case OpIn, OpHasAny, OpHasAll, OpHasNone:
		want = max(1, len(literals))
	case OpEqual, OpNotEqual, OpLess, OpAtMost, OpGreater, OpAtLeast, OpContains, OpStartsWith, OpEndsWith, OpWithin:
	default:
		return nil, fault.Invalid("the test of %s has the unknown operator %s", lex.Cite(t.Tag), lex.Cite(string(t.Op)))
	}
	if len(literals) != want {
		return nil, fault.Invalid("the test of %s has %d values, and %q takes %d", lex.Cite(t.Tag), len(literals), t.Op, want)
	}
	return &Test{Tag: t.Tag, Op: t.Op, Negated: t.Not, Values: literals}, nil
}

// literal lets the parser judge whatever is printed without quotes, so that no value can become syntax.
func (v TreeValue) literal() (Literal, error) {
	kind := LiteralKind(slices.Index(valueKinds, v.Kind))
	if kind == TextLiteral {
		return Literal{Kind: kind, Text: v.Text}, nil
	}
	if days, err := strconv.Atoi(v.Text); err == nil && kind == TodayLiteral {
		return Literal{Kind: kind, Days: days}, nil
	}
	p := parser{Scanner: lex.Scan(v.Text)}
	literal := p.literal()
	if p.Err() != nil || p.Token.Kind != lex.End || literal.Kind != kind {
		return Literal{}, fault.Invalid("%s is no value of the kind %s", lex.Cite(v.Text), lex.Cite(v.Kind))
	}
	literal.Days, _ = strconv.Atoi(literal.Text) // for within, which says day or days
	return literal, nil
}
