// Package members holds groups of products by their numbers: a Set, which has
// no order, and a List, which has one. Neither ever changes, so both are shared
// freely, and both are known by a hash of their content.
//
// Who belongs in a group is the business of package pool.
package members

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"sync"
)

// List is distinct product numbers in an order.
type List struct {
	numbers []uint32
	set     func() *Set
	hash    func() string
}

// NewList takes over numbers, which must be distinct.
func NewList(numbers []uint32) *List {
	return &List{
		numbers: numbers,
		set:     sync.OnceValue(func() *Set { return SetOf(numbers...) }),
		hash: sync.OnceValue(func() string {
			content := make([]byte, 0, 4*len(numbers))
			for _, number := range numbers {
				content = binary.LittleEndian.AppendUint32(content, number)
			}
			return digest(content)
		}),
	}
}

// Len returns the number of members.
func (l *List) Len() int { return len(l.numbers) }

// Numbers returns the members in order. The caller must not change them.
func (l *List) Numbers() []uint32 { return l.numbers }

// Set returns the members without their order.
func (l *List) Set() *Set { return l.set() }

// Hash returns 32 hex digits that stand for the members and their order. They
// are the same in every version of assort, and so may be stored.
func (l *List) Hash() string { return l.hash() }

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}
