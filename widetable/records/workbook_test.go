package records

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestWorkbook(t *testing.T) {
	noon := time.Date(2026, 3, 4, 13, 5, 6, 0, time.UTC)
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	err = errors.Join(err,
		book.SetSheetRow("Sheet1", "A1", &[]any{"Read me first"}),
		book.SetSheetRow("Data", "B1", &[]any{"Stock report"}),
		book.SetSheetRow("Data", "B3", &[]any{"id", "price", "share", "day", "at", "sale", "brand", "ean"}),
		book.SetSheetRow("Data", "B4", &[]any{123, -1234.5678, 0.1234567890123, 46085, noon, true, "TRUE", 4006381333931}),
		book.SetSheetRow("Data", "B6", &[]any{"A7", 0.1 + 0.2, nil, "soon", nil, false}),
	)
	for column, style := range map[string]*excelize.Style{
		"B": {CustomNumFmt: new("00000")},
		"C": {CustomNumFmt: new(`#,##0.00 "days";[Red](#,##0.00)`)},
		"D": {NumFmt: 9},
		"E": {NumFmt: 14},
		"F": {CustomNumFmt: new(`[$-409]m/d/yy h:mm AM/PM;@`)},
		"I": {Font: &excelize.Font{Bold: true}},
	} {
		id, styleErr := book.NewStyle(style)
		err = errors.Join(err, styleErr, book.SetCellStyle("Data", column+"3", column+"6", id))
	}
	path := filepath.Join(t.TempDir(), "a.xlsx")
	if err := errors.Join(err, book.SaveAs(path)); err != nil {
		t.Fatal(err)
	}

	for name, o := range map[string]Options{"the key finds its sheet": {Key: "id"}, "a sheet can be named": {Sheet: "data"}} {
		t.Run(name, func(t *testing.T) {
			expect(t, path, o, "id|price|share|day|at|sale|brand|ean",
				"4: 00123|-1234.5678|0.1234567890123|2026-03-04|2026-03-04 13:05:06|true|TRUE|4006381333931",
				"6: A7|0.3||soon||false||")
		})
	}
	t.Run("an unknown sheet is answered with the known ones", func(t *testing.T) {
		if _, err := Open(path, Options{Sheet: "Stock"}); err == nil || !strings.Contains(err.Error(), `"Sheet1" "Data"`) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCellMergedDownHoldsForEachOfItsRows(t *testing.T) {
	book := excelize.NewFile()
	path := filepath.Join(t.TempDir(), "a.xlsx")
	_, err := book.NewSheet("Range")
	err = errors.Join(err,
		book.SetSheetRow("Range", "A1", &[]any{"id", "Prices", nil, "aisle"}),
		book.SetSheetRow("Range", "A2", &[]any{nil, "net", "gross"}),
		book.SetSheetRow("Range", "A3", &[]any{"a", 1, 2, "Tea"}),
		book.SetSheetRow("Range", "A5", &[]any{"b", 3}),
		book.SetSheetRow("Range", "A6", &[]any{"c", 5, 6}),
		book.MergeCell("Range", "A1", "A2"), book.MergeCell("Range", "B1", "C1"), book.MergeCell("Range", "D1", "D2"),
		book.MergeCell("Range", "D3", "D5"),
		book.SaveAs(path),
	)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"id", ""} {
		expect(t, path, Options{Key: key}, "id|net|gross|aisle", "3: a|1|2|Tea", "5: b|3||Tea", "6: c|5|6|")
	}
}
