package export

import (
	"archive/zip"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/fault"
)

// sheetDigits is how many digits of a number a spreadsheet keeps.
const sheetDigits = 15

// textFormat is the built-in number format "@".
const textFormat = 49

// Check refuses a number of rows, besides the header, that the format cannot hold.
func (f Format) Check(rows int) error {
	if f == XLSX && rows >= excelize.TotalRows {
		return fault.Invalid("an xlsx sheet holds at most %d rows; write a .csv file instead", excelize.TotalRows)
	}
	return nil
}

// WriteTemplate writes headings for a person to fill in under. In a workbook the
// columns at the positions in text keep what is typed, leading zeros included.
func WriteTemplate(w io.Writer, format Format, columns []string, text []int) error {
	none := func(func([]any) error) error { return nil }
	if format == XLSX {
		return writeWorkbook(w, columns, none, text...)
	}
	return Write(w, format, columns, none)
}

func writeWorkbook(w io.Writer, columns []string, rows Rows, textColumns ...int) error {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	// In a General cell, 007 would become 7 and =1+1 a formula as soon as someone edited it.
	asText, err := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err != nil {
		return err
	}
	for _, at := range textColumns {
		if err := sheet.SetColStyle(at+1, at+1, asText); err != nil {
			return err
		}
	}
	line, cells := 0, make([]any, len(columns))
	emit := func(row []any) error {
		if err := XLSX.Check(line); err != nil {
			return err
		}
		line++
		for i, value := range row {
			cells[i] = sheetValue(value)
			text, isText := cells[i].(string)
			if overflowsCell(text) {
				return fault.Invalid("row %d: %s is longer than the %d characters that an xlsx cell holds; write a .csv file instead",
					line, columns[i], excelize.TotalCellChars)
			}
			if isText {
				cells[i] = excelize.Cell{StyleID: asText, Value: text}
			}
		}
		return sheet.SetRow("A"+strconv.Itoa(line), cells)
	}
	if err := emit(header(columns)); err != nil {
		return err
	}
	if err := rows(emit); err != nil {
		return err
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	// Left to itself, the library makes the whole file in memory.
	return book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) }).Write(io.Discard)
}

// sheetValue keeps as text a whole number that a spreadsheet would round, such
// as a long barcode, and any other number that a float cannot hold.
func sheetValue(value any) any {
	switch value := value.(type) {
	case nil, bool:
		return value
	case json.Number:
		text := value.String()
		number, err := value.Float64()
		if err != nil {
			return text
		}
		short := len(strings.TrimPrefix(text, "-")) <= sheetDigits
		if short || strings.ContainsAny(text, "eE") || (strings.Contains(text, ".") && strconv.FormatFloat(number, 'f', -1, 64) == text) {
			return number
		}
	}
	return Text(value)
}

func overflowsCell(text string) bool {
	return len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars
}
