package selection

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

const cursorVersion = 2

var errBadCursor = fault.Invalid("the cursor is damaged; send the `next` of the page before exactly as it came, or leave it out to start again")

// cursor is where a page ended. It holds stored values and no engine's state,
// so any engine can carry on from it.
type cursor struct {
	build   int64
	members uint64 // the digest of the pools that it began on
	binding uint64 // of the rule and sort that it was made for
	Position
}

// binding identifies the plan's rule, pools and sort, however they were spelt.
func (p *plan) binding() uint64 {
	digest := xxhash.New()
	fmt.Fprintf(digest, "%q %d %q", p.gen.Names.Instance, p.members, rule.Fingerprint(p.compiled.Cond))
	for _, level := range p.order {
		fmt.Fprintf(digest, " %q %t", level.Tag.Name, level.Descending)
		if level.Scorer != nil {
			fmt.Fprint(digest, level.Scorer)
		}
	}
	return digest.Sum64()
}

func (c cursor) String() string {
	var b []byte
	number := func(n uint64) { b = binary.AppendUvarint(b, n) }
	text := func(s string) { number(uint64(len(s))); b = append(b, s...) }
	number(cursorVersion)
	number(uint64(c.build))
	number(c.members)
	number(c.binding)
	text(c.Key)
	number(uint64(len(c.Sort)))
	for _, value := range c.Sort {
		number(value.Code)
		text(value.Text)
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

func parseCursor(encoded string) (*cursor, error) {
	b, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errBadCursor
	}
	number := func() uint64 {
		n, size := binary.Uvarint(b)
		b = b[max(size, 0):]
		return n
	}
	text := func() string {
		size := number()
		size = min(size, uint64(len(b)))
		s := string(b[:size])
		b = b[size:]
		return s
	}
	number() // the version
	c := &cursor{build: int64(number()), members: number(), binding: number()}
	c.Key = text()
	for range min(number(), MaxSort) {
		c.Sort = append(c.Sort, Stored{Code: number(), Text: text()})
	}
	// Writing it again checks the version, the lengths and the checksum at once.
	if c.String() != encoded {
		return nil, errBadCursor
	}
	return c, nil
}

// resume returns the cursor's position, once sure that engines can trust it.
func (c *cursor) resume(binding uint64, order []Order) (*Position, error) {
	if c.binding != binding {
		return nil, fault.Invalid("the cursor belongs to another rule or sort; send it with the same `rule`, `score`, `sort`, `pool` and `day` as the page before, or leave it out to start again")
	}
	if len(c.Sort) != len(order) {
		return nil, errBadCursor
	}
	for i, value := range c.Sort {
		if !value.Missing() && !storable(order[i].Tag, value) {
			return nil, errBadCursor
		}
	}
	return &c.Position, nil
}

func storable(tag *tags.Tag, value Stored) bool {
	if tag.Storage.Coded() {
		first, last := tag.Storage.CodeSpan()
		return value.Text == "" && first <= value.Code && value.Code <= last
	}
	return value.Code == 0 && (tag.Storage.Form != tags.Digits || strings.Trim(value.Text, "0123456789") == "")
}
