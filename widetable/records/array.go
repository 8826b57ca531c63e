package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/assort-dev/assort/internal/fault"
)

// array cuts a JSON array into its items by brackets and quotes alone. Unlike
// json.Decoder it knows lines, bounds an item's size, and outlives a bad item.
type array struct {
	in             *bufio.Reader
	line           int
	previous       byte
	opened, closed bool
	item           []byte
}

func newArray(text io.Reader) *array {
	return &array{in: bufio.NewReaderSize(text, bufferBytes), line: 1}
}

func (a *array) next() (line, error) {
	for {
		b, err := a.read()
		switch {
		case err != nil:
			return line{}, err
		case b <= ' ':
		case a.closed:
			return line{}, fault.Invalid("line %d: text follows the end of the JSON array", a.line)
		case !a.opened:
			a.opened = true
		case b == ']':
			a.closed = true
		case b != ',':
			return a.readItem(b)
		}
	}
}

func (a *array) readItem(b byte) (item line, err error) {
	item.number, a.item = a.line, a.item[:0]
	depth, inText, escaped := 0, false, false
	for ; depth > 0 || inText || b != ',' && b != ']'; b, err = a.read() {
		if err != nil {
			return line{}, err
		}
		if len(a.item) <= MaxRowBytes {
			a.item = append(a.item, b)
		}
		switch {
		case escaped:
			escaped = false
		case inText:
			// No string holds a line break, so one ends a string whose quote is lost.
			inText, escaped = b != '"' && b != '\n', b == '\\'
		case b == '"':
			inText = true
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		}
	}
	a.closed = b == ']'
	if item.tooLong = len(a.item) > MaxRowBytes; item.tooLong {
		a.item = bytes.ToValidUTF8(a.item[:rawKept], nil)
	}
	if !utf8.Valid(a.item) {
		return line{}, encodingError(item.number)
	}
	item.text = string(bytes.TrimSpace(a.item))
	return item, nil
}

func (a *array) read() (byte, error) {
	b, err := a.in.ReadByte()
	switch {
	case err == nil:
	case !errors.Is(err, io.EOF):
		return 0, readError(err)
	case !a.closed:
		return 0, fault.Invalid("line %d: the JSON array is never closed; the file is cut short, or a bracket or quote is missing", a.line)
	}
	if b == '\r' || b == '\n' && a.previous != '\r' {
		a.line++
	}
	a.previous = b
	return b, err
}
