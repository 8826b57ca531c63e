// Package distinct counts the different numbers in unions of sets, by marking
// them in a plain bitset. That is many times quicker than ClickHouse's merging
// of bitmaps, which allocates for every set.
//
// The numbers should be dense, as memory goes by the greatest. Which sets make
// a group is the caller's business.
package distinct

import (
	"math/bits"
	"sync"
)

// Set is different numbers. They are marked quickest in rising order.
type Set = []uint32

// Counter counts one group of sets after another, and then all of them together.
type Counter struct{ group, all []uint64 }

// idle holds Counters whose bits are all zero.
var idle = sync.Pool{New: func() any { return new(Counter) }}

// New returns a Counter of numbers up to and including top.
func New(top uint32) *Counter {
	c, words := idle.Get().(*Counter), int(top>>6)+1
	if cap(c.all) < words {
		c.group, c.all = make([]uint64, words), make([]uint64, words)
	}
	c.group, c.all = c.group[:words], c.all[:words]
	return c
}

// Group returns how many different numbers some sets have.
func (c *Counter) Group(sets []Set) (count uint64) {
	if len(sets) == 1 {
		mark(c.all, sets[0])
		return uint64(len(sets[0]))
	}
	numbers := 0
	for _, set := range sets {
		mark(c.group, set)
		numbers += len(set)
	}
	group, all := c.group, c.all[:len(c.group)]
	move := func(i int) {
		word := group[i]
		count, all[i], group[i] = count+uint64(bits.OnesCount64(word)), all[i]|word, 0
	}
	// Passing over a word costs about half as much as finding one.
	if 2*numbers > len(group) {
		for i := range group {
			move(i)
		}
		return count
	}
	for _, set := range sets {
		for _, number := range set {
			move(int(number >> 6))
		}
	}
	return count
}

// Total returns how many different numbers all the groups had, and ends the Counter.
func (c *Counter) Total() (count uint64) {
	for _, word := range c.all {
		count += uint64(bits.OnesCount64(word))
	}
	clear(c.all)
	idle.Put(c)
	return count
}

func mark(words []uint64, set Set) {
	for _, number := range set {
		words[number>>6] |= 1 << (number & 63)
	}
}
