package searchdoc

import (
	"cmp"
	"slices"

	"github.com/assort-dev/assort/tags"
)

// fewCodes is the most values that a tag may have and still do without a term
// for the commonest, since a query for that one must name all the others.
const fewCodes = 64

// alphabet spells terms: the ASCII that is neither a space nor escaped in JSON.
const alphabet = "!#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz{|}~"

// Terms spells one packed tag's codes. The code 0 of a single-valued tag, which
// means missing, is spelt like any other.
type Terms struct {
	Last  uint64 // the greatest code
	first uint64 // the number of the term for code 0
	// omitted is the code that is not written, or one past Last.
	omitted uint64
}

// Packing returns the terms of every packed tag, by Field. All codes of all tags
// are numbered in one run, which keeps most terms to two characters.
func Packing(catalogue *tags.Catalogue) map[string]Terms {
	packed := slices.DeleteFunc(slices.Clone(catalogue.Tags), func(tag *tags.Tag) bool { return !tag.Search.Packed })
	// Tags with few codes come first, to get the short terms.
	slices.SortStableFunc(packed, func(a, b *tags.Tag) int { return cmp.Compare(lastCode(a), lastCode(b)) })
	packing := make(map[string]Terms, len(packed))
	next := uint64(0)
	for _, tag := range packed {
		last := lastCode(tag)
		terms := Terms{Last: last, first: next, omitted: last + 1}
		if tag.Type == tags.List {
			terms.omitted = 0
		} else if last <= fewCodes {
			terms.omitted = tag.Storage.Common
		}
		packing[Field(tag)] = terms
		next += last + 1
	}
	return packing
}

func lastCode(tag *tags.Tag) uint64 {
	_, last := tag.Storage.CodeSpan()
	return last
}

// Omitted returns the code that has no term, if there is one. A product has it
// if it has none of the tag's terms.
func (t Terms) Omitted() (code uint64, ok bool) { return t.omitted, t.omitted <= t.Last }

// Term returns the term for a code.
func (t Terms) Term(code uint64) string {
	const base = uint64(len(alphabet))
	var term []byte
	for n := t.first + code + 1; n > 0; n = (n - 1) / base {
		term = append(term, alphabet[(n-1)%base])
	}
	return string(term)
}
