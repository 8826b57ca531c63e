package records

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
)

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// readAll returns a file's columns and its rows.
func readAll(path string, o Options) (columns []string, rows []Row, err error) {
	r, err := Open(path, o)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = r.Close() }()
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r.Columns(), rows, nil
		} else if err != nil {
			return nil, nil, err
		}
		row.Cells = append([]string(nil), row.Cells...)
		rows = append(rows, row)
	}
}

// expect compares a file with its header and then a "line: cells" or "line! problem" for each row.
func expect(t *testing.T, path string, o Options, want ...string) {
	t.Helper()
	columns, rows, err := readAll(path, o)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{strings.Join(columns, "|")}
	for _, row := range rows {
		if row.Problem != "" {
			got = append(got, fmt.Sprintf("%d! %s", row.Line, row.Problem))
		} else {
			got = append(got, fmt.Sprintf("%d: %s", row.Line, strings.Join(row.Cells, "|")))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	long := zipped("id\n" + strings.Repeat("12345\n", 100_000))
	for name, c := range map[string]struct {
		file, content string
		options       Options
		want          string
	}{
		"an empty file":          {"a.csv", " \n", Options{}, "is empty"},
		"an old workbook":        {"a.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Options{}, ".xlsx or CSV"},
		"a web page named .xls":  {"a.xls", "<html><table>", Options{}, "web page"},
		"half a Parquet file":    {"part-0", "PAR1\x15\x04\x15\x10\x15", Options{}, "cut short"},
		"half a workbook":        {"a.xlsx", "PK\x03\x04\x14\x00\x00\x00", Options{}, "cut short"},
		"half a gzip file":       {"a.csv.gz", long[:len(long)-9], Options{}, "cut short"},
		"half a JSON array":      {"a.json", `[{"id":1},{"id":2}`, Options{}, "never closed"},
		"two JSON arrays":        {"a.json", "[{\"id\":1}]\n[]", Options{}, "line 2: text follows"},
		"an indented object":     {"a.json", "{\n \"id\": 1\n}", Options{}, "one object a line"},
		"Windows-1252":           {"a.csv", "id,name\n1,a\n2,caf\xe9\n", Options{}, "line 3 is not UTF-8"},
		"bad bytes called UTF-8": {"a.csv", "id\ncaf\xe9\n", Options{Encoding: "utf-8"}, "`encoding`"},
		"bad bytes after a BOM":  {"a.csv", "\ufeffid\ncaf\xe9\n", Options{}, "`encoding`"},
		"UTF-16 without a BOM":   {"a.csv", "i\x00d\x00\n\x001\x00", Options{}, "`encoding`"},
		"an unknown encoding":    {"a.csv", "id\n", Options{Encoding: "morse"}, `unknown encoding "morse"`},
		"a long delimiter":       {"a.csv", "id\n", Options{Delimiter: "||"}, "one ASCII character"},
		"a repeated name":        {"a.csv", "id,Price,price \n1,2,3\n", Options{}, `columns 2 and 3 are both named "price"`},
		"a broken header":        {"a.csv", "id,\"name\n1,a\n2,b\n", Options{Key: "id"}, "line 1"},
		"a misspelt key":         {"a.csv", "Product Id;a\n1;2\n", Options{Key: "product_id"}, `did you mean "Product Id"`},
		"JSON without the key":   {"a.jsonl", `{"sku":1}`, Options{Key: "id"}, `no column is named "id"`},
		"too many columns":       {"a.csv", strings.Repeat("a,", MaxColumns) + "a\n", Options{}, "more than 10000 columns"},
	} {
		t.Run(name+" is refused clearly", func(t *testing.T) {
			_, _, err := readAll(save(t, c.file, c.content), c.options)
			if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		file, content string
		want          Format
	}{
		{"part-0", "PAR1\x15\x00PAR1", Parquet},
		{"000000_0", "ORC\x0a\x03\x03ORC\x19", ORC},
		{"a.csv", "ORCID,name\n1,ORC\n", CSV},
		{"a.csv", "PAR1,PAR2\n1,2\n", CSV},
		{"a.txt", "[id],[name]\n", CSV},
		{"part-0", zipped(`{"id":1}`), JSONLines},
		{"a.JSON", "\ufeff [\n {}]", JSONArray},
		{"a.json", `{"id":1}`, JSONLines},
	} {
		if got, err := Detect(save(t, c.file, c.content)); got != c.want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", c.content, got, err, c.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, seed := range []string{"a,b,\n1,\"x\n\"\"y\",\nTotal,2,", "sep=;\ra;b", `{"a":{"b":[1,"\n",null]},"c":{}}`, `[{"a":[[]]}, 1,]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		columns, rows, _ := readAll(save(t, "part", content), Options{})
		last := 0
		for _, row := range rows {
			if row.Line < last || len(row.Cells) > len(columns) {
				t.Fatalf("row %+v does not fit %q after line %d", row, columns, last)
			}
			last = row.Line
		}
	})
}
