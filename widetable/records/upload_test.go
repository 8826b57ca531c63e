package records

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/xuri/excelize/v2"
)

func TestAnUploadThatWouldOutgrowTheLimitIsRefusedUnread(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var mebibyte, ordinary bytes.Buffer
	packer := gzip.NewWriter(&mebibyte)
	_, err := io.WriteString(packer, strings.Repeat("\n", 1<<20))
	ok(errors.Join(err, packer.Close()))

	book := excelize.NewFile()
	ok(errors.Join(book.SetSheetRow("Sheet1", "A1", &[]any{"sku", "price"}), book.SetSheetRow("Sheet1", "A100000", &[]any{"007", 5}), book.Write(&ordinary)))

	archive := func(claimed uint64, namesAndTexts ...string) []byte {
		var packed bytes.Buffer
		out := zip.NewWriter(&packed)
		for i := 0; i < len(namesAndTexts); i += 2 {
			part, err := out.Create(namesAndTexts[i])
			ok(err)
			_, err = io.WriteString(part, namesAndTexts[i+1])
			ok(err)
		}
		_, err := out.CreateRaw(&zip.FileHeader{Name: "xl/media/image1.png", UncompressedSize64: claimed})
		ok(errors.Join(err, out.Close()))
		return packed.Bytes()
	}
	const sheet = "xl/worksheets/sheet1.xml"
	repeating := func(cells int) []byte {
		return archive(0, sheet, "<row>"+strings.Repeat(`<c t="s"><v>1</v></c>`, cells)+"</row>",
			"xl/sharedStrings.xml", "<sst><si><t>a</t></si><si><t>"+strings.Repeat("x", 1<<20)+"</t></si></sst>")
	}
	for name, c := range map[string]struct {
		upload  []byte
		refused bool
	}{
		"plain text":                        {[]byte("sku\n007\n"), false},
		"gzip at the limit":                 {bytes.Repeat(mebibyte.Bytes(), MaxUnpacked>>20), false},
		"gzip past it":                      {bytes.Repeat(mebibyte.Bytes(), 10_000), true},
		"an ordinary workbook":              {ordinary.Bytes(), false},
		"a part of any size":                {archive(1<<63, sheet, "<row/>"), true},
		"a long text in some cells":         {repeating(200), false},
		"a long text in many":               {repeating(300), true},
		"a value in the far corner":         {archive(0, sheet, `<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>`), true},
		"only formatting in the far corner": {archive(0, sheet, `<row r="1048576"><c r="XFD1048576" s="1"/></row>`), false},
		"countless styles":                  {archive(MaxUnpacked-1<<20, "xl/styles.xml", strings.Repeat("<xf/>", 10_000)), true},
	} {
		dir := t.TempDir()
		_, err := Receive(dir, "", bytes.NewReader(c.upload))
		left, _ := os.ReadDir(dir)
		if errors.Is(err, errTooLarge) != c.refused || (len(left) == 0) != c.refused {
			t.Errorf("%s: got %v, and %d files", name, err, len(left))
		}
	}

	source := filepath.Join(t.TempDir(), "products.xlsx")
	ok(os.WriteFile(source, archive(MaxUnpacked+1, workbookPart, "<workbook/>"), 0o600))
	if _, err := Open(source, Options{}); err == nil || !strings.Contains(err.Error(), "unpack to more than the limit") {
		t.Errorf("a source's workbook with a huge part: got %v", err)
	}
}
