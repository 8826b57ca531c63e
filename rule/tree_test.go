package rule_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
)

func throughTree(t rapid.TB, text string) string {
	tree, err := rule.ParseTree(text)
	if err != nil {
		t.Fatal(err)
	}
	printed, err := tree.Print()
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return printed
}

func TestARuleSelectsTheSameAfterAnEditorHasHadIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shop := ruletest.Shops().Draw(t, "shop")
		text := shop.Rules().Draw(t, "rule")
		printed := throughTree(t, text)
		want, _ := shop.Select(text)
		got, err := shop.Select(printed)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%s became %s: %v\n%s", text, printed, err, diff)
		}
		if again := throughTree(t, printed); again != printed {
			t.Fatalf("%s became %s", printed, again)
		}
	})
}

func TestATreeKnowsWhereEachPartWasWritten(t *testing.T) {
	text := "title = '😀奶' and not (a or b within 1 day)"
	tree, err := rule.ParseTree(text)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, part := range append(tree.Parts, tree.Parts[1].Parts...) {
		got = append(got, string([]rune(text)[part.Offset:][:part.Length]))
	}
	if diff := cmp.Diff([]string{"title = '😀奶'", "not (a or b within 1 day)", "a", "b within 1 day"}, got); diff != "" {
		t.Error(diff)
	}
	if printed := throughTree(t, text); printed != text {
		t.Errorf("got %s", printed)
	}
}

func TestATreeThatIsNoRuleIsRefused(t *testing.T) {
	number := func(text string) []rule.TreeValue { return []rule.TreeValue{{Kind: "number", Text: text}} }
	for want, part := range map[string]rule.Tree{
		"no value of the kind": {Kind: "test", Tag: "a", Op: "=", Values: number("1 or b")},
		"takes 2":              {Kind: "test", Tag: "a", Op: "between", Values: number("1")},
		"takes 1":              {Kind: "test", Tag: "a", Op: "in"},
		"unknown operator":     {Kind: "test", Tag: "a", Op: "like", Values: number("1")},
		"at least one part":    {Kind: "any"},
		"takes a name":         {Kind: "pool"},
	} {
		if _, err := (rule.Tree{Kind: "all", Parts: []rule.Tree{part}}).Print(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v; want %s", part, err, want)
		}
	}
}
