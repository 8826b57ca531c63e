package e2e

import (
	"encoding/csv"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

// hostile texts mean something in SQL, a search query, JSON, a header, a spreadsheet, a shell or a terminal.
var hostile = []string{
	"'); DROP TABLE t; --", `\' OR 1=1 /*`, "a`b``c", "{x:String} ? $1 @p %s%!", `%_\`, `a* OR b:"c"~ /.+/`, `"},{"match_all":{}}`,
	"=cmd|' /C calc'!A0", "+1+1", "-2+3", "@SUM(1)", "$(echo x) && echo y", "x\nSet-Cookie: a=b", "\x1b]0;title\a\x1b[2J\u202e", "<b>&amp;_x0041_",
}

func quoted(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	// Each text is a product's key, its title, its value of an enum and of a list, and
	// with a prefix the name of a tag that only this product has.
	const live, pool = "=live'`; --\\", "x') or (1) -- & 100%: 奶!"
	names, lines := []string{"sku", "title", "kind", "items", live}, [][]string{nil}
	for _, text := range hostile {
		names = append(names, "="+strings.ReplaceAll(text, "\n", " "))
	}
	for i, text := range hostile {
		line := append([]string{text, text, text, text + "¦plain", "before"}, make([]string, len(hostile))...)
		line[5+i] = "5"
		lines = append(lines, line)
	}
	for i := range 100 { // so that kind repeats, and is coded
		lines = append(lines, append([]string{fmt.Sprint("k", i), fmt.Sprint("plain ", i), "plain", "plain", "before"}, make([]string, len(hostile))...))
	}
	lines[0] = names
	var file strings.Builder
	must(t, csv.NewWriter(&file).WriteAll(lines))
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku", "title": "title", "category": []string{"kind"}},
		"tags":     object{"items": object{"type": "list", "separator": "¦"}, live: object{"live": true}},
	}, map[string]string{"products.csv": file.String()})
	srv := shop.serve("serve")
	wantFields(t, "the build", srv.build("2026-03-01"), fmt.Sprintf("{state: published, products: %d}", len(lines)-1))

	t.Run("in SQL and search queries", func(t *testing.T) {
		for i, text := range hostile {
			srv.call("POST /live", object{"updates": []object{{"key": text, "tags": object{live: text}}}})
			value, name := quoted(text, "'"), names[5+i]
			tests := []string{"sku = " + value, "title contains " + value, "kind in (" + value + ")", "items has any (" + value + ")", quoted(name, "`") + " = 5"}
			for _, engine := range engines {
				// Joined by and, a test that finds too little shows; joined by or, one that finds too much.
				for _, word := range []string{" and ", " or "} {
					rule := strings.Join(tests, word)
					if engine != "search" {
						rule += word + quoted(live, "`") + " = " + value
					}
					got := srv.call("POST /select", object{"rule": rule, "engine": engine, "columns": []string{"title", name, live}, "sort": []string{"-" + name}})
					want := object{"count": 1, "items": []any{object{"key": text, "tags": object{"title": text, name: 5, live: text}}}}
					if diff := mismatch(want, got); diff != "" {
						t.Errorf("%q on %q (-want +got):\n%s", rule, engine, diff)
					}
				}
			}
			got := srv.call("POST /query", object{
				"rule": tests[0], "engine": "clickhouse", "dimensions": []string{"kind", live}, "measures": []object{{"name": text + "!", "fn": "sum", "of": name}},
			})
			if diff := mismatch(object{"rows": []any{object{"kind": text, live: text, text + "!": 5}}}, got); diff != "" {
				t.Errorf("a breakdown of %q (-want +got):\n%s", text, diff)
			}
			srv.call("GET /tags/"+url.PathEscape(name), nil)
			if got := srv.call("GET /tags/title/values?text="+url.QueryEscape(text), nil); len(got["values"].([]any)) != 1 {
				t.Errorf("the values like %q are %v", text, got)
			}
		}
	})

	path := "/pools/" + url.PathEscape(pool)
	srv.call("PUT "+path, object{"rule": "sku is missing", "include": hostile, "description": hostile[13]})
	t.Run("in a suggested command", func(t *testing.T) {
		p := shop.start("pools", "save", pool, "--limit", "99")
		p.succeed()
		_, words, _ := strings.Cut(p.stderr.String(), "assort pools publish ")
		if got, err := exec.Command("sh", "-c", "printf '[%s]' "+words).Output(); err != nil || string(got) != "["+pool+"]" {
			t.Errorf("a shell reads %q as %s: %v", words, got, err)
		}
	})
	srv.call("POST "+path+"/publish", nil)
	wantFields(t, "in pool", srv.call("POST /select", object{"rule": "in pool " + quoted(pool, "'"), "engine": "clickhouse"}), fmt.Sprintf("{count: %d}", len(hostile)))

	t.Run("in headers and CSV", func(t *testing.T) {
		if status, _ := srv.try("PUT /pools/"+url.PathEscape("a\r\nb: c"), object{}); status != http.StatusBadRequest {
			t.Errorf("a pool's name with a line break got %d", status)
		}
		request, err := http.NewRequest(http.MethodGet, srv.url+"/api/v1"+path+"/export?columns=*", nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+srv.token)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		_, parameters, err := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
		if name := parameters["filename"]; err != nil || !strings.Contains(name, "奶") || strings.ContainsAny(name, "'();&%: ") {
			t.Errorf("the file is called %q: %v", name, err)
		}
		text, err := io.ReadAll(response.Body)
		must(t, err)
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		must(t, err)
		for _, cell := range slices.Concat(rows...) {
			if strings.IndexAny(cell, "=+-@") == 0 {
				t.Errorf("a spreadsheet would run %q", cell)
			}
		}
		for i, text := range hostile {
			if got := rows[i+1][0]; got != text && got != "'"+text {
				t.Errorf("the key %q became %q", text, got)
			}
		}
	})

	t.Run("in a workbook", func(t *testing.T) {
		shop.run("pools", "export", pool, "--columns", "title", "--out", "pool.xlsx")
		book, err := excelize.OpenFile(filepath.Join(shop.dir, "pool.xlsx"))
		must(t, err)
		defer book.Close()
		for i, text := range hostile {
			sheet, cell := book.GetSheetName(0), fmt.Sprint("B", i+2)
			value, _ := book.GetCellValue(sheet, cell)
			formula, _ := book.GetCellFormula(sheet, cell)
			text = strings.NewReplacer("\x1b", "�", "\a", "�").Replace(text) // XML cannot hold them
			if diff := cmp.Diff([]string{text, ""}, []string{value, formula}); diff != "" {
				t.Errorf("the value and formula of %s (-want +got):\n%s", cell, diff)
			}
		}
	})

	t.Run("on a terminal", func(t *testing.T) {
		for _, command := range [][]string{
			{"select", "--columns", "*", "--pool", pool}, {"select", "--pool", pool, "--json"}, {"select", hostile[13]}, {"query", "--by", "kind"},
			{"tags"}, {"builds", "show"}, {"pools", "show", pool}, {"pools", "members", pool}, {"pools", "export", pool}, {"pools", "explain", pool, hostile[13]},
		} {
			p := shop.start(command...)
			if failed := p.wait() != 0; failed != slices.Equal(command, []string{"select", hostile[13]}) {
				t.Errorf("%q: %s", command, &p.stderr)
			}
			if shown := p.stdout.String() + p.stderr.String(); strings.ContainsAny(shown, "\x1b\a\u202e") {
				t.Errorf("%q prints control characters: %q", command, shown)
			}
		}
		if log := srv.stderr.String(); strings.ContainsAny(log, "\x1b\a\u202e") {
			t.Errorf("the log has control characters: %q", log)
		}
	})
}
