package espush

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
)

const (
	// smallCatalogue is the most cells (products × tags) at which every tag is
	// indexed in full unasked.
	smallCatalogue = 20_000_000
	// spareText is the most bytes of free text that are indexed unasked, besides
	// the title. Descriptions would otherwise take most of a build's time.
	spareText  = 32 << 20
	maxIndices = 256
)

// Plan decides what the search engine holds of each tag, and which index holds
// each category. It writes that into gen, so it must come before gen is shared.
// Tags come and go, so one that the config names and gen lacks only gives a warning.
func Plan(gen *generation.Generation, config search.Config) (warnings []string) {
	config = config.WithDefaults()
	warnings = chooseIndexing(gen, config.Index)
	size := uint64(config.ProductsPerIndex)
	count := max(1, min(int((gen.Products+size-1)/size), len(gen.Leaves), maxIndices))
	gen.PlannedIndices = count
	gen.Indices = indexNames(gen, config.Prefix, "")
	spread(gen.Leaves, count)
	return warnings
}

func indexNames(gen *generation.Generation, prefix, suffix string) []string {
	names := make([]string, gen.PlannedIndices)
	for i := range names {
		names[i] = fmt.Sprintf("%s%d-%d%s", nameStart(prefix, gen.Names.Instance), gen.Names.Build, i, suffix)
	}
	return names
}

// nameStart is how the names of an instance's indices start. The build and the
// index's position follow, and for one that was made late, the time.
func nameStart(prefix, instance string) string { return prefix + "-" + instance + "-b" }

func chooseIndexing(gen *generation.Generation, wanted search.Tags) (warnings []string) {
	catalogue := gen.Catalogue
	inFull := map[*tags.Tag]bool{}
	for _, name := range wanted.Names {
		tag, err := catalogue.Find(name)
		if err != nil {
			warnings = append(warnings, "search.index: "+err.Error())
		}
		inFull[tag] = true
	}
	small, spare := gen.Products*uint64(len(catalogue.Tags)) <= smallCatalogue, int64(spareText)
	shortestFirst := func(a, b *tags.Tag) int { return cmp.Compare(a.TextBytes, b.TextBytes) }
	for _, tag := range slices.SortedStableFunc(slices.Values(catalogue.Tags), shortestFirst) {
		named := func(name string) bool { return catalogue.Lookup(name) == tag }
		coded, affordable := tag.Storage.Coded(), small
		text := tag.Storage.Form == tags.Text && tag.Type == tags.String
		if text && !named(catalogue.Title) && !inFull[tag] {
			spare -= int64(tag.TextBytes)
			affordable = small && spare >= 0
		}
		switch {
		case coded && tag.Type == tags.List:
			tag.Search = tags.Indexing{Packed: true}
		case wanted.All || affordable || inFull[tag]:
			tag.Search = tags.Indexing{Field: true, Text: text}
		case coded && (tag.Type == tags.Bool || tag.Storage.Form == tags.Dictionary):
			tag.Search = tags.Indexing{Packed: true}
		default:
			tag.Search = tags.Indexing{
				Field: named(catalogue.Key) || slices.ContainsFunc(catalogue.Category, named),
				Text:  text && named(catalogue.Title),
			}
		}
	}
	return warnings
}

// spread puts each leaf, largest first, into the index that holds least so far.
func spread(leaves []generation.Leaf, indices int) {
	bySize := make([]*generation.Leaf, len(leaves))
	for i := range leaves {
		bySize[i] = &leaves[i]
	}
	slices.SortStableFunc(bySize, func(a, b *generation.Leaf) int { return cmp.Compare(b.Source.Products, a.Source.Products) })
	loads := make([]uint64, indices)
	for _, leaf := range bySize {
		leaf.Index = slices.Index(loads, slices.Min(loads))
		loads[leaf.Index] += leaf.Source.Products
	}
}
