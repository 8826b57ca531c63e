package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

const (
	promotionProducts = "sku,seller,kind,price,sales,stock\n" +
		"001,acme,toy,10.00,90,5\n002,acme,toy,12.50,80,5\n003,acme,toy,20.00,70,5\n004,acme,food,5.00,60,5\n" +
		"005,borg,toy,30.00,50,5\n006,borg,toy,8.00,40,0\n007,borg,toy,6.00,30,5\n"

	promotionPool = `
description: June toys
rule: kind = 'toy'
require: stock > 0
sort: [-sales]
limit: 3
starts: 2100-01-01T00:00:00Z
proposals:
  deadline: 2099-01-01T00:00:00Z
  owner: seller
  max_tries: 5
  fields:
    - {name: promo_price, type: decimal, required: true}
  conditions:
    - {name: a fifth off, rule: promo_price <= price * 0.8}
`
)

// shows checks the answer to a call, whose body is written in YAML.
func (s *server) shows(call, body, want string) object {
	s.t.Helper()
	var request any
	must(s.t, yaml.Unmarshal([]byte(body), &request))
	answer := s.call(call, request)
	wantFields(s.t, call, answer, want)
	return answer
}

func TestAPromotionFromProposalsToItsClose(t *testing.T) {
	var heard output
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&heard, r.Body) }))
	defer receiver.Close()
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku"}, "search": object{"enabled": false},
		"tags": object{"stock": object{"type": "int", "live": true}}, "pools": object{"approval": true},
	}, map[string]string{"products.csv": promotionProducts, "june.yaml": promotionPool, "borg.csv": "\ufeffSKU;Promo_Price;Notes\r\n005;24,00;\r\n006;1,50;\r\n007;4,00;x\r\n"})
	srv := shop.serve("serve")
	srv.build("2026-06-01")
	shop.run("webhooks", "set", "all", "--url", receiver.URL)
	shop.addUser("ann", "--role", "approver")
	shop.addUser("acme", "--role", "merchant")
	acme, borg := srv.holding(shop, "erp", "--user", "acme"), srv.holding(shop, "borg", "--role", "merchant")
	operator, approver := srv.holding(shop, "ops", "--role", "operator"), srv.holding(shop, "desk", "--user", "ann", "--role", "approver")
	consumer := srv.holding(shop, "mailer", "--pools", "june")
	approve := func(asked object) {
		t.Helper()
		wantFields(t, "the request", asked, "{state: pending}")
		approver.call("POST /pools/june/approve", object{"request": asked["request"].(object)["id"]})
	}
	hears := func(event string) {
		t.Helper()
		srv.await("the webhook "+event+" arrives", func() bool { return strings.Contains(heard.String(), `"type":"`+event+`"`) })
	}

	// It opens for proposals.
	shop.run("pools", "save", "secret", "--rule", "price > 1")
	acme.shows("GET /invitations", "", "{invitations: []}")
	shop.run("pools", "save", "june", "--file", "june.yaml")
	acme.shows("GET /invitations", "", "{invitations: [{pool: june, description: June toys, open: true, rule: null, conditions: [{name: a fifth off}]}]}")
	acme.answers(404, `no pool \"secret\" is open`, "GET /invitations/secret", nil)
	acme.answers(403, "", "GET /pools/june", nil)
	wantText(t, shop.run("proposals", "template", "june"), "key,promo_price")
	acme.shows("POST /invitations/june/proposals", `{proposals: [
		{key: "001", fields: {promo_price: 8}}, {key: "002", fields: {promo_price: 10.01}}, {key: "003", fields: {promo_price: "15.99"}},
		{key: "004", fields: {promo_price: 1}}, {key: "005", fields: {promo_price: 1}}, {key: "999", fields: {promo_price: 1}}]}`,
		`{pending: 2, failed: 4, results: [{state: pending}, {failed: [a fifth off]}, {state: pending}, {failed: [rule]}, {failed: [catalogue]}, {failed: [catalogue]}]}`)
	acme.shows("POST /invitations/june/proposals", `{proposals: [{key: "002", fields: {promo_price: 9.99}}]}`, "{pending: 1}")
	wantText(t, shop.run("proposals", "submit", "june", "--merchant", "borg", "--file", "borg.csv"), "2 pending, 1 failed", "require", "Ignored columns: Notes")
	borg.shows("GET /invitations/june/proposals", "", `{through: null, proposals: [{key: "005", id: null, fields: {promo_price: 24}}, {key: "006", failed: [require]}, {key: "007"}]}`)
	borg.answers(403, "only for itself", "GET /invitations/june/proposals?merchant=acme", nil)
	consumer.answers(404, "not published", "GET /pools/june/members", nil)
	hears("proposals.changed")

	// Review.
	idOf := func(key string) string {
		return fmt.Sprint(operator.call("GET /pools/june/proposals?state=pending&key="+key, nil)["proposals"].([]any)[0].(object)["id"])
	}
	through := operator.shows("GET /pools/june/proposals?limit=0", "", "{count: 9, states: {pending: 5, failed: 4}}")["through"]
	shop.run("proposals", "reject", "june", idOf("003"), "--reason", "on sale in May")
	wantText(t, shop.run("proposals", "accept", "june", "--through", fmt.Sprint(through)), "Accepted 4 proposals")
	acme.shows("GET /invitations/june/proposals?state=rejected", "", `{states: {accepted: 2}, proposals: [{key: "003", reason: on sale in May, decider: null}]}`)
	wantText(t, shop.run("proposals", "export", "june", "--state", "accepted"), "002,acme,accepted,9.99,")
	hears("proposals.decided")

	// Approval is of the prices that were shown.
	asked := operator.shows("POST /pools/june/publish", "", `{at_start: {joining: ["001", "002", "005"]}, proposals: {count: 4, changed: 4}}`)
	acme.shows("POST /invitations/june/proposals", `{proposals: [{key: "002", fields: {promo_price: 10}}]}`, "{pending: 1}")
	operator.shows("POST /pools/june/proposals/accept", "{ids: ["+idOf("002")+"]}", "{decided: 1}")
	approver.answers(409, "no longer those of the request", "POST /pools/june/approve", object{"request": asked["request"].(object)["id"]})
	approve(operator.call("POST /pools/june/publish", nil))
	feed := consumer.shows("GET /pools/june/members", "", "{count: 0}")["changes_after"]

	// It is frozen, and then a merchant's change and a build that turns the ranks over leave it alone.
	approve(shop.json("pools", "freeze", "june"))
	hears("pool.frozen")
	acme.shows("POST /invitations/june/proposals", `{proposals: [{key: "001", fields: {promo_price: 0.01}}]}`, "{pending: 1}")
	shop.write(map[string]string{"products.csv": strings.NewReplacer(",90,", ",1,", ",30,", ",999,").Replace(promotionProducts)})
	srv.build("2026-06-02")
	operator.shows("GET /pools/june", "", "{published: {frozen: true, active: false}}")

	// The deadline passes, and it launches though assort restarts meanwhile.
	shop.write(map[string]string{"june.yaml": strings.Replace(promotionPool, "2099", "2020", 1) + "frozen: true\n"})
	shop.run("pools", "save", "june", "--file", "june.yaml")
	acme.answers(409, "deadline", "POST /invitations/june/withdraw", object{"keys": []string{"002"}})
	acme.shows("GET /invitations/june", "", "{open: false}")
	// A time that passes before its approval would change who joins, and so lapse the request.
	schedule := func(flag string) {
		t.Helper()
		for lead := 3 * time.Second; ; lead *= 2 {
			at := time.Now().Add(lead)
			shop.run("pools", "save", "june", flag, at.Format(time.RFC3339Nano))
			asked := operator.call("POST /pools/june/publish", object{"force": true})
			if status, answer := approver.try("POST /pools/june/approve", object{"request": asked["request"].(object)["id"]}); status == http.StatusOK {
				return
			} else if time.Now().Before(at) {
				t.Fatalf("the approval: %d %v", status, answer)
			}
		}
	}
	schedule("--starts")
	srv.end(syscall.SIGTERM)
	srv = shop.serve("serve")
	for _, caller := range []*server{acme, operator, approver, consumer} {
		caller.process, caller.url = srv.process, srv.url
	}
	hears("pool.started")
	consumer.shows("GET /pools/june/members?columns=price", "", `{items: [
		{key: "001", merchant: acme, fields: {promo_price: 8}, tags: {price: 10}}, {key: "002", fields: {promo_price: 10}}, {key: "005", merchant: borg}]}`)
	feed = consumer.shows(fmt.Sprint("GET /pools/june/changes?after=", feed), "", `{changes: [{key: "001", member: true}, {key: "002"}, {key: "005"}]}`)["next"]
	consumer.answers(200, "001,8,acme", "GET /pools/june/export?format=csv&columns=promo_price", nil)
	operator.shows("GET /pools/june/explain?key=007", "", "{member: false, cause: freeze, frozen: true, proposal: {fields: {promo_price: 4}}}")
	operator.shows("GET /pools/june/explain?key=003", "", "{member: false, cause: proposal}")
	wantText(t, shop.run("pools", "members", "june"), "promo_price", "borg")

	// A sell-out leaves a gap that no one fills.
	srv.shows("POST /live", `{updates: [{key: "002", tags: {stock: 0}}]}`, "{applied: 1}")
	srv.await("the sold-out product leaves", func() bool { return fmt.Sprint(consumer.call("GET /pools/june/members", nil)["keys"]) == "[001 005]" })
	feed = consumer.shows(fmt.Sprint("GET /pools/june/changes?after=", feed), "", `{changes: [{key: "002", member: false}]}`)["next"]
	operator.shows("GET /pools/june/explain?key=002", "", "{member: false, cause: require}")
	acme.shows("GET /invitations/june/proposals?key=002", "", "{proposals: [{state: accepted}]}")

	// It closes.
	schedule("--ends")
	hears("pool.ended")
	consumer.shows("GET /pools/june/members", "", "{count: 0}")
	consumer.shows(fmt.Sprint("GET /pools/june/changes?after=", feed), "", `{changes: [{key: "001", member: false}, {key: "005", member: false}]}`)
	wantText(t, shop.run("audit"), "proposals.submit", "proposals.reject", "proposals.accept", "pool.freeze", "pool.start", "pool.end")
}
