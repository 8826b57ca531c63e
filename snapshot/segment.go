package snapshot

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/klauspost/compress/zstd"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// segment is one tag's stored values for some products, in order of their numbers.
// It has no positions.
type segment generation.Changes

// An encoded segment is one of these, and then a Zstandard frame of varints: the
// count, the step to each number, and the values. A code is the step from the one
// before, and text and lists come after their lengths. A format never changes.
const (
	codesFormat = 'C'
	textsFormat = 'T'
	listsFormat = 'L'
)

// latest returns each product's last change. A nil among stands for all products.
func latest(changes generation.Changes, among *roaring.Bitmap) (s segment) {
	var (
		seen  members.Marks
		found []uint64 // a number, and where its change is
	)
	for at, number := range slices.Backward(changes.Numbers) {
		if !seen.Has(number) && (among == nil || among.Contains(number)) {
			seen.Add(number)
			found = append(found, uint64(number)<<32|uint64(at))
		}
	}
	slices.Sort(found)
	for _, each := range found {
		s.add(segment(changes), int(uint32(each)))
	}
	return s
}

func (s *segment) add(from segment, at int) {
	switch s.Numbers = append(s.Numbers, from.Numbers[at]); {
	case len(from.Codes) > 0:
		s.Codes = append(s.Codes, from.Codes[at])
	case len(from.Texts) > 0:
		s.Texts = append(s.Texts, from.Texts[at])
	default:
		s.Lists = append(s.Lists, from.Lists[at])
	}
}

// value returns a product's value, if the segment has the product.
func (s segment) value(tag *tags.Tag, number uint32) (value tags.Value, found bool) {
	switch at, found := slices.BinarySearch(s.Numbers, number); {
	case !found:
		return nil, false
	case len(s.Codes) > 0:
		return tag.Decode(s.Codes[at]), true
	case len(s.Texts) > 0:
		return tag.DecodeText(s.Texts[at]), true
	case len(s.Lists[at]) > 0:
		return s.Lists[at], true
	}
	return nil, true
}

func (s segment) encode() []byte {
	data, number, code := binary.AppendUvarint(nil, uint64(len(s.Numbers))), uint32(0), uint64(0)
	for _, next := range s.Numbers {
		data, number = binary.AppendUvarint(data, uint64(next-number)), next
	}
	addTexts := func(texts []string) {
		for _, text := range texts {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
	}
	format := byte(codesFormat)
	for _, next := range s.Codes {
		data, code = binary.AppendVarint(data, int64(next-code)), next
	}
	if addTexts(s.Texts); len(s.Texts) > 0 {
		format = textsFormat
	}
	for _, list := range s.Lists {
		data, format = binary.AppendUvarint(data, uint64(len(list))), listsFormat
		addTexts(list)
	}
	return zstd.EncodeTo([]byte{format}, data)
}

// segment trusts a blob, as it has matched its hash.
func (r *blobReader) segment(hash string) segment {
	return readBlob(r, hash, func(blob []byte) (s segment, bytes int, err error) {
		plain, err := zstd.DecodeTo(nil, blob[1:])
		if err != nil {
			return s, 0, err
		}
		data, number, code := cells(plain), uint32(0), uint64(0)
		s.Numbers = make([]uint32, data.varint())
		for i := range s.Numbers {
			number += uint32(data.varint())
			s.Numbers[i] = number
		}
		texts := func(n int) []string {
			texts := make([]string, n)
			for i := range texts {
				texts[i] = data.text()
			}
			return texts
		}
		switch blob[0] {
		case codesFormat:
			s.Codes = make([]uint64, len(s.Numbers))
			for i := range s.Codes {
				zigzag := data.varint()
				code += zigzag>>1 ^ -(zigzag & 1)
				s.Codes[i] = code
			}
		case textsFormat:
			s.Texts = texts(len(s.Numbers))
		case listsFormat:
			for range s.Numbers {
				s.Lists = append(s.Lists, texts(int(data.varint())))
			}
		default:
			err = errors.New("its format is unknown; did a later version of assort write it?")
		}
		return s, s.bytes(), err
	})
}

func (s segment) bytes() int {
	const codeBytes, textBytes, listBytes = 8, 48, 128
	return 4*len(s.Numbers) + codeBytes*len(s.Codes) + textBytes*len(s.Texts) + listBytes*len(s.Lists)
}
