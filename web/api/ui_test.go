package api

import (
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/web"
)

func TestPagesAreFreshAndTheirFilesAreKept(t *testing.T) {
	desk := frontDesk(t, people.Config{}).with("Accept-Encoding", "gzip")
	page := desk.expect(200, `id="root"`, "GET /pools/a%2Fb/history?day=1", "").Header()
	if page.Get("Cache-Control") != "no-store" || !strings.Contains(page.Get("Content-Security-Policy"), "script-src 'self';") {
		t.Errorf("a page has the headers %v", page)
	}
	scripts, _ := fs.Glob(web.Files, "assets/index-*.js")
	script := desk.expect(200, "", "GET /"+scripts[0], "").Header()
	if script.Get("Content-Encoding") != "gzip" || !strings.Contains(script.Get("Cache-Control"), "immutable") {
		t.Errorf("a script has the headers %v", script)
	}
	if kept := desk.expect(404, "", "GET /assets/gone.js", "").Header().Get("Cache-Control"); kept != "" {
		t.Errorf("a missing file may be kept: %s", kept)
	}
}

func TestOnlyALinkSignsInAsALink(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	store, err := meta.Open(t.Context(), filepath.Join(t.TempDir(), "meta.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	directory, err := people.Open(t.Context(), people.Config{}, people.Deps{Store: store, AdminToken: "token", Log: log})
	if err != nil {
		t.Fatal(err)
	}
	defer directory.Close()
	desk := caller{t, New(Deps{Store: store, People: directory, Log: log}), map[string][]string{}}
	desk.user("ann", "viewer")
	code, err := directory.Link(t.Context(), "ann")
	if err != nil {
		t.Fatal(err)
	}
	answer := desk.expect(200, "ann", "POST /auth/link", `{"code": "`+code+`"}`)
	desk.keeping(answer, sessionCookie).expect(200, `"name":"ann","role":"viewer","can":["members:read"`, "GET me", "")
	desk.expect(401, "expired", "POST /auth/link", `{"code": "`+cookieOf(answer, sessionCookie).Value+`"}`)
	desk.admin().expect(200, "", "PATCH users/ann", `{"disabled": true}`)
	desk.expect(401, "expired", "POST /auth/link", `{"code": "`+code+`"}`)
}

func TestWhatAnEditorAsks(t *testing.T) {
	desk := caller{t, published(t), map[string][]string{}}.admin()
	desk.expect(200, `did you mean \"price\"?","line":1,"column":1,"offset":0,"length":4`, "POST rules/parse", `{"text": "prce < 5"}`)
	desk.expect(200, `{"text":"price <","fault"`, "POST rules/parse", `{"text": "price <"}`)
	desk.expect(200, `"fault"`, "POST rules/parse", `{"text": "in pool 'none'"}`)
	desk.expect(200, "\"text\":\"`km/h + 5%` = 'O''N'\"", "POST rules/print",
		`{"kind": "all", "parts": [{"kind": "test", "tag": "km/h + 5%", "op": "=", "values": [{"kind": "text", "text": "O'N"}]}]}`)
	desk.expect(200, `{"offset":8,"options":[{"text":"'Yacht'","kind":"value","count":1}]}`, "POST rules/complete", `{"text": "title = 'ya"}`)

	file := desk.expect(200, "sku,price\nbig,1234567890123456.78\nk29,29.25", "POST select/export", `{"columns": ["price"], "sort": ["-price"]}`)
	if lines := strings.Count(file.Body.String(), "\n"); lines != 32 {
		t.Errorf("the export has %d lines; want a heading and 31 products", lines)
	}
	desk.expect(400, "unknown tag", "POST select/export?format=xlsx", `{"rule": "none"}`)
}
