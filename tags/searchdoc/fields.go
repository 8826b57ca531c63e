// Package searchdoc says how a product is laid out in the search engine: the
// names of fields, and the spelling of what goes into them. Writing documents
// (espush) and querying them (rule/toes) both follow it.
//
// A tag is held in up to three ways, as its tags.Indexing says: packed, as terms
// of one shared field; as a field of its own, which can also be sorted by; and
// as folded characters, for substrings.
package searchdoc

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"unicode/utf8"

	"github.com/assort-dev/assort/tags"
)

// The fields of every product. Their names are short because the engine parses,
// logs and for a while stores each document as it was sent.
const (
	KindField   = "j" // the parent-child join
	NumberField = "n" // the product's number
	LeafField   = "l" // its category's position in the generation
	HashField   = "h" // the hash of its key, which reconciliation sums
	PackedField = "p"
)

// The kinds of document.
const (
	Product = "product"
	Live    = "live" // a child of a product
)

// Folded text holds no ASCII capital, so two can mark where it starts and ends.
const (
	TextStart = "S"
	TextEnd   = "E"
)

// Field names the tag's own field.
func Field(tag *tags.Tag) string { return tag.Storage.Column }

// TextField names the field of the tag's folded characters.
func TextField(tag *tags.Tag) string { return "x" + tag.Storage.Column }

// Numbers says how a tag's codes are written in its field, whose numbers are
// signed. A missing value is not written.
type Numbers struct {
	Type  string // of the field
	shift uint64
	past  uint64 // a code above all in use
}

// NumbersOf returns the narrowest Numbers for a coded tag.
func NumbersOf(tag *tags.Tag) Numbers {
	switch _, last := tag.Storage.CodeSpan(); {
	case last < math.MaxInt32:
		return Numbers{Type: "integer", past: last + 1}
	case last < math.MaxUint32:
		return Numbers{Type: "integer", shift: 1 << 31, past: last + 1}
	default:
		return Numbers{Type: "long", shift: 1 << 63, past: last + 1}
	}
}

// Of returns the number that stands for a code.
func (n Numbers) Of(code uint64) int64 { return int64(code - n.shift) }

// Code is the inverse of Of. It takes either result of Last for missing.
func (n Numbers) Code(number int64) uint64 {
	if code := uint64(number) + n.shift; code != n.past {
		return code
	}
	return 0
}

// Last returns a number that sorts after all that are written.
func (n Numbers) Last(descending bool) int64 {
	if descending {
		return n.Of(0)
	}
	return n.Of(n.past)
}

// MaxKeyword is the longest text, in bytes, that a keyword holds whole. Lucene
// refuses a term of more than 32,766.
const MaxKeyword = 32_000

// Keyword returns what a field holds for stored text. Past MaxKeyword that is
// the text's start and a digest of it all, which still tells equal from unequal
// and sorts rightly against every text that is held whole.
func Keyword(text []byte) []byte {
	if len(text) <= MaxKeyword {
		return text
	}
	keep := MaxKeyword
	for keep < len(text) && !utf8.RuneStart(text[keep]) {
		keep++
	}
	digest := sha256.Sum256(text)
	return hex.AppendEncode(text[:keep:keep], digest[:])
}
