package e2e

import (
	"fmt"
	"net/http"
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
	if log := shop.run("audit", "--actor", "local:"+self.Username, "--action", "user"); strings.Count(log, "user.") != 4 {
		t.Errorf("want the four changes to ann:\n%s", log)
	}
}
