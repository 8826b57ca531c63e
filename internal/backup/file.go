// Package backup copies all that cannot be rebuilt into one file, and back: the
// metadata, and the tables of ClickHouse that it speaks of.
//
// Search indices, rollups and caches are left out, as builds and servers make them again.
package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"os"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
)

// A file is a line that gives its format, a Zstandard stream of entries in gob,
// and the SHA-256 of those two.
const (
	firstLine = "assort backup %d\n"
	format    = 1
)

// Header describes a backup.
type Header struct {
	Taken    time.Time `json:"taken"`
	Version  string    `json:"version"` // of assort
	Schema   int64     `json:"schema"`
	Instance string    `json:"instance"`
	Database string    `json:"database"` // in ClickHouse
}

// entry has one field set. The header comes first, then the metadata, and then each table before its chunks.
type entry struct {
	Header *Header
	Rows   *meta.Rows
	Table  *table
	Chunk  *chunk
}

// table says how to make a table or a dictionary again.
type table struct {
	Name       string
	Definition copies.Definition
	Generation []byte // in place of that, the JSON of a day table's generation, so that it fits any cluster
	Columns    string // names and types, as in the chunks
}

// chunk is rows in ClickHouse's RowBinary format.
type chunk struct {
	Rows uint64
	Data []byte
}

type writer struct {
	*gob.Encoder
	out    io.Writer
	sum    hash.Hash
	packed *zstd.Encoder
}

func newWriter(out io.Writer) (w *writer, err error) {
	w = &writer{out: out, sum: sha256.New()}
	summed := io.MultiWriter(out, w.sum)
	if _, err := fmt.Fprintf(summed, firstLine, format); err != nil {
		return nil, err
	}
	// One goroutine leaves the other processors to requests.
	w.packed, err = zstd.NewWriter(summed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	w.Encoder = gob.NewEncoder(w.packed)
	return w, err
}

func (w *writer) finish() error {
	if err := w.packed.Close(); err != nil {
		return err
	}
	_, err := w.out.Write(w.sum.Sum(nil))
	return err
}

// File is a backup whose checksum is right.
type File struct {
	Header
	Size int64

	file  *os.File
	start int64 // of the entries
}

// Open reads a backup through once, to check it.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.check(); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

func (f *File) check() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fault.Invalid("it is not an ordinary file, and a backup is read more than once")
	}
	var found int
	if _, err := fmt.Fscanf(io.NewSectionReader(f.file, 0, 32), firstLine, &found); err != nil {
		return fault.Invalid("it is not a file that `assort backup` wrote")
	}
	if found != format {
		return fault.Invalid("it has format %d, and this assort reads format %d; restore it with the assort that wrote it", found, format)
	}
	f.Size, f.start = info.Size(), int64(len(fmt.Sprintf(firstLine, format)))
	sum := sha256.New()
	if _, err := io.CopyN(sum, f.file, f.Size-sha256.Size); err != nil {
		return err
	}
	if written, err := io.ReadAll(f.file); err != nil || !bytes.Equal(written, sum.Sum(nil)) {
		return errors.Join(err, fault.Invalid("it is damaged or cut short, as its checksum is wrong; use another copy"))
	}
	for first, err := range f.entries() {
		if err != nil || first.Header == nil {
			break
		}
		f.Header = *first.Header
		return nil
	}
	return fault.Invalid("it has no header")
}

// entries reads from the start. An error is its last word.
func (f *File) entries() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		packed, err := zstd.NewReader(bufio.NewReader(io.NewSectionReader(f.file, f.start, f.Size-sha256.Size-f.start)))
		if err != nil {
			yield(entry{}, err)
			return
		}
		defer packed.Close()
		for decoder := gob.NewDecoder(packed); ; {
			var next entry
			if err := decoder.Decode(&next); errors.Is(err, io.EOF) || !yield(next, err) || err != nil {
				return
			}
		}
	}
}
