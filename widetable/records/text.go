package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assort-dev/assort/internal/fault"
)

const (
	bufferBytes = 64 << 10
	// rawKept is how much of an overlong row is kept to show.
	rawKept = 1 << 10
)

// openText returns a file's text, unzipped and as UTF-8.
func openText(path, encoding string) (io.ReadCloser, error) {
	// UTF-8 passes through, since its decoder would paper over bad bytes.
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		known, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fault.Invalid("unknown encoding %q; use a name such as windows-1252, gbk, shift_jis or utf-16le", encoding)
		}
		if known != unicode.UTF8 {
			decoder = known.NewDecoder()
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(file, bufferBytes)
	var source io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if source, err = gzip.NewReader(buffered); err != nil {
			_ = file.Close()
			return nil, readError(err)
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(source, unicode.BOMOverride(decoder)), file}, nil
}

// readError blames the file for whatever the disk is not to blame for.
func readError(err error) error {
	if _, fromDisk := errors.AsType[*fs.PathError](err); fromDisk {
		return err
	}
	return fault.Invalid("the gzip data is cut short or damaged: %w", err)
}

func encodingError(line int) error {
	return fault.Invalid("line %d is not UTF-8 text; save the file as UTF-8, or name its encoding (such as windows-1252, gbk or utf-16le) "+
		"in the `encoding` setting, or with --encoding on a command that takes the file", line)
}

type line struct {
	number  int
	text    string
	tooLong bool // text is only its start
}

// lines reads lines that end in LF, CRLF or CR, and takes back those read too early.
type lines struct {
	scanner  *bufio.Scanner // nil if there are only the returned lines
	returned []line         // a stack: the next line is last
	number   int
	searched int    // bytes of the coming line known to hold no line end
	overflow []byte // the start of an overlong line, while its rest is skipped
}

func newLines(text io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, bufferBytes), MaxRowBytes+bufferBytes)
	l.scanner.Split(l.split)
	return l
}

func (l *lines) next() (line, error) {
	if last := len(l.returned) - 1; last >= 0 {
		next := l.returned[last]
		l.returned = l.returned[:last]
		return next, nil
	}
	if l.scanner == nil {
		return line{}, io.EOF
	}
	more := l.scanner.Scan()
	if err := l.scanner.Err(); err != nil {
		return line{}, readError(err)
	}
	if !more {
		return line{}, io.EOF
	}
	l.number++
	if start := l.overflow; start != nil {
		l.overflow = nil
		return line{l.number, string(bytes.ToValidUTF8(start, nil)), true}, nil
	}
	if !utf8.Valid(l.scanner.Bytes()) {
		return line{}, encodingError(l.number)
	}
	return line{number: l.number, text: l.scanner.Text()}, nil
}

// unread makes next give these lines again, in this order.
func (l *lines) unread(read []line) {
	for _, each := range slices.Backward(read) {
		l.returned = append(l.returned, each)
	}
}

func (l *lines) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := l.searched + lineLength(data[l.searched:])
	if end > MaxRowBytes && l.overflow == nil {
		l.overflow = bytes.Clone(data[:rawKept])
	}
	l.searched = 0
	switch rest := data[end:]; {
	case bytes.HasPrefix(rest, []byte("\r\n")):
		return end + 2, data[:end], nil
	case len(rest) > 1 || len(rest) == 1 && (rest[0] == '\n' || atEOF):
		return end + 1, data[:end], nil
	case atEOF && (end > 0 || l.overflow != nil):
		return end, data, bufio.ErrFinalToken
	case l.overflow != nil:
		return end, nil, nil
	}
	l.searched = end
	return 0, nil, nil
}

// lineLength searches a window at a time, so that a file with CR alone is not
// searched far ahead for an LF at every line.
func lineLength(data []byte) int {
	const window = 4 << 10
	for at := 0; at < len(data); at += window {
		part := data[at:min(at+window, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return at + cr
		}
		if lf >= 0 {
			return at + lf
		}
	}
	return len(data)
}
