package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
)

func TestASellOutReachesEveryReaderOfAPool(t *testing.T) {
	t.Parallel()
	var received output
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&received, r.Body) }))
	defer receiver.Close()
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku"}, "search": object{"enabled": false},
		"tags": object{"stock": object{"live": true}}, "require": "stock > 0",
	}, map[string]string{"products.csv": "sku,brand,sold,stock\na1,Acme,9,1\na2,Acme,8,5\nb1,Borg,7,5\nc1,Cora,6,5\n"})
	server := shop.serve("serve")
	server.build("2026-03-01")
	shop.run("pools", "save", "shelf", "--score", "sold", "--cap", "brand=1,Dune=2", "--limit", "2")
	wantText(t, shop.run("pools", "publish", "shelf"), "2 joining: a1, b1", "Unfilled per brand: 2 places; Dune has 0 of 2")
	shop.run("webhooks", "set", "ops", "--url", receiver.URL, "--event", "pool.members_changed")
	after := server.call("GET /pools/shelf/members", nil)["changes_after"]

	server.call("POST /live", object{"updates": []object{{"key": "a1", "tags": object{"stock": 0}}}})
	server.await("the webhook has come", func() bool { return strings.Contains(received.String(), `"joined":1,"left":1`) })
	wantText(t, received.String(), fmt.Sprintf(`"changes_after":%q`, after))
	for call, want := range map[string]string{
		"members?columns=stock,_score":                "{keys: [a2, b1], items: [{tags: {stock: 5}}, {tags: {stock: 5}}]}",
		"members?day=2026-03-01&columns=stock,_score": "{keys: [a1, b1], items: [{tags: {stock: 1, _score: 1}}, {tags: {stock: 5}}]}",
		fmt.Sprint("changes?after=", after):           "{changes: [{key: a1, member: false}, {key: a2, member: true}]}",
		"explain?key=a1":                              "{member: false, cause: require, moved: true, requires: [{passed: false, value: 0}], score: {score: 1}}",
		"explain?key=a2&day=2026-03-01":               "{member: false, cause: cap}",
	} {
		wantFields(t, call, server.call("GET /pools/shelf/"+call, nil), want)
	}
	wantFields(t, "membership", server.call("POST /membership", object{"keys": []string{"a1", "a2"}}), "{members: {a1: [], a2: [shelf]}}")
	wantFields(t, "the pool now", server.call("POST /select", object{"pool": "shelf", "rule": "stock = 5"}), "{count: 2}")
	wantFields(t, "the pool then", server.call("POST /query", object{"pool": "shelf", "day": "2026-03-01", "measures": []object{{"name": "n", "fn": "sum", "of": "stock"}}}), "{total: {n: 6}}")

	// Killed at once, it may or may not have followed this one.
	server.call("POST /live", object{"updates": []object{{"key": "a2", "tags": object{"stock": 0}}}})
	server.end(syscall.SIGKILL)
	wantFields(t, "with no server", shop.json("pools", "members", "shelf"), "{keys: [b1, c1]}")
	wantText(t, shop.run("pools", "explain", "shelf", "a2"), "stock > 0 (it has 0)", "_score")
	shop.run("pools", "save", "shelf", "--limit", "3")
	wantText(t, shop.run("pools", "preview", "shelf"), "Unfilled under the limit: 1 place")
}
