package texts

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/postings"
)

const (
	// gramTerms is how many terms all runs of two or three characters share. A
	// title of forty characters holds about a third of them.
	gramTerms = 192
	// mostTerms is where one more term rules out too few rows to pay for itself.
	mostTerms = 12
	// edge stands before a text's first character and after its last.
	edge = utf8.MaxRune + 1

	characterBytes = 32 // in the map from characters to terms
)

// Index finds text within a column. It knows exactly which rows hold each
// character and roughly which hold each run of two or three, and reads only
// the rows that those leave in doubt.
type Index struct {
	column *Column
	terms  *postings.Index // nil if they would have outgrown IndexBytes
	ascii  [utf8.RuneSelf]int
	others map[rune]int // like ascii, each character's term; 0 for none
}

// IndexBytes bounds what an Index adds to a column with so much text.
func IndexBytes(rows int, text int64) int64 {
	return (gramTerms+64)*bitset.Bytes(rows) + text + 256<<10
}

// NewIndex indexes a column.
func NewIndex(column *Column) *Index {
	x := &Index{column: column, terms: postings.New(column.Rows(), gramTerms), others: map[rune]int{}}
	limit := column.Bytes() + IndexBytes(column.Rows(), int64(len(column.Data)))
	for row := range column.Rows() {
		recent := window(edge)
		for _, character := range string(column.At(row)) {
			term := x.termOf(character)
			if term == 0 {
				term = x.newTerm(character)
			}
			recent = recent.push(character)
			x.terms.Add(term, row)
			x.terms.Add(recent.term(2), row)
			x.terms.Add(recent.term(3), row)
		}
		recent = recent.push(edge)
		x.terms.Add(recent.term(2), row)
		x.terms.Add(recent.term(3), row)
		if x.Bytes() > limit {
			return &Index{column: column}
		}
	}
	return x
}

func (x *Index) termOf(character rune) int {
	if character < utf8.RuneSelf {
		return x.ascii[character]
	}
	return x.others[character]
}

func (x *Index) newTerm(character rune) int {
	term := x.terms.NewTerm()
	if character < utf8.RuneSelf {
		x.ascii[character] = term
	} else {
		x.others[character] = term
	}
	return term
}

// window holds the last three characters, in 21 bits each.
type window uint64

func (w window) push(character rune) window { return w<<21 | window(character) }

// term hashes the last two or three characters.
func (w window) term(characters int) int {
	hash := uint64(w) << (64 - 21*characters) >> (64 - 21*characters) * 0x9E3779B97F4A7C15
	hash = (hash ^ hash>>32) * 0xD6E8FEB86659FD93
	return int(hash >> 32 * gramTerms >> 32)
}

// Bytes returns the size of the index and its column.
func (x *Index) Bytes() int64 {
	if x.terms == nil {
		return x.column.Bytes()
	}
	return x.column.Bytes() + x.terms.Bytes() + characterBytes*int64(len(x.others))
}

// Keep removes from a set the rows that do not have text, which is not empty,
// at a place. It overwrites spare.
func (x *Index) Keep(set bitset.Set, place rule.Place, text string, spare bitset.Set) {
	// Broken UTF-8 can match within a character, which the terms do not know.
	if x.terms != nil && utf8.ValidString(text) {
		terms, possible := x.termsOf(place, text)
		if !possible {
			clear(set)
			return
		}
		x.narrow(set, terms, spare)
		if place == rule.Anywhere && utf8.RuneCountInString(text) == 1 && text != string(utf8.RuneError) {
			return
		}
	}
	needle, has := []byte(text), bytes.Contains
	switch place {
	case rule.AtStart:
		has = bytes.HasPrefix
	case rule.AtEnd:
		has = bytes.HasSuffix
	}
	x.column.Keep(set, func(value []byte) bool { return has(value, needle) })
}

// narrow applies terms, a few at a time, until reading the rows that they rule out would be as quick.
func (x *Index) narrow(set bitset.Set, terms []int, spare bitset.Set) {
	const together, wordsPerRow = 3, 32 // a pass over so many words takes as long as reading a row
	before := math.MaxInt
	for i, term := range terms {
		if i > 0 && i%together == 0 {
			left := set.Count()
			if min(left, before-left) <= together*len(set)/wordsPerRow {
				return
			}
			before = left
		}
		x.terms.Keep(set, term, spare)
	}
}

// termsOf returns terms that every match holds, the more telling first.
func (x *Index) termsOf(place rule.Place, text string) (terms []int, possible bool) {
	var rare, triples, pairs, common []int
	characters := []rune(text)
	for _, character := range characters {
		switch term := x.termOf(character); {
		case term == 0:
			return nil, false
		case character < utf8.RuneSelf:
			common = append(common, term)
		default:
			rare = append(rare, term)
		}
	}
	switch place {
	case rule.AtStart:
		characters = slices.Insert(characters, 0, edge)
	case rule.AtEnd:
		characters = append(characters, edge)
	}
	var recent window
	for i, character := range characters {
		if recent = recent.push(character); i >= 1 {
			pairs = append(pairs, recent.term(2))
		}
		if i >= 2 {
			triples = append(triples, recent.term(3))
		}
	}
	for _, term := range slices.Concat(rare, triples, pairs, common) {
		if len(terms) < mostTerms && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms, true
}
