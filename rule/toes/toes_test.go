package toes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// What the queries select is tested on the real engine, in package searchengine.

func sample() *generation.Generation {
	catalogue := tags.NewCatalogue(
		&tags.Tag{Name: "department", Type: tags.String, Storage: tags.DictionaryStorage([]string{"Food", "Toys"})},
		&tags.Tag{Name: "shelf", Type: tags.String, Storage: tags.Storage{Form: tags.Text}},
		&tags.Tag{Name: "title", Type: tags.String, Storage: tags.Storage{Form: tags.Text}, Search: tags.Indexing{Text: true}},
	)
	catalogue.Category = []string{"department", "shelf"}
	return &generation.Generation{Catalogue: catalogue, Indices: []string{"a", "b", "c"}, Leaves: []generation.Leaf{
		{Path: []string{"", ""}, Index: 2}, {Path: []string{"Food", "Milk"}}, {Path: []string{"Food", "Tea"}, Index: 1}, {Path: []string{"Toys", ""}, Index: 1},
	}}
}

func TestOnlyIndicesThatCanMatchAreAsked(t *testing.T) {
	gen := sample()
	for text, want := range map[string]string{
		"":                                       "abc",
		"department = 'Toys'":                    "b",
		"department != 'Food'":                   "bc",
		"department is missing":                  "c",
		"shelf contains 'MIL' and title = 'x'":   "a",
		"shelf < 'N'":                            "a",
		"shelf = 'Milk' or title = 'x'":          "abc",
		"not (shelf = 'Milk' and title = 'x')":   "abc",
		"not (shelf = 'Milk' or title = 'x')":    "bc",
		"department = 'Toys' and shelf = 'Milk'": "",
	} {
		compiled, err := rule.Compile(text, rule.Env{Catalogue: gen.Catalogue})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(Indices(gen, rule.Lower(compiled.Cond)), ""); got != want {
			t.Errorf("%s asks %q, want %q", text, got, want)
		}
	}
}

func TestTooManyClausesAreRefused(t *testing.T) {
	catalogue := sample().Catalogue
	var cond rule.Or
	for i := range maxClauses + 1 {
		cond = append(cond, rule.Match{Tag: catalogue.Lookup("title"), Text: fmt.Sprint(i)})
	}
	if _, err := New(catalogue).Filter(cond[1:]); err != nil {
		t.Errorf("a rule at the limit gives %v", err)
	}
	if _, err := New(catalogue).Filter(cond); err == nil || !strings.Contains(err.Error(), "1025 clauses") {
		t.Errorf("a rule past the limit gives %v", err)
	}
}

func TestTooManyMembersAreRefused(t *testing.T) {
	numbers := roaring.New()
	numbers.AddRange(0, maxMembers)
	translator, pool := New(sample().Catalogue), rule.InSet(members.NewSet(numbers))
	if _, err := translator.Filter(pool); err != nil {
		t.Errorf("a pool at the limit gives %v", err)
	}
	if _, err := translator.Filter(rule.Or{pool, rule.InSet(members.SetOf(1))}); err == nil || !strings.Contains(err.Error(), "262145 members") {
		t.Errorf("pools past the limit give %v", err)
	}
}
