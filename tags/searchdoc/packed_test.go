package searchdoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assort-dev/assort/tags"
)

func TestEveryCodeHasATermOfItsOwn(t *testing.T) {
	catalogue := tags.NewCatalogue()
	for i, codes := range []int{20_000, 2, 0, 91, 3} {
		storage := tags.Storage{Column: fmt.Sprint("t", i), Form: tags.Dictionary, Dictionary: make([]string, codes)}
		catalogue.Add(&tags.Tag{Name: storage.Column, Type: tags.String, Storage: storage, Search: tags.Indexing{Packed: true}})
	}
	seen := map[string]bool{}
	for field, terms := range Packing(catalogue) {
		for code := range terms.Last + 1 {
			term := terms.Term(code)
			if seen[term] || term == "" || strings.ContainsAny(term, ` "\`) || terms.Last < 100 && len(term) > 2 {
				t.Fatalf("code %d of %s is spelt %q", code, field, term)
			}
			seen[term] = true
		}
	}
	if len(seen) != 20_101 {
		t.Errorf("there are %d terms, want one for each code and each tag's missing value", len(seen))
	}
}
