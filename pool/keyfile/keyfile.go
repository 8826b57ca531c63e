// Package keyfile reads a list of product keys as people hand one over: a key
// to a line, or one column of a CSV file or workbook.
//
// Keys stay text, in the order given. Whether they are in the catalogue is for
// package pool to say.
package keyfile

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/records"
)

// maxRows leaves room for repeats, and bounds what a compressed file can unpack to.
const maxRows = 5 * pool.MaxKeys

// Options say where in a file the keys are.
type Options struct {
	Column   string // the heading that they must stand under
	Usual    string // the heading to look for if Column is empty
	Sheet    string
	Encoding string
}

// Read returns the keys of a file, each once. A single column without the
// heading is all keys, so another heading shows up as an unknown key and none is lost.
func Read(file io.Reader, o Options) ([]string, error) {
	path, err := records.Receive("", "assort-upload-", file)
	if err != nil {
		return nil, err
	}
	defer os.Remove(path)
	headings := []string{o.Column}
	if o.Column == "" {
		headings = []string{o.Usual, ""}
	}
	rows, heading, err := records.OpenByKey(path, records.Options{Sheet: o.Sheet, Encoding: o.Encoding}, headings...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	columns := rows.Columns()
	if heading != "" {
		return readColumn(rows, slices.IndexFunc(columns, func(name string) bool { return tags.Key(name) == tags.Key(heading) }), nil)
	}
	if len(columns) != 1 {
		return nil, fault.Invalid("the file has %d columns, beginning %.40q, and none is headed %q; name the one with the keys as `column`, or give one key to a line",
			len(columns), columns[:min(len(columns), 5)], o.Usual)
	}
	return readColumn(rows, 0, []string{columns[0]})
}

func readColumn(rows *records.Reader, column int, keys []string) ([]string, error) {
	seen := map[string]bool{"": true}
	for _, key := range keys {
		seen[key] = true
	}
	for read := 1; ; read++ {
		row, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF):
			return keys, nil
		case err != nil:
			return nil, err
		case read > maxRows:
			return nil, fault.Invalid("the file has more than %d rows; load so long a list as a source, and test its tag", maxRows)
		case row.Aside():
			continue // or, in a file with no heading, a repeat of the first key
		case row.Problem != "":
			return nil, fault.Invalid("line %d: %s", row.Line, row.Problem)
		case column >= len(row.Cells):
			continue
		case strings.HasPrefix(row.Cells[column], records.ListMark):
			return nil, fault.Invalid("line %d: the key is a list; give one key to a row", row.Line)
		}
		if key := tags.Clean(row.Cells[column]); !seen[key] {
			seen[key], keys = true, append(keys, key)
		}
	}
}
