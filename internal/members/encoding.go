package members

import (
	"errors"
	"fmt"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/klauspost/compress/zstd"
)

// The first byte of an encoding names its format; one Zstandard frame, with a
// checksum, follows. Encodings are stored, so a format never changes: a better
// one takes the next letter.
const (
	// listFormat is the zigzag difference of each number from the one before, as
	// all the lowest bytes, then all the second bytes, and so on.
	listFormat = 'A'
	// setFormat is portable Roaring.
	setFormat = 'B'
)

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		// Only a bad option is an error.
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true), zstd.WithZeroFrames(true))
		return encoder
	})
	decompressor = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil) })
)

// Encode returns the list in a compact form that every later version can read.
func (l *List) Encode() []byte {
	n := len(l.numbers)
	planes, before := make([]byte, 4*n), uint32(0)
	for i, number := range l.numbers {
		step := int32(number - before)
		zigzag := uint32(step<<1 ^ step>>31)
		planes[i], planes[n+i], planes[2*n+i], planes[3*n+i] = byte(zigzag), byte(zigzag>>8), byte(zigzag>>16), byte(zigzag>>24)
		before = number
	}
	return compressor().EncodeAll(planes, []byte{listFormat})
}

// DecodeList is the inverse of List.Encode.
func DecodeList(encoded []byte) (*List, error) {
	planes, err := unpack(encoded, listFormat)
	if err != nil {
		return nil, fmt.Errorf("read a list of products: %w", err)
	}
	n := len(planes) / 4
	numbers, number := make([]uint32, n), uint32(0)
	for i := range numbers {
		zigzag := uint32(planes[i]) | uint32(planes[n+i])<<8 | uint32(planes[2*n+i])<<16 | uint32(planes[3*n+i])<<24
		number += zigzag>>1 ^ -(zigzag & 1)
		numbers[i] = number
	}
	return NewList(numbers), nil
}

// Encode returns the set in a compact form that every later version can read.
func (s *Set) Encode() []byte { return compressor().EncodeAll(s.Portable(), []byte{setFormat}) }

// DecodeSet is the inverse of Set.Encode.
func DecodeSet(encoded []byte) (*Set, error) {
	bitmap := roaring.New()
	portable, err := unpack(encoded, setFormat)
	if err == nil {
		err = bitmap.UnmarshalBinary(portable)
	}
	if err != nil {
		return nil, fmt.Errorf("read a set of products: %w", err)
	}
	return NewSet(bitmap), nil
}

func unpack(encoded []byte, format byte) ([]byte, error) {
	if len(encoded) < 2 {
		return nil, errors.New("it is cut short")
	}
	if encoded[0] != format {
		return nil, fmt.Errorf("its format is %q, and not %q; did a later version of assort write it?", encoded[0], format)
	}
	decoder, err := decompressor()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(encoded[1:], nil)
}
