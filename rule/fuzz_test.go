package rule_test

import (
	"testing"

	"github.com/assort-dev/assort/rule"
)

// FuzzEditing holds what the editor does with a rule to the rule's meaning.
func FuzzEditing(f *testing.F) {
	for _, seed := range []string{
		"not (price between -1.5 and 1e3 or not brand not in ('Acme', 'O''Neil')) and not not clearance",
		"title not contains '奶' or colours has none ('a') or `rating` is not missing or not rating != .5",
		"((listed within 1 day)) and listed < today - 1 and not in pool 'a' on '2026-03-01'",
		"brand = 'Ac",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if gap := rule.Complete(text, env.Catalogue); gap.Start < 0 || gap.Start > len(text) {
			t.Errorf("a completion starts at %d of %d", gap.Start, len(text))
		}
		tree, err := rule.ParseTree(text)
		if err != nil {
			return
		}
		printed, err := tree.Print()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := rule.Parse(printed); err != nil {
			t.Fatalf("%q: %v", printed, err)
		}
		before, err := rule.Compile(text, env)
		after, errAfter := rule.Compile(printed, env)
		if (err == nil) != (errAfter == nil) {
			t.Fatalf("as written: %v; as %q: %v", err, printed, errAfter)
		}
		if err == nil && rule.Fingerprint(before.Cond) != rule.Fingerprint(after.Cond) {
			t.Errorf("%q means something else", printed)
		}
	})
}

func TestFingerprintOfALongListAllocatesLittle(t *testing.T) {
	in := rule.In{Tag: env.Catalogue.Lookup("title")}
	for range 10_000 {
		in.Values = append(in.Values, "a value")
	}
	if allocations := testing.AllocsPerRun(1, func() { rule.Fingerprint(in) }); allocations > 100 {
		t.Errorf("it took %.0f allocations, so it copies what it has written again and again", allocations)
	}
}
