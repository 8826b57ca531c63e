package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/meta"
)

const plainWords = "plain old words"

// caller sends requests with some headers.
type caller struct {
	t       *testing.T
	handler http.Handler
	header  http.Header
}

// frontDesk returns an anonymous caller of an API that has people, and no engines.
func frontDesk(t *testing.T, config people.Config) caller {
	log := slog.New(slog.DiscardHandler)
	store, err := meta.Open(t.Context(), filepath.Join(t.TempDir(), "meta.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	directory, err := people.Open(t.Context(), config, people.Deps{Store: store, AdminToken: "token", Log: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(directory.Close)
	ready := func(context.Context) error { return nil }
	return caller{t, New(Deps{Store: store, People: directory, Ready: ready, Log: log}), http.Header{}}
}

func (c caller) with(name, value string) caller {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

func (c caller) admin() caller { return c.with("Authorization", "Bearer token") }

// send takes a path that does not begin with a slash to be under /api/v1.
func (c caller) send(call, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(call, " ")
	if !strings.HasPrefix(path, "/") {
		path = prefix + "/" + path
	}
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", cmp.Or(c.header.Get("Content-Type"), "application/json"))
	answer := httptest.NewRecorder()
	c.handler.ServeHTTP(answer, request)
	return answer
}

func (c caller) expect(status int, text, call, body string) *httptest.ResponseRecorder {
	c.t.Helper()
	answer := c.send(call, body)
	if answer.Code != status || !strings.Contains(answer.Body.String(), text) {
		c.t.Fatalf("%s %s: got %d %.500s; want %d with %s", call, body, answer.Code, answer.Body, status, text)
	}
	return answer
}

func cookieOf(answer *httptest.ResponseRecorder, name string) *http.Cookie {
	for _, line := range answer.Header()["Set-Cookie"] {
		if cookie, err := http.ParseSetCookie(line); err == nil && cookie.Name == name {
			return cookie
		}
	}
	return &http.Cookie{}
}

// keeping returns a caller with the cookie that an answer set.
func (c caller) keeping(answer *httptest.ResponseRecorder, name string) caller {
	return c.with("Cookie", name+"="+cookieOf(answer, name).Value)
}

func credentials(name, password string) string {
	return fmt.Sprintf(`{"name": %q, "password": %q}`, name, password)
}

// user adds a user, and returns their signed-in browser.
func (c caller) user(name, role string) caller {
	c.t.Helper()
	c.admin().expect(201, name, "POST users", fmt.Sprintf(`{"name": %q, "password": %q, "role": %q}`, name, plainWords, role))
	return c.keeping(c.expect(200, role, "POST /auth/sign-in", credentials(name, plainWords)), sessionCookie)
}

// token makes a token, and returns a caller that has nothing else.
func (c caller) token(terms string) caller {
	c.t.Helper()
	var token people.Token
	if err := json.Unmarshal(c.expect(201, "assort_", "POST tokens", terms).Body.Bytes(), &token); err != nil {
		c.t.Fatal(err)
	}
	return caller{c.t, c.handler, http.Header{"Authorization": {"Bearer " + token.Secret}}}
}

func TestABrowserSignsInAndOut(t *testing.T) {
	desk := frontDesk(t, people.Config{})
	if answer := desk.expect(401, "sign in", "GET me", ""); answer.Header().Get("WWW-Authenticate") == "" {
		t.Error("a 401 must name the scheme")
	}
	ann := desk.user("ann@example.com", "operator")
	ann.expect(200, `{"name":"ann@example.com","role":"operator","can"`, "GET me", "")
	ann.with("Authorization", "Bearer wrong").expect(401, "not valid", "GET me", "")
	desk.admin().expect(200, "viewer", "PATCH users/ann%40example.com", `{"role": "viewer"}`)
	ann.expect(200, "viewer", "GET me", "")
	if cookie := cookieOf(ann.expect(204, "", "POST /auth/sign-out", ""), sessionCookie); cookie.MaxAge >= 0 {
		t.Errorf("signing out left the cookie %v", cookie)
	}
	ann.expect(401, "has ended", "GET me", "")

	ann = desk.keeping(desk.expect(200, "", "POST /auth/sign-in", credentials("ann@example.com", plainWords)), sessionCookie)
	ann.expect(204, "", "POST me/password", `{"current": "plain old words", "new": "other plain words"}`)
	ann.expect(401, "has ended", "GET me", "")
	desk.expect(413, "", "POST /auth/sign-in", credentials("ann", strings.Repeat("x", maxSignInBody)))
}

func TestTheCookieIsSecureOverHTTPS(t *testing.T) {
	for _, test := range []struct {
		url, forwarded string
		secure         bool
	}{{"", "", false}, {"https://assort.example.com", "", true}, {"", "https", true}} {
		desk := frontDesk(t, people.Config{PublicURL: test.url}).with("X-Forwarded-Proto", test.forwarded)
		desk.user("ann", "viewer")
		got := cookieOf(desk.send("POST /auth/sign-in", credentials("ann", plainWords)), sessionCookie)
		if got.Secure != test.secure || !got.HttpOnly || got.SameSite != http.SameSiteLaxMode || got.MaxAge != 12*3600 {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestAnotherSiteCannotUseASession(t *testing.T) {
	desk := frontDesk(t, people.Config{PublicURL: "https://assort.example.com"})
	ann := desk.user("ann", "admin")
	for header, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://other.example.com"} {
		ann.with(header, value).expect(403, "another site", "PUT teams/toys", "")
		ann.with(header, value).expect(403, "another site", "POST /auth/sign-out", "")
		desk.admin().with(header, value).expect(403, "another site", "POST /auth/sign-in", credentials("ann", plainWords))
		desk.admin().with(header, value).expect(200, "", "PUT teams/games", "")
	}
	ann.with("Sec-Fetch-Site", "same-origin").expect(200, "", "PUT teams/toys", "")
	ann.with("Origin", "https://assort.example.com").expect(200, "", "PUT teams/toys", "")
}

func waitOf(answer *httptest.ResponseRecorder) int {
	seconds, _ := strconv.Atoi(answer.Header().Get("Retry-After"))
	return seconds
}

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	for proxy, want := range map[string]int{"198.51.100.1": 429, "192.0.2.0/24": 200} { // requests come from 192.0.2.1
		desk := frontDesk(t, people.Config{TrustedProxies: []string{proxy}})
		desk.user("ann", "viewer")
		guesser := desk.with("X-Forwarded-For", "203.0.113.1")
		for range 5 {
			guesser.expect(401, "is wrong", "POST /auth/sign-in", credentials("ann", "a guess"))
		}
		if answer := guesser.expect(429, "try again", "POST /auth/sign-in", credentials("ann", plainWords)); waitOf(answer) < 1 {
			t.Error("a 429 must say how long to wait")
		}
		desk.with("X-Forwarded-For", "203.0.113.2").expect(want, "", "POST /auth/sign-in", credentials("ann", plainWords))
	}
}

func TestATokenPastItsRateIsToldToWait(t *testing.T) {
	slow := frontDesk(t, people.Config{TokenRate: 1}).admin().token(`{"name": "slow"}`)
	for range 100 {
		if answer := slow.send("GET me", ""); answer.Code == http.StatusTooManyRequests && waitOf(answer) == 1 {
			return
		}
	}
	t.Error("100 requests were all let through")
}
