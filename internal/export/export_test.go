package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/fault"
)

var columns = []string{"key", "=title", "n", "sizes"}

func awkwardRows(emit func([]any) error) error {
	return errors.Join(
		emit([]any{"007", "=1+1", json.Number("-16.35"), []any{"s", "m"}}),
		emit([]any{"-5", "奶, \"a\"\n<b>", json.Number("9007199254740993"), nil}),
		emit([]any{"x", "-2+3", true, []string{"@a"}}),
	)
}

func TestTextFormatsKeepTextAndDigits(t *testing.T) {
	for format, want := range map[Format]string{
		CSV: "key,'=title,n,sizes\n007,'=1+1,-16.35,s|m\n-5,\"奶, \"\"a\"\"\n<b>\",9007199254740993,\nx,'-2+3,true,'@a\n",
		TSV: "key\t'=title\tn\tsizes\n007\t'=1+1\t-16.35\ts|m\n-5\t\"奶, \"\"a\"\"\n<b>\"\t9007199254740993\t\nx\t'-2+3\ttrue\t'@a\n",
		JSONLines: `{"key":"007","=title":"=1+1","n":-16.35,"sizes":["s","m"]}
{"key":"-5","=title":"奶, \"a\"\n<b>","n":9007199254740993,"sizes":null}
{"key":"x","=title":"-2+3","n":true,"sizes":["@a"]}
`,
	} {
		var out strings.Builder
		if err := Write(&out, format, columns, awkwardRows); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}

func TestFullWidthSignsAndTabsStartAFormulaToo(t *testing.T) {
	for text, want := range map[string]bool{"": false, "a=1": false, "-1.5": false, "奶": false, "\t1": true, "＝1+1": true, "＠a": true} {
		if startsFormula(text) != want {
			t.Errorf("whether %q starts a formula: want %t", text, want)
		}
	}
}

func TestWorkbookHoldsTextAsTextAndNumbersAsNumbers(t *testing.T) {
	var out bytes.Buffer
	if err := Write(&out, XLSX, columns, awkwardRows); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	for cell, want := range map[string]struct {
		value string
		text  bool
	}{"A2": {"007", true}, "B2": {"=1+1", true}, "C2": {"-16.35", false}, "C3": {"9007199254740993", true}} {
		value, _ := book.GetCellValue("Sheet1", cell)
		kind, _ := book.GetCellType("Sheet1", cell)
		formula, _ := book.GetCellFormula("Sheet1", cell)
		styled, _ := book.GetCellStyle("Sheet1", cell)
		if style, err := book.GetStyle(styled); err != nil || (style.NumFmt == textFormat) != want.text {
			t.Errorf("%s has the style %+v (%v); want the Text format on text alone", cell, style, err)
		}
		if value != want.value || (kind == excelize.CellTypeInlineString) != want.text || formula != "" {
			t.Errorf("%s is %q of type %d with formula %q; want %+v", cell, value, kind, formula, want)
		}
	}
}

func TestWorkbookRefusesTextThatItWouldCut(t *testing.T) {
	err := Write(io.Discard, XLSX, []string{"title"}, func(emit func([]any) error) error {
		return emit([]any{strings.Repeat("x", 40_000)})
	})
	if !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("got %v; want a refusal", err)
	}
}

func TestFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out.csv")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Replace(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrUnexpectedEOF
	})
	kept, _ := os.ReadFile(path)
	left, _ := os.ReadDir(dir)
	if !errors.Is(err, io.ErrUnexpectedEOF) || string(kept) != "old" || len(left) != 1 {
		t.Errorf("got error %v, content %q and %d files", err, kept, len(left))
	}
}
