// Package keys turns products' keys into their numbers and back, in memory.
//
// It knows every product that any build has seen, those that have left the
// catalogue too. Giving out numbers is the job of package widetable.
package keys

import (
	"hash/maphash"
	"math/bits"
)

// Table is the keys that were known at one moment. It never changes, and takes
// 18 bytes for each key besides its text.
type Table struct {
	text    []byte   // of all keys, in byte order
	entries []entry  // by rank, from 1; the first is a blank
	ranks   []uint32 // by number; 0 for a number that no key has

	// An open hash table. A slot is 0, or a rank in the bits of rankMask and a
	// part of the key's hash in the others, which spares most wrong comparisons.
	slots    []uint32
	rankMask uint32
	seed     maphash.Seed
}

type entry struct{ end, number uint32 }

// index builds the hash table and the ranks from the entries.
func (t *Table) index() {
	greatest := uint32(0)
	for _, e := range t.entries {
		greatest = max(greatest, e.number)
	}
	t.ranks, t.slots = make([]uint32, int(greatest)+1), make([]uint32, len(t.entries)*3/2+1)
	t.rankMask, t.seed = uint32(uint64(1)<<bits.Len(uint(t.Len()))-1), maphash.MakeSeed()
	for rank := uint32(1); int(rank) < len(t.entries); rank++ {
		t.ranks[t.entries[rank].number] = rank
		hash := maphash.Bytes(t.seed, t.at(rank))
		slot := t.home(hash)
		for t.slots[slot] != 0 {
			slot = t.after(slot)
		}
		t.slots[slot] = uint32(hash)&^t.rankMask | rank
	}
}

func (t *Table) at(rank uint32) []byte { return t.text[t.entries[rank-1].end:t.entries[rank].end] }

func (t *Table) home(hash uint64) int {
	slot, _ := bits.Mul64(hash, uint64(len(t.slots)))
	return int(slot)
}

func (t *Table) after(slot int) int {
	if slot++; slot == len(t.slots) {
		return 0
	}
	return slot
}

// candidate returns the first rank from a slot on that has the hash's part, or 0.
func (t *Table) candidate(hash uint64, slot int) (rank uint32, at int) {
	for t.slots[slot] != 0 && (t.slots[slot]^uint32(hash))&^t.rankMask != 0 {
		slot = t.after(slot)
	}
	return t.slots[slot] & t.rankMask, slot
}

// Len returns the number of keys.
func (t *Table) Len() int { return len(t.entries) - 1 }

// Greatest returns the highest number that a key has.
func (t *Table) Greatest() uint32 { return uint32(len(t.ranks) - 1) }

// Number returns a key's number, or 0, which no product has, if it is unknown.
// The key is matched exactly, so one from outside goes through tags.Clean first.
func (t *Table) Number(key string) uint32 {
	hash := maphash.String(t.seed, key)
	rank, slot := t.candidate(hash, t.home(hash))
	for rank != 0 && string(t.at(rank)) != key {
		rank, slot = t.candidate(hash, t.after(slot))
	}
	return t.entries[rank].number
}

// Numbers is Number for many keys, and faster: it takes each step for a batch
// at a time, so that the waits for memory overlap.
func (t *Table) Numbers(keys []string) []uint32 {
	const batch = 64
	var (
		hashes [batch]uint64
		ranks  [batch]uint32
		texts  [batch][]byte
	)
	numbers := make([]uint32, len(keys))
	for first := 0; first < len(keys); first += batch {
		some := keys[first:min(first+batch, len(keys))]
		for i, key := range some {
			hashes[i] = maphash.String(t.seed, key)
		}
		for i := range some {
			ranks[i], _ = t.candidate(hashes[i], t.home(hashes[i]))
		}
		for i := range some {
			if ranks[i] != 0 {
				texts[i] = t.at(ranks[i])
			}
		}
		for i, key := range some {
			switch {
			case ranks[i] == 0:
			case string(texts[i]) == key:
				numbers[first+i] = t.entries[ranks[i]].number
			default:
				numbers[first+i] = t.Number(key)
			}
		}
	}
	return numbers
}

// Rank returns the place, from 1, of a product's key among all in byte order,
// or 0 if the number is unknown.
func (t *Table) Rank(number uint32) uint32 {
	if int(number) >= len(t.ranks) {
		return 0
	}
	return t.ranks[number]
}

// Key returns a product's key, or "" if the number is unknown.
func (t *Table) Key(number uint32) string {
	if rank := t.Rank(number); rank != 0 {
		return string(t.at(rank))
	}
	return ""
}

// Keys is Key for many numbers.
func (t *Table) Keys(numbers []uint32) []string {
	keys := make([]string, len(numbers))
	for i, number := range numbers {
		keys[i] = t.Key(number)
	}
	return keys
}
