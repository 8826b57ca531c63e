package members

import (
	"encoding/binary"
	"iter"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
)

// Set is product numbers in no order.
type Set struct {
	bitmap *roaring.Bitmap
	hash   func() string
}

// NewSet takes over a bitmap.
func NewSet(bitmap *roaring.Bitmap) *Set {
	bitmap.RunOptimize()
	s := &Set{bitmap: bitmap}
	// Roaring has several forms for one set, so its bytes would not do.
	s.hash = sync.OnceValue(func() string {
		var content []byte
		end := uint32(0)
		for first, last := range s.Runs() {
			content = binary.AppendUvarint(binary.AppendUvarint(content, uint64(first-end)), uint64(last-first))
			end = last
		}
		return digest(content)
	})
	return s
}

// SetOf returns the set of some numbers, which may repeat.
func SetOf(numbers ...uint32) *Set { return NewSet(BitmapOf(numbers)) }

// BitmapOf returns a new bitmap of numbers in any order.
func BitmapOf(numbers []uint32) *roaring.Bitmap {
	if len(numbers) == 0 {
		return roaring.New()
	}
	// Roaring is slow to take numbers out of order, so many go by way of plain bits.
	words := int(slices.Max(numbers)/64) + 1
	if words > 8*len(numbers) {
		return roaring.BitmapOf(slices.Sorted(slices.Values(numbers))...)
	}
	dense := make([]uint64, words)
	for _, number := range numbers {
		dense[number/64] |= 1 << (number % 64)
	}
	return roaring.FromDense(dense, true)
}

// Len returns the number of members.
func (s *Set) Len() int { return int(s.bitmap.GetCardinality()) }

// Has reports whether a product is a member.
func (s *Set) Has(number uint32) bool { return s.bitmap.Contains(number) }

// Bitmap returns the members. The caller must not change it.
func (s *Set) Bitmap() *roaring.Bitmap { return s.bitmap }

// Hash returns 32 hex digits that stand for the members. They are the same in
// every version of assort, and so may be stored.
func (s *Set) Hash() string { return s.hash() }

// Runs yields the first and last of each unbroken run of numbers, in order.
func (s *Set) Runs() iter.Seq2[uint32, uint32] {
	return func(yield func(first, last uint32) bool) {
		if s.bitmap.IsEmpty() {
			return
		}
		first := s.bitmap.Minimum()
		last, batch, rest := first, make([]uint32, 1024), s.bitmap.ManyIterator()
		for n := rest.NextMany(batch); n > 0; n = rest.NextMany(batch) {
			for _, number := range batch[:n] {
				if number-last > 1 {
					if !yield(first, last) {
						return
					}
					first = number
				}
				last = number
			}
		}
		yield(first, last)
	}
}

// Portable returns the set in Roaring's portable format, which ClickHouse reads too.
func (s *Set) Portable() []byte {
	portable, _ := s.bitmap.ToBytes() // writing to memory cannot fail
	return portable
}
