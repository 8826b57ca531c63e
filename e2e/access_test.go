package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"testing"
)

// addUser runs `assort users add` with a password on standard input.
func (s *shop) addUser(args ...string) {
	s.t.Helper()
	cmd := exec.Command(program, append([]string{"users", "add"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Env = s.dir, strings.NewReader("plain old words\r\n"), append(os.Environ(), "TEST_PASSWORD="+s.clickHouse.Password)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
}

// holding returns the server as seen with a new token.
func (s *server) holding(shop *shop, args ...string) *server {
	s.t.Helper()
	other := *s
	other.token = strings.TrimSpace(shop.run(append([]string{"tokens", "create"}, args...)...))
	return &other
}

func (s *server) answers(status int, text, call string, body any) string {
	s.t.Helper()
	got, answer := s.send(strings.Replace(call, " ", " /api/v1", 1), body)
	if got != status || !strings.Contains(answer, text) {
		s.t.Errorf("%s %v: got %d %.400s; want %d with %s", call, body, got, answer, status, text)
	}
	return answer
}

func TestCommandsManageAccessWithOrWithoutAServer(t *testing.T) {
	shop := smallShop(t)
	shop.run("teams", "add", "toys")
	shop.addUser("ann", "--role", "operator", "--teams", "toys")
	server := shop.serve("serve")
	if status, answer := server.send("POST /auth/sign-in", object{"name": "ann", "password": "plain old words"}); status != http.StatusOK {
		t.Errorf("signing in: %d %s", status, answer)
	}

	ann := server.holding(shop, "ci", "--user", "ann", "--scopes", "builds:run", "--days", "30")
	ann.answers(200, `"role":"operator","teams":["toys"],"scopes":["builds:run"]`, "GET /me", nil)
	shop.run("users", "set", "ann", "--teams", "")
	ann.answers(200, `"role":"operator","scopes"`, "GET /me", nil)
	shop.run("users", "disable", "ann")
	ann.answers(401, "no longer has access", "GET /me", nil)
	shop.run("users", "enable", "ann")
	ann.answers(200, "", "GET /me", nil)
	shop.run("tokens", "revoke", fmt.Sprint(shop.json("tokens")["tokens"].([]any)[0].(object)["id"]))
	ann.answers(401, "not valid", "GET /me", nil)

	if said := shop.refuse("tokens", "create", "mailer", "--pools", ""); !strings.Contains(said, "an empty list") {
		t.Errorf("a token for no pools: %s", said)
	}
	self, err := user.Current()
	must(t, err)
	if log := shop.run("audit", "--actor", "local:"+self.Username, "--action", "user", "--from", "2020-01-01"); strings.Count(log, "user.") != 4 {
		t.Errorf("want the four changes to ann:\n%s", log)
	}
}

func TestOnlyAPoolsTeamEditsIt(t *testing.T) {
	shop := smallShop(t)
	server := shop.serve("serve")
	server.build("2026-03-01")
	server.call("PUT /teams/toys", nil)
	server.call("PUT /teams/games", nil)
	toys := server.holding(shop, "toys", "--role", "operator", "--teams", "toys")
	games := server.holding(shop, "games", "--role", "approver", "--teams", "games")
	teamless := server.holding(shop, "teamless", "--role", "operator")
	toys.answers(200, `"team":"toys"`, "PUT /pools/summer", object{"rule": "price > 2"})
	toys.answers(200, `"count":2`, "POST /pools/summer/publish", nil)

	edits := map[string]any{
		"PUT /pools/{name}": object{"rule": "", "team": "games"}, "DELETE /pools/{name}": nil,
		"POST /pools/{name}/restore": object{"version": 1}, "POST /pools/{name}/include": "c",
		"POST /pools/{name}/exclude": "b", "POST /pools/{name}/publish": nil, "POST /pools/{name}/unpublish": nil,
		"POST /pools/{name}/freeze": nil, "POST /pools/{name}/unfreeze": nil,
		"POST /pools/{name}/proposals/accept": object{"ids": []int{1}},
		"POST /pools/{name}/proposals/reject": object{"ids": []int{1}, "reason": "too dear"},
	}
	for _, route := range server.routesNeeding("pools:edit") {
		if route == "POST /pools/{name}/preview" { // it saves nothing, as the version below shows
			games.answers(200, `"count":4`, "POST /pools/summer/preview", object{"rule": ""})
			continue
		}
		body, listed := edits[route]
		if !listed {
			t.Errorf("%s edits a pool, and is not tried here", route)
		}
		call := strings.Replace(route, "{name}", "summer", 1)
		games.answers(403, "only the team", call, body)
		teamless.answers(403, "only the team", call, body)
	}
	games.answers(200, `"version":1,`, "GET /pools/summer", nil)
	games.answers(403, "only the team", "PUT /pools/gift", object{"rule": "", "team": "toys"})

	server.answers(400, "did you mean", "PUT /pools/summer", object{"rule": "", "team": "gamez"})
	server.answers(409, "still owns pools", "DELETE /teams/toys", nil)
	server.answers(200, "", "PUT /pools/summer", object{"rule": "", "team": "games"})
	toys.answers(403, "only the team", "POST /pools/summer/publish", nil)
	games.answers(200, `"count":4`, "POST /pools/summer/publish", nil)
}

// routesNeeding lists the routes that the OpenAPI document says need a permission.
func (s *server) routesNeeding(permission string) (routes []string) {
	s.t.Helper()
	var document struct{ Paths map[string]map[string]object }
	_, text := s.send("GET /api/openapi.json", nil)
	must(s.t, json.Unmarshal([]byte(text), &document))
	for path, operations := range document.Paths {
		for method, operation := range operations {
			if operation["x-permission"] == permission {
				routes = append(routes, strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/api/v1"))
			}
		}
	}
	if len(routes) == 0 {
		s.t.Fatalf("no route needs %s", permission)
	}
	return routes
}

func TestATokenForOnePoolLearnsNothingOfOthers(t *testing.T) {
	shop := smallShop(t)
	server := shop.serve("serve")
	server.build("2026-03-01")
	for name, rule := range map[string]string{"summer": "price > 2", "winter": ""} {
		server.call("PUT /pools/"+name, object{"rule": rule})
		server.call("POST /pools/"+name+"/publish", nil)
	}
	mailer := server.holding(shop, "mailer", "--pools", "summer,winte")

	mailer.answers(200, `"keys":["7","b"]`, "GET /pools/summer/members", nil)
	// A product outside its pool looks like one that does not exist.
	mailer.answers(200, `{"members":{"b":["summer"],"c":[],"none":[]}}`, "POST /membership", object{"keys": []string{"b", "c", "none"}})
	for _, route := range server.routesNeeding("members:read") {
		ask := func(pool string) string {
			return mailer.answers(403, "only these pools", strings.Replace(route, "{name}", pool, 1), object{"keys": []string{"b"}, "pools": []string{pool}})
		}
		if ask("winter") != ask("nowhere") {
			t.Errorf("%s tells which pools exist", route)
		}
		if _, answer := mailer.send(strings.NewReplacer(" ", " /api/v1", "{name}", "winte").Replace(route), object{"keys": []string{"b"}, "pools": []string{"winte"}}); strings.Contains(answer, "winter") {
			t.Errorf("%s suggests another pool: %s", route, answer)
		}
	}
	page := server.call("GET /pools/winter/members?limit=1", nil)
	feed := server.call("GET /pools/winter/changes?limit=1", nil)
	for _, call := range []string{
		fmt.Sprint("GET /pools/summer/members?cursor=", page["next"]),
		fmt.Sprint("GET /pools/summer/changes?after=", feed["next"]),
		"GET /pools/summer/export?rule=" + url.QueryEscape("in pool 'winter'"),
	} {
		if status, answer := mailer.send(strings.Replace(call, " ", " /api/v1", 1), nil); status/100 != 4 {
			t.Errorf("%s got %d %s", call, status, answer)
		}
	}
}

func TestATokenCannotApproveItsOwnersRequest(t *testing.T) {
	shop, config := smallShop(t), smallConfig()
	config["pools"] = object{"approval": true}
	shop.configure(config)
	server := shop.serve("serve")
	server.build("2026-03-01")
	shop.addUser("ann", "--role", "approver")
	shop.addUser("bo", "--role", "approver")
	ann := server.holding(shop, "editing", "--user", "ann", "--role", "operator")
	ann.call("PUT /pools/summer", object{"rule": "price > 2"})
	decision := object{"request": ann.call("POST /pools/summer/publish", nil)["request"].(object)["id"]}

	server.holding(shop, "approving", "--user", "ann", "--role", "approver").answers(403, "someone else", "POST /pools/summer/approve", decision)
	server.holding(shop, "approving", "--user", "bo", "--role", "approver").answers(200, `"state":"published"`, "POST /pools/summer/approve", decision)
	wantText(t, shop.run("audit", "--subject", "summer"), "ann (token editing)", "pool.request", "bo (token approving)", "pool.approve")
}
