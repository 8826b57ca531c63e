package rule

import (
	"cmp"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule/internal/lex"
	"github.com/assort-dev/assort/tags"
)

// Env is what gives a rule its meaning.
type Env struct {
	Catalogue *tags.Catalogue
	Today     tags.Date
	Zone      *time.Location // of days, and of times without an offset; nil for UTC
	Pools     Resolver       // nil where a rule may name no pool
}

// Compiled is a checked rule.
type Compiled struct {
	Cond  Cond
	Steps []Step // the top-level `and` conditions; none for the empty rule
}

// Step is one stage of a funnel.
type Step struct {
	Text string // as the user wrote it
	Cond Cond
}

// Compile parses a rule, checks it and puts it in normal form. A fault in
// the rule is an *Error.
func Compile(text string, env Env) (*Compiled, error) {
	rule, err := Parse(text)
	if err != nil {
		return nil, err
	}
	var nodes []Node
	if top, ok := rule.Root.(*Junction); ok && !top.Any {
		nodes = top.Nodes
	} else if rule.Root != nil {
		nodes = []Node{rule.Root}
	}
	env.Zone = cmp.Or(env.Zone, time.UTC)
	c := compiler{Env: env, source: text}
	conds, err := c.nodes(nodes)
	if err != nil {
		return nil, err
	}
	steps := make([]Step, len(nodes))
	for i, node := range nodes {
		at := node.Where()
		steps[i] = Step{Text: text[at.Start:at.End], Cond: conds[i]}
	}
	return &Compiled{Cond: All(conds...), Steps: steps}, nil
}

type compiler struct {
	Env
	source     string
	conditions int
}

func (c *compiler) errorf(at Extent, format string, args ...any) error {
	return lex.Errorf(c.source, at, format, args...)
}

func (c *compiler) nodes(nodes []Node) (conds []Cond, err error) {
	conds = make([]Cond, len(nodes))
	for i, node := range nodes {
		if conds[i], err = c.node(node); err != nil {
			return nil, err
		}
	}
	return conds, nil
}

func (c *compiler) node(node Node) (Cond, error) {
	switch n := node.(type) {
	case *Junction:
		conds, err := c.nodes(n.Nodes)
		return join(n.Any, conds), err
	case *Negation:
		cond, err := c.node(n.Node)
		return negate(cond), err
	case *Brackets:
		return c.node(n.Node)
	case *PoolTest:
		return c.pool(n)
	}
	test := node.(*Test)
	tag := c.Catalogue.Lookup(test.Tag)
	if tag == nil {
		return nil, c.errorf(test.TagAt, "unknown tag %s%s", lex.Cite(test.Tag), suggest.Hint(test.Tag, c.Catalogue.Names()))
	}
	if advice := misuse(tag, test.Op); advice != nil {
		return nil, c.errorf(test.Extent, "%s is %s; %s", lex.Cite(tag.Name), fault.Say(kinds[tag.Type].noun), advice)
	}
	if err := c.count(test.Extent, 1); err != nil {
		return nil, err
	}
	cond, err := c.test(tag, test)
	if test.Negated != (test.Op == OpNotEqual || test.Op == OpHasNone || test.Op == OpMissing) {
		cond = negate(cond)
	}
	return cond, err
}

// count holds the limit where one list becomes many conditions.
func (c *compiler) count(at Extent, conditions int) error {
	if c.conditions += conditions; c.conditions > MaxConditions {
		return c.errorf(at, tooManyConditions+`; each value of "has all" counts as one, as does each day in a list for a time tag`)
	}
	return nil
}

// misuse says what would work, if the operator does not suit the tag.
func misuse(tag *tags.Tag, op Op) *fault.Phrase {
	has := op == OpHasAny || op == OpHasAll || op == OpHasNone
	_, search := places[op]
	switch {
	case op == OpMissing:
	case tag.Type == tags.List:
		if !has {
			return fault.Say(`test it with "has any", "has all" or "has none", as in %s has any ('red')`, QuoteName(tag.Name))
		}
	case has:
		return fault.Say(`%q is for lists, so use =, "in" or "not in"`, op)
	case op == OpFlag && tag.Type != tags.Bool:
		return fault.Say("only a true-or-false tag can stand alone, so compare it with a value, or write %s is not missing", QuoteName(tag.Name))
	case tag.Type == tags.Bool && op != OpFlag && op != OpEqual && op != OpNotEqual && op != OpIn:
		return fault.Say("test it by its name alone, or with = true or = false")
	case search && tag.Type != tags.String:
		return fault.Say(`%q is for text, so use =, <, >, "between" or "in"`, op)
	case op == OpWithin && tag.Type != tags.Day && tag.Type != tags.Time:
		return fault.Say(`"within" is for dates and times, so use =, <, >, "between" or "in"`)
	}
	return nil
}

var places = map[Op]Place{OpContains: Anywhere, OpStartsWith: AtStart, OpEndsWith: AtEnd}

// test returns the positive sense of a test: = for !=, and so on.
func (c *compiler) test(tag *tags.Tag, test *Test) (Cond, error) {
	values := test.Values
	switch test.Op {
	case OpFlag:
		return In{tag, []tags.Value{true}}, nil
	case OpMissing:
		return Present{tag}, nil
	case OpContains, OpStartsWith, OpEndsWith:
		return Match{tag, places[test.Op], tags.Fold(norm.NFC.String(values[0].Text))}, nil
	case OpEqual, OpNotEqual, OpIn, OpHasAny, OpHasNone, OpHasAll:
		return c.membership(tag, test)
	case OpWithin:
		values = []Literal{{Kind: TodayLiteral, Days: -values[0].Days}, {Kind: TodayLiteral}}
	}
	first, err := c.resolve(tag, values[0])
	if err != nil {
		return nil, err
	}
	switch test.Op {
	case OpLess:
		return between(tag, belowAll, first.from), nil
	case OpAtMost:
		return between(tag, belowAll, first.end(tag)), nil
	case OpGreater:
		return between(tag, first.end(tag), aboveAll), nil
	case OpAtLeast:
		return between(tag, first.from, aboveAll), nil
	}
	last, err := c.resolve(tag, values[1])
	if err != nil {
		return nil, err
	}
	return between(tag, first.from, last.end(tag)), nil
}

func (c *compiler) membership(tag *tags.Tag, test *Test) (Cond, error) {
	var parts []Cond
	values := make([]tags.Value, 0, len(test.Values))
	for _, literal := range test.Values {
		switch meant, err := c.resolve(tag, literal); {
		case err != nil:
			return nil, err
		case test.Op == OpHasAll:
			parts = append(parts, In{tag, []tags.Value{meant.from.value}})
		case meant.single:
			values = append(values, meant.from.value)
		default:
			if run := between(tag, meant.from, meant.to); run != Const(false) {
				parts = append(parts, run)
			}
		}
	}
	if err := c.count(test.Extent, max(0, len(parts)-1)); err != nil {
		return nil, err
	}
	if len(values) > 0 {
		parts = append(parts, In{tag, sortedSet(values)})
	}
	return join(test.Op != OpHasAll, parts), nil
}

func between(tag *tags.Tag, from, to bound) Cond {
	switch {
	case from.beyond > 0 || to.beyond < 0:
		return Const(false)
	case from.value == nil && to.value == nil:
		return Present{tag}
	case from.value != nil && to.value != nil && tags.Compare(from.value, to.value) >= 0:
		return Const(false)
	}
	return Range{tag, from.value, to.value}
}
