package updatefile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/tags"
)

// outcome returns the updates that a file gives, then its rejections, then its error.
func outcome(t *testing.T, content string, o Options) (lines []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "updates.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	o.Catalogue, o.Separator = &tags.Catalogue{Key: "sku"}, Separator
	for name, kind := range map[string]tags.Type{"price": tags.Decimal, "stock": tags.Int, "ends": tags.Day, "sale": tags.Bool, "name": tags.String} {
		o.Catalogue.Add(&tags.Tag{Name: name, Type: kind, Live: name != "name"})
	}
	result, err := Send(path, o, func(updates []json.RawMessage) (live.Result, error) {
		for _, update := range updates {
			lines = append(lines, string(update))
		}
		return live.Result{}, nil
	})
	for _, rejection := range result.Rejected {
		lines = append(lines, rejection.Reason)
	}
	if err != nil {
		lines = append(lines, err.Error())
	}
	return lines
}

func TestSavedFormsGiveTheSameUpdates(t *testing.T) {
	want := []string{
		`{"key":"007","tags":{"ends":"2026-03-04T00:00:00","price":1234.5,"sale":true,"stock":1200},"time":"2026-03-01T10:30:00"}`,
		`{"key":"b","tags":{"ends":"2026-03-14T00:00:00","price":null,"sale":false,"stock":-2}}`,
	}
	for name, c := range map[string]struct {
		content string
		options Options
	}{
		"a clean file":        {"sku,price,stock,ends,sale,time\n007,1234.5,1200,2026-03-04,true,2026-03-01T10:30:00\nb,,-2,2026-03-14,false,\n", Options{}},
		"an American report":  {"Prices,,,,,\nKey,Price,Stock,Ends,Sale,Time\n'007,\"$1,234.50\",\"1,200\",3/4/2026,Yes,1 Mar 2026 10:30 AM\nb,N/A,(2),3/14/2026,No,\nTotal,1234.5,1198,,,\n", Options{}},
		"a German report":     {"sku;price;stock;ends;sale;time\r\n007;1.234,50;1.200;04.03.2026;ja;01.03.2026 10:30\r\nb;-;2-;14.03.2026;nein;\r\n", Options{Formats: map[string]string{"Time": "DD.MM.YYYY"}}},
		"dates as day counts": {"sku,name,price,stock,ends,sale,time\n007,Tea,1234.5,1200,46085,1,46082.4375\nb,Mug,,-2.0,46095,0,\n", Options{Drop: []string{"NAME"}}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, outcome(t, c.content, c.options)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTables(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		want    []string // part of each line of the outcome
	}{
		"an offset is kept":                {"sku,stock,time\na,1,2026-03-01 10:30 +01:00\n", []string{`"2026-03-01T09:30:00Z"`}},
		"a stray word costs its row":       {"sku,stock\na,few\nb,2\n", []string{`"key":"b"`, `line 2: stock: "few"`}},
		"an unclear date stops everything": {"sku,ends\na,2026-01-01\nb,03/04/2026\n", []string{`--format "ends=DD/MM/YYYY"`}},
		"so does an unclear number":        {"sku;stock\na;1.200\n", []string{`--format "stock=1.234,5"`}},
		"another column has a way out":     {"sku,stock,remarks\na,1,x\n", []string{`--drop "remarks"`}},
		"the key's column is asked for":    {"id,stock\na,1\n", []string{"--key"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, outcome(t, c.content, Options{}), cmp.Comparer(func(a, b string) bool {
				return strings.Contains(a, b) || strings.Contains(b, a)
			})); diff != "" {
				t.Error(diff)
			}
		})
	}
}
