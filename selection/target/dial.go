package target

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// dial is the one bound of a rule that may be moved.
type dial struct {
	gen           *generation.Generation
	tag           *tags.Tag
	keep          string
	test          rule.Test
	before, after string // the rule's text around the test
}

// keeps gives the end that each operator with a bound keeps; between has two.
var keeps = map[rule.Op]string{
	rule.OpAtLeast: Highest, rule.OpGreater: Highest, rule.OpWithin: Highest,
	rule.OpAtMost: Lowest, rule.OpLess: Lowest, rule.OpBetween: "",
}

func onScale(tag *tags.Tag) bool {
	return tag.Type.Numeric() || tag.Type == tags.Day || tag.Type == tags.Time
}

// findDial takes a request whose rule compiles.
func findDial(gen *generation.Generation, request TargetRequest) (*dial, error) {
	if request.Keep != "" && request.Keep != Highest && request.Keep != Lowest {
		return nil, fault.Invalid("keep is %.40q; use %s or %s", request.Keep, Highest, Lowest)
	}
	parsed, err := rule.Parse(request.Rule)
	if err != nil {
		return nil, err
	}
	d := &dial{gen: gen, keep: request.Keep}
	if request.Tag != "" {
		if d.tag, err = gen.Catalogue.Find(request.Tag); err != nil {
			return nil, fault.Invalid("tag: %w", err)
		} else if !onScale(d.tag) {
			return nil, fault.Invalid("tag: %q is a %s; a threshold needs a number, date or time", d.tag.Name, d.tag.Type)
		}
	}
	movable := movableTests(gen.Catalogue, parsed.Root)
	chosen := slices.DeleteFunc(slices.Clone(movable), func(test *rule.Test) bool {
		return d.tag != nil && gen.Catalogue.Lookup(test.Tag) != d.tag ||
			d.keep != "" && cmp.Or(keeps[test.Op], d.keep) != d.keep ||
			request.Condition != "" && !spells(request.Condition, test)
	})
	switch {
	case len(chosen) == 1 || len(chosen) > 1 && request.Condition != "":
		test := chosen[0]
		d.test, d.tag, d.keep = *test, gen.Catalogue.Lookup(test.Tag), cmp.Or(d.keep, keeps[test.Op])
		d.before, d.after = request.Rule[:test.Start], request.Rule[test.End:]
	case len(chosen) > 1:
		return nil, fault.Invalid("say which condition to move: %s", listTests(chosen))
	case request.Condition != "" && len(movable) > 0:
		return nil, fault.Invalid("condition: %.80q is no threshold of the rule that can be moved that way; there are %s", request.Condition, listTests(movable))
	case d.tag == nil || request.Condition != "":
		return nil, fault.Invalid("the rule has no threshold to move among its top-level conditions; give a tag, and whether to keep the %s or %s, to add one", Highest, Lowest)
	default:
		d.test = rule.Test{Tag: d.tag.Name, Values: make([]rule.Literal, 1)}
		if top, ok := parsed.Root.(*rule.Junction); ok && top.Any {
			d.before = "(" + strings.TrimSpace(request.Rule) + ") and "
		} else if parsed.Root != nil {
			d.before = strings.TrimSpace(request.Rule) + " and "
		}
	}
	if d.keep == "" {
		return nil, fault.Invalid("say whether to keep the %s or the %s values of %q", Highest, Lowest, d.tag.Name)
	}
	return d, nil
}

// movableTests returns the bounds that every match of a rule has to meet.
func movableTests(catalogue *tags.Catalogue, node rule.Node) (tests []*rule.Test) {
	switch node := node.(type) {
	case *rule.Brackets:
		return movableTests(catalogue, node.Node)
	case *rule.Junction:
		for i := 0; i < len(node.Nodes) && !node.Any; i++ {
			tests = append(tests, movableTests(catalogue, node.Nodes[i])...)
		}
	case *rule.Test:
		if _, bounded := keeps[node.Op]; bounded && !node.Negated && onScale(catalogue.Lookup(node.Tag)) {
			return []*rule.Test{node}
		}
	}
	return tests
}

func spell(test *rule.Test) string { return (&rule.Rule{Root: test}).String() }

// spells reports whether text is a test, whatever its spaces, brackets and letter case.
func spells(text string, test *rule.Test) bool {
	parsed, err := rule.Parse(text)
	return err == nil && strings.EqualFold(strings.Trim(parsed.String(), "()"), spell(test))
}

func listTests(tests []*rule.Test) string {
	texts := make([]string, len(tests))
	for i, test := range tests {
		texts[i] = fmt.Sprintf("%q", spell(test))
	}
	return strings.Join(texts, ", ")
}

// moved returns which of the test's values is the bound.
func (d *dial) moved() int {
	if d.test.Op == rule.OpBetween && d.keep == Lowest {
		return 1
	}
	return 0
}

// opened returns the rule with the bound as loose as can be.
func (d *dial) opened() string {
	test := rule.Test{Tag: d.test.Tag, Op: rule.OpMissing, Negated: true}
	switch {
	case d.test.Op == rule.OpWithin:
		test = rule.Test{Tag: test.Tag, Op: rule.OpAtMost, Values: []rule.Literal{{Kind: rule.TodayLiteral}}}
	case d.test.Op == rule.OpBetween && d.keep == Highest:
		test = rule.Test{Tag: test.Tag, Op: rule.OpAtMost, Values: d.test.Values[1:]}
	case d.test.Op == rule.OpBetween:
		test = rule.Test{Tag: test.Tag, Op: rule.OpAtLeast, Values: d.test.Values[:1]}
	}
	return d.before + spell(&test) + d.after
}
