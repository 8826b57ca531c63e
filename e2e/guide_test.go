package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/client"
)

var fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// summerShop has a build, and the published pool that the guide reads.
func summerShop(t *testing.T) (*shop, *server) {
	shop := newShop(t, object{"products": object{"path": "products.csv", "key": "sku"}, "search": object{"enabled": false}},
		map[string]string{"products.csv": "sku,price,sold\n0042,16.35,9\n0117,9,8\n0300,12,7\n0555,45,6\n42,99,5\n"})
	server := shop.serve("serve")
	server.build("2026-03-01")
	shop.run("pools", "save", "summer", "--rule", "price < 20", "--sort", "-sold")
	shop.run("pools", "publish", "summer")
	return shop, server
}

// The guide's shell blocks run as one script. A JSON block is what the block before it must print.
func TestIntegratorsGuideWorksAsWritten(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "curl", "jq", "python3"} {
		if _, err := exec.LookPath(name); err != nil {
			t.Fatalf("the guide's examples need %s; install it: %v", name, err)
		}
	}
	shop, server := summerShop(t)
	type delivery struct {
		Headers map[string]string
		Body    string
	}
	delivered := make(chan delivery, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the check
		got := delivery{map[string]string{}, string(body)}
		for name := range r.Header {
			got.Headers[strings.ToLower(name)] = r.Header.Get(name)
		}
		delivered <- got
	}))
	defer receiver.Close()

	guide, err := os.ReadFile("../docs/integrating.md")
	must(t, err)
	script, python, printed := "set -euo pipefail\n", "", map[string]string{}
	for i, block := range fencedBlock.FindAllStringSubmatch(string(guide), -1) {
		switch text := block[2]; block[1] {
		case "sh":
			// Pages of one make the loops go round.
			text = strings.NewReplacer("limit=10000", "limit=1", "/changes -G", "/changes -G -d limit=1").Replace(text)
			script += fmt.Sprintf("{\n%s} > %d.out\n", text, i)
		case "json":
			printed[fmt.Sprintf("%d.out", i-1)] = text
		case "python":
			python = text
		}
	}
	// A pool made afresh has none of the old one's feed, so the copy's cursor has expired.
	script += `assort pools delete summer
assort pools save summer --rule "price > 50"
assort pools publish summer
catch_up
jq -c .members copy.json > expired.out
printf %s "$SECRET" > secret.out`
	printed["expired.out"] = `["42"]`

	run := func(command *exec.Cmd) string {
		t.Helper()
		command.Dir = shop.dir
		command.Env = append(os.Environ(), "ASSORT_URL="+server.url, "HOOK_URL="+receiver.URL, "no_proxy=127.0.0.1",
			"PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
		said, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command.Args[0], err, said)
		}
		return string(said)
	}
	run(exec.Command("bash", "-c", script))
	for name, text := range printed {
		var want, got any
		must(t, client.Decode([]byte(text), &want))
		must(t, client.Decode([]byte(shop.read(name)), &got))
		fields, _ := want.(object)
		for field, value := range fields {
			if value == "…" && got.(object)[field] != nil {
				delete(fields, field)
			}
		}
		if diff := mismatch(want, got); diff != "" {
			t.Errorf("%s (-guide +got):\n%s", name, diff)
		}
	}

	select {
	case got := <-delivered:
		wantText(t, got.Body, "pool.members_changed")
		text, err := json.Marshal(got)
		must(t, err)
		check := exec.Command("python3", "-c", python+`
import json, sys
got, secret = json.load(sys.stdin), open("secret.out").read()
print([is_genuine(secret, got["Headers"], body.encode()) for body in (got["Body"], got["Body"] + " ")])`)
		check.Stdin = strings.NewReader(string(text))
		wantText(t, run(check), "[True, False]")
	case <-time.After(patience):
		t.Error("no webhook arrived")
	}
}
