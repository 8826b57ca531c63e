// Package sliced holds a column of codes as bit planes, so that one machine
// word tests 64 rows and a test reads only the planes that decide it.
//
// The planes hold labels, which sort as the codes do. Code 0 means missing.
// What other codes mean is the business of package tags.
package sliced

import (
	"math/bits"
	"slices"

	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

// Code is any width in which codes are stored.
type Code interface {
	uint8 | uint16 | uint32 | uint64
}

// Column has a code for each row. It never changes.
type Column struct {
	words, planes   int
	least, greatest uint64   // of the labels that rows have
	data            []uint64 // plane after plane, the least significant first
	codes           []uint64 // by label, never falling; nil if each label is its code
	scale           scale    // unless there are codes, what a label is the code of instead
}

// New slices a column, and overwrites codes as it goes.
func New[T Code](codes []T) *Column {
	c := &Column{words: bitset.Words(len(codes))}
	if len(codes) > 0 {
		c.codes, c.planes = relabel(codes)
	}
	slice(c, codes)
	return c
}

// slice fills the column's planes with a label for each row.
func slice[T Code](c *Column, codes []T) {
	if len(codes) > 0 {
		c.least, c.greatest = uint64(slices.Min(codes)), uint64(slices.Max(codes))
	}
	c.data = make([]uint64, c.words*c.planes)
	for word := 0; word*64 < len(codes); word++ {
		var labels [64]T
		copy(labels[:], codes[word*64:])
		for low := 0; low < c.planes; low += 8 {
			var square [8]uint64
			for row, label := range &labels {
				square[row&7] |= uint64(label) >> (low & 63) & 0xFF << (row & 56)
			}
			transpose(&square)
			for p := range min(8, c.planes-low) {
				c.data[(low+p)*c.words+word] = square[p]
			}
		}
	}
}

// Bytes returns the column's size.
func (c *Column) Bytes() int64 { return 8 * int64(len(c.data)+cap(c.codes)) }

// Planes returns how many bits a label has.
func (c *Column) Planes() int { return c.planes }

// Code returns what a label stands for.
func (c *Column) Code(label uint64) uint64 {
	switch {
	case c.codes != nil:
		return c.codes[label]
	case c.scale.step == 0 || label == 0:
		return label
	}
	return c.scale.first + (label-1)*c.scale.step
}

// At returns a row's code.
func (c *Column) At(row int) uint64 {
	var label uint64
	for p := range c.planes {
		label |= c.data[p*c.words+row>>6] >> (row & 63) & 1 << p
	}
	return c.Code(label)
}

// Gather appends the labels of the rows in a run of a set's words, which
// starts at word first.
func (c *Column) Gather(labels []uint64, run []uint64, first int) []uint64 {
	for i, rows := range run {
		if rows == 0 {
			continue
		}
		start, count := len(labels), bits.OnesCount64(rows)
		labels = slices.Grow(labels, count)[:start+count]
		gathered := labels[start:]
		clear(gathered)
		for low := 0; low < c.planes; low += 8 {
			var square [8]uint64
			c.readBytes(&square, first+i, low)
			rest := rows
			for k := range gathered {
				row := bits.TrailingZeros64(rest)
				gathered[k] |= square[row&7] >> (row & 56) & 0xFF << (low & 63)
				rest &= rest - 1
			}
		}
	}
	return labels
}

// Scatter puts each row's code at its place in codes. For a whole column it is
// quicker than Gather.
func (c *Column) Scatter(places []uint32, codes []uint64) {
	for word := 0; word*64 < len(places); word++ {
		var labels [64]uint64
		for low := 0; low < c.planes; low += 8 {
			var square [8]uint64
			c.readBytes(&square, word, low)
			for row := range labels {
				labels[row] |= square[row&7] >> (row & 56) & 0xFF << (low & 63)
			}
		}
		for row, place := range places[word*64 : min(word*64+64, len(places))] {
			codes[place] = c.Code(labels[row])
		}
	}
}

// readBytes fills a zero square with eight bits of each label in a word, from low up.
func (c *Column) readBytes(square *[8]uint64, word, low int) {
	for p := range min(8, c.planes-low) {
		square[p] = c.data[(low+p)*c.words+word]
	}
	transpose(square)
}

// Rank runs a race by the column's codes, with the missing last in both directions.
func (c *Column) Rank(race *bitset.Race, descending bool) {
	var flip uint64
	if !descending {
		flip = ^flip
	}
	if !descending && c.Code(0) == 0 {
		for i, word := range race.Tied {
			var present uint64
			for p := c.planes - 1; p >= 0 && word.Rows&^present != 0; p-- {
				present |= c.data[p*c.words+word.At]
			}
			race.Tied[i].Better = present
		}
		race.Split()
	}
	for p := c.planes - 1; p >= 0 && !race.Decided(); p-- {
		plane, tied := c.data[p*c.words:], race.Tied
		for i := range tied {
			tied[i].Better = plane[tied[i].At] ^ flip
		}
		race.Split()
	}
}

// transpose turns eight planes' words into a byte for each of their rows, or
// back: bit 8b+j of word p changes places with bit 8b+p of word j.
func transpose(s *[8]uint64) {
	const ones, twos, fours = 0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F
	a, b := exchange(s[0], s[1], 1, ones)
	c, d := exchange(s[2], s[3], 1, ones)
	e, f := exchange(s[4], s[5], 1, ones)
	g, h := exchange(s[6], s[7], 1, ones)
	a, c = exchange(a, c, 2, twos)
	b, d = exchange(b, d, 2, twos)
	e, g = exchange(e, g, 2, twos)
	f, h = exchange(f, h, 2, twos)
	s[0], s[4] = exchange(a, e, 4, fours)
	s[1], s[5] = exchange(b, f, 4, fours)
	s[2], s[6] = exchange(c, g, 4, fours)
	s[3], s[7] = exchange(d, h, 4, fours)
}

func exchange(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	differ := (a>>shift ^ b) & mask
	return a ^ differ<<shift, b ^ differ
}
