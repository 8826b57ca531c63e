package pool

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"github.com/assort-dev/assort/internal/fault"
)

// The kinds of cursor. Consumers store cursors, so a new layout takes new letters.
const (
	membersCursor = 'm'
	feedCursor    = 'f'
)

// cursor is a place in a pool's members, or in its feed.
type cursor struct {
	kind   byte
	serial int64
	// seq is the last transition that has been read in full or, with a snapshot,
	// the one that gave its members. It is -1 for a snapshot of another day.
	seq      int64
	snapshot int64 // that is being read; 0 among transitions
	offset   int64 // within the snapshot, or else within the next transition
	reading  int64 // with a snapshot: asFrozen, asCurrent or asMoved
	// next is how far the transition that offset counts in goes past seq. It grows
	// if that is merged with later ones, and offset is then void.
	next int64
}

// How a cursor reads its snapshot.
const (
	asFrozen  = iota
	asCurrent // its members, with the live values of now
	asMoved   // likewise, but the members that live updates had made of them by seq
)

func (c *cursor) fields() []*int64 {
	return []*int64{&c.serial, &c.seq, &c.snapshot, &c.offset, &c.reading, &c.next}
}

func (c cursor) String() string {
	b := []byte{c.kind}
	for _, field := range c.fields() {
		b = binary.AppendVarint(b, *field)
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

func parseCursor(text string, kind byte) (cursor, error) {
	c := cursor{kind: kind}
	if b, err := base64.RawURLEncoding.DecodeString(text); err == nil && len(b) > 0 {
		b = b[1:]
		for _, field := range c.fields() {
			var size int
			*field, size = binary.Varint(b)
			b = b[max(size, 0):]
		}
	}
	switch {
	case c.String() == text && c.offset >= 0:
		return c, nil
	case kind == feedCursor:
		return c, fault.Invalid("after is no cursor of a change feed; send the changes_after of the members, or the next of the changes, as it came")
	}
	return c, fault.Invalid("cursor is no cursor of a pool's members; send the next of the page before, as it came")
}
