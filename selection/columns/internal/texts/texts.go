// Package texts holds a column of text in one block of memory, and finds the
// rows that contain a piece of text. Folding letter case is the caller's job.
package texts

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
