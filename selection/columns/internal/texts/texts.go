// Package texts holds a column of text in one block of memory, and finds the
// rows that contain a piece of text. Folding letter case is the caller's job.
package texts

import (
	"runtime"

	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

// Column has a text for each row, which is empty if it is missing.
type Column struct {
	Data   []byte
	Starts []uint32 // where each row starts in Data, and then where the last ends
}

// Rows returns the number of rows.
func (c *Column) Rows() int { return len(c.Starts) - 1 }

// At returns a row's text, which shares the column's memory.
func (c *Column) At(row int) []byte { return c.Data[c.Starts[row]:c.Starts[row+1]] }

// Bytes returns the column's size.
func (c *Column) Bytes() int64 { return int64(cap(c.Data)) + 4*int64(cap(c.Starts)) }

// Keep removes from a set the rows whose text fails a test.
func (c *Column) Keep(set bitset.Set, passes func(text []byte) bool) {
	batch := make([]int, 0, 64)
	test := func() {
		// Touching a whole batch first lets its waits for memory overlap.
		var touched byte
		for _, row := range batch {
			if text := c.At(row); len(text) > 0 {
				touched |= text[0] | text[len(text)-1]
			}
		}
		runtime.KeepAlive(touched)
		for _, row := range batch {
			if !passes(c.At(row)) {
				set.Remove(row)
			}
		}
		batch = batch[:0]
	}
	for row := range set.Rows() {
		if batch = append(batch, row); len(batch) == cap(batch) {
			test()
		}
	}
	test()
}
