package records

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestSavedFormsReadLikeACleanFile(t *testing.T) {
	const clean = "id,name,price\nA,Café,2\nB,Mug,3\n"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		content   string
		firstLine int
		options   Options
	}{
		"gzip":                       {zipped(clean), 2, Options{}},
		"a byte-order mark":          {"\ufeff" + clean, 2, Options{}},
		"UTF-16":                     {utf16, 2, Options{}},
		"Windows-1252":               {swap("é", "\xe9"), 2, Options{Encoding: "windows-1252"}},
		"CRLF":                       {swap("\n", "\r\n"), 2, Options{}},
		"CR":                         {swap("\n", "\r"), 2, Options{}},
		"no last line end":           {strings.TrimSpace(clean), 2, Options{}},
		"semicolons":                 {swap(",", ";"), 2, Options{}},
		"pipes":                      {swap(",", "|"), 2, Options{}},
		"a set delimiter":            {swap(",", "\x01"), 2, Options{Delimiter: "\x01"}},
		"a sep line":                 {"sep=:\n" + swap(",", ":"), 3, Options{}},
		"quotes with spaces around":  {swap("Mug", ` "Mug" `), 2, Options{}},
		"spaces in the header":       {swap("id,", " id ,"), 2, Options{}},
		"a title":                    {"Stock, March\n\n" + swap(",", ";"), 4, Options{}},
		"a padded title":             {"Stock,,\n,,\n" + clean, 4, Options{}},
		"export details":             {"Exported:,2026-03-01,\nRows:,2,\n" + clean, 4, Options{}},
		"group names":                {"Details,,Values\n" + clean, 3, Options{}},
		"blank rows below":           {clean + ",,\n  \n\n,\n", 2, Options{}},
		"empty columns":              {"," + swap("\n", ",,\n,"), 2, Options{}},
		"a separator after the data": {swap("2\n", "2,\n", "3\n", "3,\n"), 2, Options{}},
		"a separator after the head": {swap("price", "price,"), 2, Options{}},
	} {
		for _, c.options.Key = range []string{"", "ID"} {
			t.Run(fmt.Sprintf("%s, key %q", name, c.options.Key), func(t *testing.T) {
				expect(t, save(t, "a.csv", c.content), c.options,
					"id|name|price", fmt.Sprint(c.firstLine, ": A|Café|2"), fmt.Sprint(c.firstLine+1, ": B|Mug|3"))
			})
		}
	}
}

func TestCSV(t *testing.T) {
	const head = "id,name,n\n"
	for name, c := range map[string]struct {
		content string
		want    []string
	}{
		"decimal commas are no delimiter": {"id;p\n1;2,5\n2;3,5\n", []string{"id|p", "2: 1|2,5", "3: 2|3,5"}},
		"lists are no delimiter":          {"id,c\n1,a;b;c\n2,d;e;f\n3,g;h;i,j\n", []string{"id|c", "2: 1|a;b;c", "3: 2|d;e;f", "4! the row has 3 cells where the header has 2"}},
		"one column is a table":           {"id\n1\n\n2\n", []string{"id", "2: 1", "4: 2"}},
		"an unnamed column gets a name":   {",id,n\n0,A,1\n", []string{"column_1|id|n", "2: 0|A|1"}},
		"a heading may be wrapped":        {"id,\"unit\nprice\"\n1,2\n", []string{"id|unit price", "3: 1|2"}},
		"an inch mark is text":            {head + "1,12\" pizza,5\n", []string{"id|name|n", "2: 1|12\" pizza|5"}},
		"quotes are text between tabs":    {"id\tname\n1\t\"Big\" mug\n", []string{"id|name", "2: 1|\"Big\" mug"}},
		"a cell may span lines":           {head + "1,\"a,\r\n\r\n\"\"b\"\"\",5\n2,c,6\n", []string{"id|name|n", "2: 1|a,\n\n\"b\"|5", "5: 2|c|6"}},
		"an open quote costs one line":    {head + "1,\"a,5\n2,b,6\n", []string{"id|name|n", "2! " + quoteUnclosed, "3: 2|b|6"}},
		"a later quote does not close it": {head + "1,\"a,5\n2,\"b\",6\n", []string{"id|name|n", "2! " + quoteUnclosed, "3: 2|b|6"}},
		"nor does a later inch mark":      {head + "1,\"a,5\n2,b,6\n3,12\",7\n", []string{"id|name|n", "2! " + quoteUnclosed, "3: 2|b|6", "4: 3|12\"|7"}},
		"an undoubled quote is reported":  {head + "1,\"a \"b\" c\",5\n2,b,6\n", []string{"id|name|n", "2! " + quoteStray, "3: 2|b|6"}},
		"shifted cells are reported":      {head + "1,a,\n2,b,c,\n3,d,\n4\n", []string{"id|name|n", "2: 1|a|", "3! the row has 4 cells where the header has 3", "4: 3|d|", "5! the row has 1 cells where the header has 3"}},
		"a second header is reported":     {head + "1,a,2\n" + head, []string{"id|name|n", "2: 1|a|2", "3! the row repeats the header"}},
		"only a last row can be totals":   {head + "Total,,1\n2,b,6\nTotal,,7\n\n", []string{"id|name|n", "2: Total||1", "3: 2|b|6", "4! the last row holds totals, not data"}},
		"totals may have a footnote":      {head + "1,a,2\nTotal,,2\nPrinted by Ann\n", []string{"id|name|n", "2: 1|a|2", "3! " + totalsRow, "4! the row has 1 cells where the header has 3"}},
		"units below the header are told": {head + ",,kg\n1,a,2\n", []string{"id|name|n", "2! " + unitsRow, "3: 1|a|2"}},
		"a row with a key is never units": {head + "x,,kg\n1,a,2\n", []string{"id|name|n", "2: x||kg", "3: 1|a|2"}},
		"guards come off numbers":         {head + "'007,=\"0 1\",'-2\n\"=\"\"08\"\"\",a\x00\x00,=\"\"\n", []string{"id|name|n", "2: 007|0 1|-2", "3: 08|a|"}},
		"other apostrophes are text":      {head + "'70s,'1',=\"a\"&\"b\"\n", []string{"id|name|n", "2: '70s|'1'|=\"a\"&\"b\""}},
		"overlong rows cost themselves": {head + "1," + strings.Repeat("x", MaxCellBytes+1) + ",5\n2," + strings.Repeat("x", 2*MaxRowBytes) + ",6\r\n3,c,7\n4,d,8",
			[]string{"id|name|n", "2! " + cellTooLong, "3! " + rowTooLong, "4: 3|c|7", "5: 4|d|8"}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, save(t, "a.csv", c.content), Options{}, c.want...) })
	}
}

func TestOpenQuoteCostsOneLineOfALongFile(t *testing.T) {
	const good = 300_000
	_, rows, err := readAll(save(t, "a.csv", "id,name\r\n0,\"open\r\n"+strings.Repeat("1,abcdefg\r\n", good)), Options{})
	if err != nil || len(rows) != good+1 || rows[0].Raw != `0,"open` || rows[good].Line != good+2 {
		t.Fatalf("got %d rows, %v", len(rows), err)
	}
}

func TestWhatEncodingCSVWritesReadsBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		cell := rapid.StringOfN(rapid.RuneFrom([]rune("aé\",;\t\n ")), 0, 4, -1)
		want := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) []string { return []string{"k", cell.Draw(r, "a"), cell.Draw(r, "b")} }), 1, 6).Draw(r, "rows")
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(r, "delimiter"), rapid.Bool().Draw(r, "crlf")
		if err := w.WriteAll(append([][]string{{"id", "a", "b"}}, want...)); err != nil {
			r.Fatal(err)
		}
		_, rows, err := readAll(save(t, "a.csv", text.String()), Options{Key: "id"})
		var got [][]string
		for _, row := range rows {
			got = append(got, row.Cells)
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			r.Fatal(err, diff)
		}
	})
}

func benchmarkRows(b *testing.B, name, head, row string) {
	content := head + strings.Repeat(row, 20_000)
	path := save(b, name, content)
	b.SetBytes(int64(len(content)))
	b.ReportAllocs()
	for b.Loop() {
		r, err := Open(path, Options{})
		if err != nil {
			b.Fatal(err)
		}
		for err == nil {
			_, err = r.Next()
		}
		_ = r.Close()
	}
}

func BenchmarkCSV(b *testing.B) {
	head := "id,name"
	for i := range 100 {
		head += fmt.Sprint(",c", i)
	}
	benchmarkRows(b, "a.csv", head+"\n", `A1,"Plate, big"`+strings.Repeat(",true,19.99,1200,red,2026-03-14", 20)+"\n")
}
