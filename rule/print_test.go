package rule_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
)

func checkRoundTrip(t rapid.TB, parsed *rule.Rule) {
	again, err := rule.Parse(parsed.String())
	if err != nil {
		t.Fatalf("%s: %v", parsed, err)
	}
	if diff := cmp.Diff(parsed, again, cmpopts.IgnoreTypes(rule.Extent{})); diff != "" {
		t.Fatalf("%s parses to another tree (-first +second):\n%s", parsed, diff)
	}
}

func TestPrintedRuleParsesToTheSameTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parsed, err := rule.Parse(ruletest.Shops().Draw(t, "shop").Rules().Draw(t, "rule"))
		if err != nil {
			t.Fatal(err)
		}
		checkRoundTrip(t, parsed)
	})
}

func TestString(t *testing.T) {
	for name, c := range map[string]struct{ written, printed string }{
		"the empty rule is empty":   {"  ", ""},
		"spelling is made standard": {"a==+1 AND NOT(b<>- 2 Or c=TRUE)", "a = 1 and not (b != -2 or c = true)"},
		"today stays a word":        {"a>=TODAY-3 days and b within 1 days", "a >= today - 3 and b within 1 day"},
		"quotes are doubled":        {"`a``b` not in('O''Neil','')", "`a``b` not in ('O''Neil', '')"},
		"only odd names keep marks": {"`name.en` or `价格` or `3d` or `not` or `1` or `a b`", "name.en or 价格 or 3d or `not` or `1` or `a b`"},
		"keywords serve as tag names": {"days within 2 days and pool and all has all ('a') and in in (1) and today = today and is is missing",
			"days within 2 days and pool and all has all ('a') and in in (1) and today = today and is is missing"},
		"pools are printed": {"NOT IN POOL 'a' or in pool 'b' ON '2026-03-01'", "not in pool 'a' or in pool 'b' on '2026-03-01'"},
	} {
		t.Run(name, func(t *testing.T) {
			parsed, err := rule.Parse(c.written)
			if err != nil {
				t.Fatal(err)
			}
			if got := parsed.String(); got != c.printed {
				t.Errorf("got %s, want %s", got, c.printed)
			}
		})
	}
}

func TestTreeMadeByAProgramGetsItsBrackets(t *testing.T) {
	a := &rule.Test{Tag: "a"}
	either, both := &rule.Junction{Any: true, Nodes: []rule.Node{a, a}}, &rule.Junction{Nodes: []rule.Node{a, a}}
	built := rule.Rule{Root: &rule.Junction{Nodes: []rule.Node{either, &rule.Negation{Node: both}}}}
	if got, want := built.String(), "(a or a) and not (a and a)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
