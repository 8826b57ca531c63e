// Package bitset holds sets of rows as plain bits, and picks the first few of
// them in an order. What a row stands for is the business of package columns.
package bitset

import (
	"iter"
	"math/bits"
)

// Tile is how many words are worked on at a time. Every Set is whole tiles long.
const Tile = 32

// Set has one bit for each row. Sets that meet in an operation are as long.
type Set []uint64

// Words returns the length of a Set for so many rows.
func Words(rows int) int { return (rows + 64*Tile - 1) / (64 * Tile) * Tile }

// Bytes returns the size of a Set for so many rows.
func Bytes(rows int) int64 { return 8 * int64(Words(rows)) }

// New returns an empty Set.
func New(rows int) Set { return make(Set, Words(rows)) }

// Fill makes the set hold the first rows, and no others.
func (s Set) Fill(rows int) {
	for i := range s {
		s[i] = ^uint64(0)
	}
	s.Clip(0, rows)
}

// Clip keeps the rows from first up to end.
func (s Set) Clip(first, end int) {
	clear(s[:first/64])
	if first/64 < len(s) {
		s[first/64] &= ^uint64(0) << (first % 64)
	}
	if end/64 < len(s) {
		s[end/64] &= 1<<(end%64) - 1
		clear(s[end/64+1:])
	}
}

// Add puts a row in the set.
func (s Set) Add(row int) { s[row>>6] |= 1 << (row & 63) }

// Remove takes a row out of the set.
func (s Set) Remove(row int) { s[row>>6] &^= 1 << (row & 63) }

// Has reports whether a row is in the set.
func (s Set) Has(row int) bool { return s[row>>6]>>(row&63)&1 != 0 }

// Count returns the number of rows.
func (s Set) Count() (rows int) {
	for ; len(s) >= 4; s = s[4:] {
		rows += bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) + bits.OnesCount64(s[2]) + bits.OnesCount64(s[3])
	}
	return rows
}

// And keeps the rows that other has too.
func (s Set) And(other Set) {
	for ; len(s) >= 4 && len(other) >= 4; s, other = s[4:], other[4:] {
		s[0], s[1], s[2], s[3] = s[0]&other[0], s[1]&other[1], s[2]&other[2], s[3]&other[3]
	}
}

// AndNot removes the rows of other.
func (s Set) AndNot(other Set) {
	for ; len(s) >= 4 && len(other) >= 4; s, other = s[4:], other[4:] {
		s[0], s[1], s[2], s[3] = s[0]&^other[0], s[1]&^other[1], s[2]&^other[2], s[3]&^other[3]
	}
}

// Or adds the rows of other.
func (s Set) Or(other Set) {
	for ; len(s) >= 4 && len(other) >= 4; s, other = s[4:], other[4:] {
		s[0], s[1], s[2], s[3] = s[0]|other[0], s[1]|other[1], s[2]|other[2], s[3]|other[3]
	}
}

// Rows yields the rows in order.
func (s Set) Rows() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
