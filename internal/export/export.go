// Package export writes rows as CSV, TSV, JSON Lines, xlsx or Parquet, one at a time.
//
// Text stays text: a key keeps its leading zeros, and nothing becomes a
// spreadsheet formula. Choosing the rows is the caller's job.
package export

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSONLines Format = "jsonl"
	XLSX      Format = "xlsx"
	Parquet   Format = "parquet" // only through WriteParquet, since it needs the columns' types
)

// Untyped are the formats that Write takes.
var Untyped = []Format{CSV, TSV, XLSX, JSONLines}

// ErrNeedsTypes refuses a format that is not Untyped.
var ErrNeedsTypes = fault.Invalid("only a pool can be exported as Parquet; use csv, tsv, jsonl or xlsx")

// MediaType returns the format's Content-Type, or "" if there is no such format.
func (f Format) MediaType() string {
	return map[Format]string{
		CSV:       "text/csv; charset=utf-8",
		TSV:       "text/tab-separated-values; charset=utf-8",
		JSONLines: "application/jsonl",
		XLSX:      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
		Parquet:   "application/vnd.apache.parquet",
	}[f]
}

// Rows passes each row to emit, which does not keep it. Values are as a JSON
// decoder gives them: nil, bool, json.Number, string, or a list of strings.
type Rows func(emit func(row []any) error) error

// Cell turns a number of Go's own into the form that Rows has, and leaves any
// other value as it is. A negative one would otherwise be mistaken for a formula.
func Cell(value any) any {
	switch number := value.(type) {
	case int64:
		return json.Number(strconv.FormatInt(number, 10))
	case float64:
		if digits, err := json.Marshal(number); err == nil { // or else it is not finite
			return json.Number(digits)
		}
	}
	return value
}

// RowsOf passes on rows, in which it replaces each value by its Cell.
func RowsOf(rows [][]any) Rows {
	return func(emit func([]any) error) error {
		for _, row := range rows {
			for i, value := range row {
				row[i] = Cell(value)
			}
			if err := emit(row); err != nil {
				return err
			}
		}
		return nil
	}
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); format {
	case CSV, TSV, JSONLines, XLSX, Parquet:
		return format, nil
	case "ndjson":
		return JSONLines, nil
	}
	return "", fault.Invalid("cannot tell the format of %q; end its name with .csv, .tsv, .jsonl, .xlsx or .parquet", path)
}

// Write writes the rows under the given column names.
func Write(w io.Writer, format Format, columns []string, rows Rows) error {
	switch format {
	case CSV:
		return writeSeparated(w, ',', columns, rows)
	case TSV:
		return writeSeparated(w, '\t', columns, rows)
	case JSONLines:
		return writeJSONLines(w, columns, rows)
	case XLSX:
		return writeWorkbook(w, columns, rows)
	case Parquet:
		return ErrNeedsTypes
	}
	return fault.Invalid("unknown format %q; use csv, tsv, jsonl or xlsx", format)
}

// Text returns a value as one cell of text. A list's items are joined by |.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case []string:
		return strings.Join(value, "|")
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = Text(item)
		}
		return strings.Join(items, "|")
	}
	return fmt.Sprint(value)
}

func header(columns []string) []any {
	row := make([]any, len(columns))
	for i, name := range columns {
		row[i] = name
	}
	return row
}
