package columns

import (
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/postings"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
)

// list is a column of coded lists, both by item, to filter, and by row, to show and group.
type list struct {
	rowsOf  *postings.Index // by code
	words   uint64          // the greatest code
	lengths *sliced.Column
	items   *sliced.Column // of all rows, end to end
	starts  []uint32       // of every 64th row among the items
}

// listBytes bounds a list, its items before they are sliced, and what newList needs meanwhile.
func listBytes(rows, items, words int) int64 {
	byItem := int64(words+1)*(postings.TermBytes+bitset.Bytes(rows)/1024+64) + postings.RowBytes*int64(items)
	return byItem + 4*int64(items+bitset.Words(rows)) + sliced.PeakBytes(items, uint64(words)) + sliced.PeakBytes(rows, uint64(words))
}

// newList overwrites its arguments. starts has each row's first item, and then the end.
func newList(starts, items []uint32, words int) *list {
	rows := len(starts) - 1
	l := &list{rowsOf: postings.New(rows, words+1), words: uint64(words), starts: make([]uint32, bitset.Words(rows))}
	lengths := starts[:rows]
	for row, start := range lengths {
		if row%64 == 0 {
			l.starts[row/64] = start
		}
		for _, code := range items[start:starts[row+1]] {
			l.rowsOf.Add(int(code), row)
		}
		lengths[row] = starts[row+1] - start
	}
	l.lengths, l.items = sliced.New(lengths), sliced.New(items)
	return l
}

func (l *list) Bytes() int64 {
	return l.rowsOf.Bytes() + l.lengths.Bytes() + l.items.Bytes() + 4*int64(len(l.starts))
}

// keep removes from a set the rows that have no item in spans. It overwrites spare.
func (l *list) keep(set bitset.Set, spans []rule.Span, spare bitset.Set) {
	if len(spans) == 1 && spans[0].First <= 1 && spans[0].Last >= l.words {
		l.lengths.Filter([]rule.Span{{}}, true).Keep(set)
		return
	}
	clear(spare)
	for _, span := range spans {
		for code := span.First; code <= min(span.Last, l.words); code++ {
			l.rowsOf.AddTo(spare, int(code))
		}
	}
	set.And(spare)
}

// listCursor reads a list's rows, quickest in order.
type listCursor struct {
	list   *list
	word   int      // of the rows in starts, plus one
	starts []uint64 // and then the end
	items  []uint64
}

// at returns the codes of a row's items, which are good until the next call.
func (c *listCursor) at(row int) []uint64 {
	if word := row / 64; c.word != word+1 {
		c.word = word + 1
		c.starts = append(c.starts[:0], uint64(c.list.starts[word]))
		c.starts = c.list.lengths.Gather(c.starts, []uint64{^uint64(0)}, word)
		for i := 1; i < len(c.starts); i++ {
			c.starts[i] = c.starts[i-1] + c.list.lengths.Code(c.starts[i])
		}
	}
	c.items = c.items[:0]
	const few = 4 // past which it pays to read the planes once for all
	item, end := c.starts[row%64], c.starts[row%64+1]
	if end-item <= few {
		for ; item < end; item++ {
			c.items = append(c.items, c.list.items.At(int(item)))
		}
		return c.items
	}
	for ; item < end; item = (item | 63) + 1 {
		run := [1]uint64{^uint64(0) >> (64 - min(end-item, 64)) << (item % 64)}
		c.items = c.list.items.Gather(c.items, run[:], int(item/64))
	}
	for i, label := range c.items {
		c.items[i] = c.list.items.Code(label)
	}
	return c.items
}
