package e2e

import (
	"strings"
	"testing"
)

// With no server, each command starts afresh from what the one before it stored.
func TestPoolsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	const header = "sku,brand,price,sold\n"
	shop := newShop(t, object{"products": object{"path": "products.csv", "key": "sku"}, "search": object{"enabled": false}}, map[string]string{
		"products.csv": header + "007,Acme,5,9\n7,Acme,6,8\nb1,Borg,7,7\nc1,Cora,30,6\nd1,Dune,8,5\n",
		"shelf.yaml":   "rule: price < 20\nsort: [-sold]\ncaps: [{per: brand, max: 1}]\nexclude: [007]\ndescription: The shelf\n",
		"pins.csv":     "Title;SKU\nTea;c1\nMug;0099\n",
	})
	pools := func(args ...string) string { t.Helper(); return shop.run(append([]string{"pools"}, args...)...) }
	wantMembers := func(want string, args ...string) {
		t.Helper()
		if got := strings.Join(strings.Fields(pools(append([]string{"members"}, args...)...)), " "); got != want {
			t.Fatalf("the members of %v are %s; want %s", args, got, want)
		}
	}
	shop.run("build", "--day", "2026-03-01")

	wantText(t, pools("save", "shelf", "--file", "shelf.yaml"), "version 1")
	wantText(t, shop.refuse("pools", "members", "shelf"), "publish")
	wantText(t, pools("preview", "shelf"), "3 joining: 7, b1, d1")
	pools("publish", "shelf")
	wantText(t, pools("pin", "shelf", "--file", "pins.csv"), "version 2", "not in the catalogue: 0099")
	wantMembers("7 b1 d1", "shelf")
	pools("block", "shelf", "007", "--remove")
	pools("save", "shelf", "--limit", "3", "--note", "three fit")
	wantText(t, pools("compare", "shelf"), "From version 1 to 4", "+ c1, 0099", "- 007", "+ 3")
	wantText(t, pools("show", "shelf"), "The shelf", "price < 20", "1 per brand", "published 1, draft 4")
	wantText(t, pools("versions", "shelf"), "three fit")
	wantText(t, shop.refuse("pools", "save", "shelf", "--limit", "9", "--base", "2"), "version 4")
	pools("publish", "shelf")
	wantMembers("c1 007 b1", "shelf")

	pools("save", "rest", "--rule", "not in pool 'shelf'")
	pools("publish", "rest")
	wantText(t, shop.refuse("pools", "delete", "shelf"), "rest")
	wantFields(t, "by tag", shop.json("pools", "list", "--tag", "sold"), "{pools: [{name: shelf}]}")
	wantFields(t, "overlap", shop.json("pools", "overlap"), "{counts: {shelf: 3, rest: 2}, pairs: [{both: 0}]}")

	shop.write(map[string]string{"products.csv": header + "007,Acme,25,9\n7,Acme,6,8\nb1,Borg,7,7\nc1,Cora,30,6\nd1,Dune,8,5\n"})
	wantText(t, shop.run("build", "--day", "2026-03-02"), "2 pools")
	wantMembers("c1 7 b1", "shelf")
	wantMembers("c1 007 b1", "shelf", "--day", "2026-03-01")
	wantText(t, pools("diff", "shelf"), "1 joined and 1 left", "+ 7", "- 007", "price < 20")
	wantText(t, pools("explain", "shelf", "007"), "not in shelf", "25")
	wantText(t, pools("explain", "shelf", "007", "--day", "2026-03-01"), "number 2 in shelf")
	wantText(t, pools("membership", "7", "007"), "7    shelf", "007  rest")
	wantText(t, pools("changes", "shelf"), "+ 7\n")
	wantText(t, pools("snapshots", "shelf"), "2026-03-02")
	wantFields(t, "history", shop.json("pools", "history", "shelf", "--measure", "sum:price"),
		`{days: [{day: "2026-03-01", count: 3, measures: {sum_price: 42}}, {day: "2026-03-02", joined: 1, left: 1, measures: {sum_price: 43}}]}`)
	wantFields(t, "select", shop.json("select", "price < 6", "--pool", "shelf", "--day", "2026-03-01"), `{count: 1, items: [{key: "007"}]}`)
	wantFields(t, "query", shop.json("query", "--pool", "shelf", "--measure", "sum:price"), "{total: {sum_price: 43}}")
	pools("export", "shelf", "--day", "2026-03-01", "--columns", "price", "--out", "shelf.csv")
	wantText(t, strings.ReplaceAll(shop.read("shelf.csv"), "\r", ""), "sku,price\nc1,30\n007,5\nb1,7\n")

	shop.write(map[string]string{"products.csv": "sku,brand,price\n007,Acme,25\n7,Acme,6\nb1,Borg,7\nc1,Cora,30\nd1,Dune,8\n"})
	wantText(t, shop.run("build", "--day", "2026-03-03", "--force"), "Flagged: shelf", "sold")
	wantMembers("c1 7 b1", "shelf")
	wantText(t, pools("list", "--flagged"), "flagged broken")

	shop.write(map[string]string{"shown.json": pools("show", "shelf", "--json")})
	wantText(t, pools("save", "shelf", "--file", "shown.json", "--sort", "price"), "version 5")
	wantText(t, shop.refuse("pools", "save", "shelf", "--file", "shown.json", "--sort", ""), "version 5")
	pools("save", "shelf", "--limit", "")
	wantFields(t, "restored", shop.json("pools", "restore", "shelf", "5"), "{version: 7, limit: 3, description: The shelf}")
	pools("unpublish", "rest")
	pools("delete", "rest")
	wantFields(t, "the list", shop.json("pools"), "{pools: [{name: shelf}]}")
}

func TestACommandDecidesOnAnotherPersonsRequest(t *testing.T) {
	t.Parallel()
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku"}, "search": object{"enabled": false}, "pools": object{"approval": true},
	}, map[string]string{"products.csv": "sku,price\na,1\nb,2\n"})
	server := shop.serve("serve")
	server.build("2026-03-01")
	server.call("PUT /pools/p", object{"rule": "price < 2"})

	wantText(t, shop.run("pools", "publish", "p"), "1 joining: a", "assort pools approve p 1")
	wantText(t, shop.refuse("pools", "approve", "p", "1"), "someone else")
	wantText(t, shop.run("pools", "reject", "p", "1", "--note", "not yet"), "Rejected request 1")

	server.call("POST /pools/p/publish", nil)
	wantText(t, shop.run("pools", "approvals"), "token:admin", "pending")
	wantText(t, shop.run("pools", "approve", "p", "2"), "Published version 1")
	wantText(t, shop.run("pools", "approvals", "p"), "approved", "not yet")
	wantFields(t, "the members", server.call("GET /pools/p/members", nil), "{keys: [a]}")
}
