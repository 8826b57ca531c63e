package api

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/auth/sso"
)

// provided is an API whose users come from a provider on loopback.
type provided struct {
	caller
	provider *mockoidc.MockOIDC
}

func withProvider(t *testing.T, adjust ...func(*sso.Config)) provided {
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Shutdown() })
	config := sso.Config{
		Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret, Scopes: []string{"groups"},
		Groups: map[string]sso.Grant{
			"staff": {Role: auth.Viewer}, "buyers": {Role: auth.Operator, Teams: []string{"toys"}}, "players": {Teams: []string{"games"}},
		},
	}
	for _, change := range adjust {
		change(&config)
	}
	return provided{frontDesk(t, people.Config{PublicURL: "https://assort.example.com", OIDC: config}), provider}
}

// visit goes to the provider as someone, and returns the browser and the call that it is sent back to make.
func (p provided) visit(subject string, groups ...string) (browser caller, callback string) {
	p.t.Helper()
	p.provider.QueueUser(&mockoidc.MockUser{Subject: subject, Email: "Ann@example.com", EmailVerified: true, Groups: groups})
	begun := p.expect(303, "", "GET /auth/oidc?next=/pools%3Fteam%3Dtoys", "")
	there := begun.Header().Get("Location")
	answer := httptest.NewRecorder()
	p.provider.Authorize(answer, httptest.NewRequest(http.MethodGet, there, nil))
	back, found := strings.CutPrefix(answer.Header().Get("Location"), "https://assort.example.com")
	if !found || !strings.Contains(there, "code_challenge_method=S256") {
		p.t.Fatalf("%s led to %v %s", there, answer.Header(), answer.Body)
	}
	return p.keeping(begun, flowCookie), "GET " + back + "&session_state=1"
}

func (p provided) signIn(subject string, groups ...string) caller {
	p.t.Helper()
	browser, callback := p.visit(subject, groups...)
	answer := browser.expect(303, "", callback, "")
	if got := answer.Header().Get("Location"); got != "/pools?team=toys" {
		p.t.Errorf("went on to %q", got)
	}
	return p.keeping(answer, sessionCookie)
}

func (p provided) refused(status int, text string, groups ...string) {
	p.t.Helper()
	browser, callback := p.visit("1", groups...)
	if body := browser.expect(status, text, callback, "").Body.String(); strings.Contains(body, "wrong-secret") {
		p.t.Errorf("the answer shows the client's secret: %s", body)
	}
}

func TestAPersonWhoIsRefusedIsToldWhyOnTheSignInPage(t *testing.T) {
	p := withProvider(t)
	browser, callback := p.visit("1", "strangers")
	sentBack := browser.with("Accept", "text/html").expect(303, "", callback, "")
	told := p.keeping(sentBack, refusalCookie).expect(200, `"code":"no_access"`, "GET /auth/methods", "")
	if to := sentBack.Header().Get("Location"); to != "/" || cookieOf(told, refusalCookie).MaxAge >= 0 {
		t.Errorf("sent to %q, and then told %v", to, told.Header())
	}
}

func TestGroupsDecideRoleAndTeamsAtEachSignIn(t *testing.T) {
	p := withProvider(t)
	p.expect(200, `"oidc":true`, "GET /auth/methods", "")
	p.refused(403, "no access", "players", "strangers")
	p.admin().expect(200, `{"users":[]}`, "GET users", "")

	ann := p.signIn("1", "buyers", "staff", "players")
	ann.expect(200, `{"name":"sso:ann@example.com","role":"operator","teams":["games","toys"],"can"`, "GET me", "")
	token := ann.token(`{"name": "ci", "role": "operator"}`)
	p.admin().expect(409, "only be disabled", "PATCH users/sso:ann@example.com", `{"password": "plain old words"}`)
	p.expect(401, "is wrong", "POST /auth/sign-in", credentials("sso:ann@example.com", ""))

	p.signIn("1", "staff")
	token.expect(200, `"role":"viewer","scopes"`, "GET me", "")
	p.refused(403, "no access")
	token.expect(401, "no longer has access", "GET me", "")
	ann.expect(401, "has ended", "GET me", "")

	p.admin().expect(200, "", "PATCH users/sso:ann@example.com", `{"disabled": true}`)
	p.refused(403, "no access", "staff")
}

func TestAnEmailAddressTakesOverNobody(t *testing.T) {
	p := withProvider(t, func(config *sso.Config) { config.DefaultRole = auth.Viewer })
	p.user("ann@example.com", "admin")
	p.signIn("1", "buyers").expect(200, `"sso:ann@example.com","role":"operator"`, "GET me", "")
	p.signIn("2").expect(200, `"sso:ann@example.com-2","role":"viewer"`, "GET me", "")
}

func TestASignInIsBoundToItsBrowser(t *testing.T) {
	p := withProvider(t)
	for part, text := range map[string]string{"state": "another browser", "nonce": "not for this sign-in", "verifier": "invalid_grant"} {
		browser, callback := p.visit("1", "staff")
		browser.with("Cookie", strings.Replace(browser.header.Get("Cookie"), part+"=", part+"=x", 1)).expect(401, text, callback, "")
	}
	browser, callback := p.visit("1", "staff")
	p.expect(401, "another browser", callback, "")
	p.expect(401, "another browser", "GET /auth/oidc/callback?code=1", "")
	browser.expect(303, "", callback, "")
	browser.expect(401, "invalid_grant", callback, "")

	p.provider.FastForward(-time.Hour)
	p.refused(401, "expired", "staff")
}

func TestASignInLeadsOnlyToThisServer(t *testing.T) {
	p := withProvider(t)
	for _, next := range []string{"https://other.example", "//other.example", `/\other.example`, "/\t/other.example", "pools"} {
		p.expect(400, "path of this server", "GET /auth/oidc?next="+url.QueryEscape(next), "")
	}
	browser, callback := p.visit("1", "staff")
	browser = browser.with("Cookie", strings.Replace(browser.header.Get("Cookie"), "next=", "next=%2F", 1))
	if got := browser.expect(303, "", callback, "").Header().Get("Location"); got != "/" {
		t.Errorf("went on to %q", got)
	}
}

func TestAProviderInTrouble(t *testing.T) {
	p := withProvider(t)
	p.provider.QueueError(&mockoidc.ServerError{Code: http.StatusBadGateway, Error: "down"})
	p.user("bo", "admin")
	p.expect(503, "identity provider", "GET /auth/oidc", "")
	p.signIn("1", "staff")
	p.expect(401, "access_denied", "GET /auth/oidc/callback?error=access_denied", "")

	withProvider(t, func(config *sso.Config) { config.ClientSecret = "wrong-secret" }).refused(401, "invalid_client", "staff")
}
