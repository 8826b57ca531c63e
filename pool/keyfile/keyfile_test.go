package keyfile

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/fault"
)

// workbook has one column, whose numbers are shown with five digits.
func workbook(t *testing.T, cells ...any) string {
	book := excelize.NewFile()
	padded, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")})
	err = errors.Join(err, book.SetColStyle("Sheet1", "A", padded), book.SetSheetCol("Sheet1", "A1", &cells))
	var file strings.Builder
	if err := errors.Join(err, book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestRead(t *testing.T) {
	for _, test := range []struct {
		name, file, column string
		want               []string
		refusal            string
	}{
		{name: "plain lines keep their order and zeros", file: "7\r\n007\r\n\r\n b \r\n", want: []string{"7", "007", "b"}},
		{name: "one key needs no line break", file: "007", want: []string{"007"}},
		{name: "a repeat counts once, even of the first", file: "a\nb\na\nb\n", want: []string{"a", "b"}},
		{name: "the key's heading is no key", file: "\ufeffSKU\n007\n", want: []string{"007"}},
		{name: "a heading alone is an empty list", file: "sku\n"},
		{name: "another heading is kept, to be reported", file: "Article\n007\n", want: []string{"Article", "007"}},
		{name: "the key's column is found among others", file: "title;sku\nTea;007\nMug;\n\"a;b\";\"x;y\"\n", want: []string{"007", "x;y"}},
		{name: "a column can be named", file: "sku,old\na,007\n", column: "Old", want: []string{"007"}},
		{name: "totals are no key", file: "sku,price\n007,2\nTotal,2\n", want: []string{"007"}},
		{name: "a guard against spreadsheets is no part of a key", file: "'007\n=\"008\"\n", want: []string{"007", "008"}},
		{name: "JSON Lines", file: `{"n": 1, "sku": "007"}` + "\n" + `{"sku": 8}`, want: []string{"007", "8"}},
		{name: "a workbook gives keys as shown", file: workbook(t, "sku", "007", 42), want: []string{"007", "00042"}},
		{name: "a workbook needs no heading", file: workbook(t, "007", "b"), want: []string{"007", "b"}},

		{name: "several columns need a choice", file: "id,title\n1,Tea\n", refusal: "name the one with the keys"},
		{name: "a named column must be there", file: "a\nb\n", column: "id", refusal: `no column is named "id"`},
		{name: "a broken row is not passed over", file: "sku,title\na,Tea\nb\nc,Mug\n", refusal: "line 3"},
		{name: "a line with two cells is not taken for a key", file: "a\nb,c\nd\n", refusal: "line 2"},
		{name: "lines above the first of several cells are not lost", file: "a\nb,c\nd,e\n", refusal: "columns"},
		{name: "an empty file", file: "\n", refusal: "empty"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := Read(strings.NewReader(test.file), Options{Column: test.column, Usual: "sku"})
			if test.refusal != "" {
				if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), test.refusal) {
					t.Errorf("got %q, %v; want a refusal with %q", got, err, test.refusal)
				}
			} else if err != nil || !slices.Equal(got, test.want) {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}
