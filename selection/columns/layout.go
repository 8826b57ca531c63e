package columns

import (
	"bytes"
	"context"
	"fmt"
	"sort"
	"sync"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/texts"
)

// layout says which product each row of a generation's columns is.
type layout struct {
	keys     texts.Column // in byte order
	numbers  []uint32     // by row
	byNumber []uint32     // one more than the row; 0 for a number that the generation lacks

	sets sync.Pool // of *bitset.Set
}

func (r reader) readLayout(ctx context.Context, size extent) (*layout, error) {
	rows := int(r.gen.Products)
	l := &layout{
		keys:    texts.Column{Data: make([]byte, 0, size.length), Starts: make([]uint32, 1, rows+1)},
		numbers: make([]uint32, 0, rows), byNumber: make([]uint32, size.numbers),
	}
	columns := generation.NumberColumn + ", " + generation.KeyColumn
	err := r.query(ctx, columns, "ORDER BY "+generation.KeyColumn, func(block []vector.Vector) error {
		for i, number := range block[0].U32 {
			key, row := block[1].Text(i), l.rows()
			if row == rows || int(number) >= len(l.byNumber) || l.byNumber[number] != 0 || row > 0 && bytes.Compare(l.keys.At(row-1), key) >= 0 {
				return errChanged
			}
			l.add(number, key)
		}
		return nil
	})
	if err == nil && l.rows() != rows {
		err = fmt.Errorf("%w: %d products, and not %d", errChanged, l.rows(), rows)
	}
	return l, err
}

func (l *layout) add(number uint32, key []byte) {
	l.keys.Data = append(l.keys.Data, key...)
	l.keys.Starts = append(l.keys.Starts, uint32(len(l.keys.Data)))
	l.numbers = append(l.numbers, number)
	l.byNumber[number] = uint32(len(l.numbers))
}

func (l *layout) Bytes() int64 { return l.keys.Bytes() + 4*int64(cap(l.numbers)+cap(l.byNumber)) }

func (l *layout) rows() int { return len(l.numbers) }

func (l *layout) rowOf(number uint32) (row int, found bool) {
	if int(number) >= len(l.byNumber) {
		return 0, false
	}
	return int(l.byNumber[number]) - 1, l.byNumber[number] != 0
}

// seek returns the first row whose key is not less than key.
func (l *layout) seek(key string) int {
	return sort.Search(l.rows(), func(row int) bool { return string(l.keys.At(row)) >= key })
}

// spare lends a set with any contents, until release.
func (l *layout) spare() *bitset.Set {
	if set, ok := l.sets.Get().(*bitset.Set); ok {
		return set
	}
	return new(bitset.New(l.rows()))
}

func (l *layout) release(set *bitset.Set) { l.sets.Put(set) }
