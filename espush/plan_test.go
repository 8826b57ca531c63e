package espush

import (
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
)

func unplanned(leafSizes ...uint64) *generation.Generation {
	text, words := tags.Storage{Form: tags.Text}, tags.DictionaryStorage([]string{"a", "b"})
	steps := tags.StepsStorage(big.NewInt(0), big.NewInt(1), 1)
	catalogue := tags.NewCatalogue(
		&tags.Tag{Name: "sku", Type: tags.String, Storage: text}, &tags.Tag{Name: "title", Type: tags.String, Storage: text},
		&tags.Tag{Name: "notes", Type: tags.String, Storage: text}, &tags.Tag{Name: "aisle", Type: tags.Int, Storage: steps},
		&tags.Tag{Name: "brand", Type: tags.String, Storage: words}, &tags.Tag{Name: "colours", Type: tags.List, Storage: words},
		&tags.Tag{Name: "new", Type: tags.Bool, Storage: steps}, &tags.Tag{Name: "price", Type: tags.Decimal, Storage: steps},
	)
	catalogue.Key, catalogue.Title, catalogue.Category = "sku", "title", []string{"aisle"}
	gen := &generation.Generation{Names: generation.Names{Instance: "shop", Build: 7}, Catalogue: catalogue}
	for _, size := range leafSizes {
		gen.Products += size
		gen.Leaves = append(gen.Leaves, generation.Leaf{Source: generation.Tally{Products: size}})
	}
	return gen
}

func TestPlanChoosesWhatToIndex(t *testing.T) {
	var (
		none   tags.Indexing
		packed = tags.Indexing{Packed: true}
		field  = tags.Indexing{Field: true}
		text   = tags.Indexing{Text: true}
		both   = tags.Indexing{Field: true, Text: true}
		inFull = []tags.Indexing{both, both, both, field, field, packed, field, field}
	)
	for name, c := range map[string]struct {
		products uint64
		index    search.Tags
		want     []tags.Indexing
	}{
		"a small catalogue is indexed in full": {92_331, search.Tags{}, inFull},
		"all indexes a large one in full":      {9_000_000, search.Tags{All: true}, inFull},
		"a large one gets the essentials":      {9_000_000, search.Tags{}, []tags.Indexing{field, text, none, field, packed, packed, packed, none}},
		"named tags are indexed in full": {
			9_000_000, search.Tags{Names: []string{"PRICE", "notes", "brand"}},
			[]tags.Indexing{field, text, both, field, field, packed, packed, field},
		},
	} {
		t.Run(name, func(t *testing.T) {
			gen := unplanned(c.products)
			Plan(gen, search.Config{Index: c.index})
			for i, tag := range gen.Catalogue.Tags {
				if tag.Search != c.want[i] {
					t.Errorf("%s is held as %+v, want %+v", tag.Name, tag.Search, c.want[i])
				}
			}
		})
	}
}

func TestLongTextIsIndexedOnlyOnRequest(t *testing.T) {
	for _, asked := range [][]string{nil, {"notes"}} {
		gen := unplanned(100_000)
		for name, size := range map[string]uint64{"sku": 1 << 20, "title": 2 * spareText, "notes": spareText} {
			gen.Catalogue.Lookup(name).TextBytes = size
		}
		Plan(gen, search.Config{Index: search.Tags{Names: asked}})
		for name, want := range map[string]bool{"sku": true, "title": true, "notes": asked != nil} {
			if got := gen.Catalogue.Lookup(name).Search; got != (tags.Indexing{Field: want, Text: want}) {
				t.Errorf("with index %v, %s is held as %+v", asked, name, got)
			}
		}
	}
}

func TestAnAbsentTagToIndexGivesAWarning(t *testing.T) {
	warnings := Plan(unplanned(1), search.Config{Index: search.Tags{Names: []string{"prise"}}})
	if len(warnings) != 1 || !strings.Contains(warnings[0], `search.index: unknown tag "prise"; did you mean "price"?`) {
		t.Errorf("got %v", warnings)
	}
}

func TestPlanSpreadsCategoriesBySize(t *testing.T) {
	gen := unplanned(10, 20, 30, 100, 40)
	Plan(gen, search.Config{ProductsPerIndex: 150})
	if diff := cmp.Diff([]string{"assort-shop-b7-0", "assort-shop-b7-1"}, gen.Indices); diff != "" {
		t.Fatal(diff)
	}
	var loads [2]uint64
	for _, leaf := range gen.Leaves {
		loads[leaf.Index] += leaf.Source.Products
	}
	if loads != [2]uint64{100, 100} {
		t.Errorf("the indices hold %v products", loads)
	}
}
