// Package postings records which rows hold each of many terms: as bits for a
// common term, and as gaps between rows for a rare one. What a term is, a list
// item or a few characters, is the caller's business.
package postings

import (
	"math"

	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

const (
	// TermBytes is what a term takes before it has any rows.
	TermBytes = 64
	// RowBytes bounds what each row of a term adds.
	RowBytes = 8

	// A term that one row in commonShare holds is quicker to read as bits.
	commonShare = 32
	// skip is a gap that leads to no row, but on to the next gap.
	skip = math.MaxUint16
)

// Index holds the rows of terms that are numbered from 0.
type Index struct {
	rows  int
	terms []term
	bytes int64
}

type term struct {
	common bitset.Set
	gaps   []uint16
	end    int // one past the last row in gaps
}

// New returns an index over so many rows, whose terms have none yet.
func New(rows, terms int) *Index { return &Index{rows: rows, terms: make([]term, terms)} }

// NewTerm adds a term, and returns its number.
func (x *Index) NewTerm() int {
	x.terms = append(x.terms, term{})
	return len(x.terms) - 1
}

// Add records that a row holds a term. Rows come in order, and may repeat.
func (x *Index) Add(term, row int) {
	if t := &x.terms[term]; t.common != nil {
		t.common.Add(row)
	} else {
		x.addRare(t, row)
	}
}

func (x *Index) addRare(t *term, row int) {
	if row < t.end {
		return
	}
	x.bytes -= 2 * int64(cap(t.gaps))
	gap := row - t.end
	for ; gap >= skip; gap -= skip {
		t.gaps = append(t.gaps, skip)
	}
	t.gaps, t.end = append(t.gaps, uint16(gap)), row+1
	if len(t.gaps) > x.rows/commonShare {
		common := bitset.New(x.rows)
		t.addTo(common)
		*t = term{common: common}
	}
	x.bytes += 2*int64(cap(t.gaps)) + 8*int64(len(t.common))
}

// Bytes returns the index's size.
func (x *Index) Bytes() int64 { return x.bytes + TermBytes*int64(cap(x.terms)) }

// AddTo adds the rows of a term to a set.
func (x *Index) AddTo(set bitset.Set, term int) { x.terms[term].addTo(set) }

// Keep removes from a set the rows that lack a term. It overwrites spare.
func (x *Index) Keep(set bitset.Set, term int, spare bitset.Set) {
	rows := x.terms[term].common
	if rows == nil {
		rows = spare
		clear(rows)
		x.AddTo(rows, term)
	}
	set.And(rows)
}

func (t *term) addTo(set bitset.Set) {
	set.Or(t.common)
	row := 0
	for _, gap := range t.gaps {
		if row += int(gap); gap != skip {
			set.Add(row)
			row++
		}
	}
}
