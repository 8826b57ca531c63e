// Package records frames CSV, JSON and xlsx files into rows of text cells,
// each with its line, in constant memory.
//
// A malformed row is handed over with its problem and costs no other row.
// What a cell means is the job of package cells.
package records

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// ListMark stands before each item of a cell that holds a list.
const ListMark = "\x1f"

// The limits. A row past one is malformed; a file with too many columns is refused.
const (
	MaxCellBytes = 1 << 20
	MaxRowBytes  = 16 << 20
	MaxColumns   = 10_000
	MaxDepth     = 32 // of JSON objects within objects
)

var (
	cellTooLong = fmt.Sprintf("a cell is longer than %d MiB", MaxCellBytes>>20)
	rowTooLong  = fmt.Sprintf("the row is longer than %d MiB", MaxRowBytes>>20)
)

// ErrEmpty reports a file with nothing in it, not even a header.
var ErrEmpty = errors.New("the file is empty")

// Options are a source's settings for its files. Each may be left empty.
type Options struct {
	Encoding  string // a name such as gbk or windows-1252; UTF-8 by default
	Delimiter string // one character, or "tab"; found from the file by default
	Sheet     string // by default the first visible sheet that has Key
	Key       string // a column that the file must have, which tells the header from title rows
}

// Row is one record of a file.
type Row struct {
	Line    int      // where it starts; in a workbook, the row's number
	Cells   []string // by column, as written; may be shorter than Columns for JSON
	Problem string   // why the row is malformed; Cells is then nil
	Raw     string   // its text
}

func (r Row) malformed(problem string) Row {
	return Row{Line: r.Line, Raw: r.Raw, Problem: problem}
}

// Reader reads one file. Its errors give the line, and leave naming the file to the caller.
type Reader struct {
	rows interface {
		columns() []string
		next() (Row, error)
	}
	delimiter rune
	file      io.Closer
}

// Open finds the format and the header of a file other than Parquet or ORC.
func Open(path string, o Options) (*Reader, error) {
	format, err := Detect(path)
	switch {
	case err != nil:
		return nil, err
	case format == Parquet || format == ORC:
		return nil, fault.Invalid("a %s file cannot be read row by row", format)
	case format == XLSX:
		return openWorkbook(path, o)
	}
	text, err := openText(path, o.Encoding)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: text}
	switch format {
	case JSONLines:
		r.rows, err = openJSON(jsonLines(newLines(text)), o.Key)
	case JSONArray:
		r.rows, err = openJSON(newArray(text).next, o.Key)
	default:
		r.rows, r.delimiter, err = openCSV(newLines(text), o)
	}
	if err != nil {
		_ = text.Close()
		return nil, err
	}
	return r, nil
}

// Columns returns the cleaned column names. For JSON they grow as fields appear.
func (r *Reader) Columns() []string { return r.rows.columns() }

// Delimiter returns what parts the cells of a CSV file, and 0 for other formats.
func (r *Reader) Delimiter() rune { return r.delimiter }

// Next returns the next row that is not blank, or io.EOF. The row's Cells are
// overwritten by the next call, but the strings in them stay valid.
func (r *Reader) Next() (Row, error) { return r.rows.next() }

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

func isBlank(cell string) bool {
	if cell != "" && cell[0] > ' ' && cell[0] < 0x80 {
		return false
	}
	return strings.TrimSpace(cell) == ""
}
