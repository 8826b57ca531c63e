package api

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/auth/sso"
	"github.com/assort-dev/assort/internal/fault"
)

const (
	// signInPrefix begins the routes that a browser calls before it has a session.
	signInPrefix  = "/auth/"
	maxSignInBody = 8 << 10

	sessionCookie = "assort_session"
	flowCookie    = "assort_sign_in"
	refusalCookie = "assort_refusal"
	flowLifetime  = 10 * time.Minute
)

// Browser gives a handler the cookies and the address of its request.
type Browser struct{ c *gin.Context }

// Resolve makes a Browser a huma.Resolver.
func (b *Browser) Resolve(ctx huma.Context) []error {
	b.c = humagin.Unwrap(ctx)
	return nil
}

func (b *Browser) request() *gin.Context { return b.c }

func (b *Browser) address() netip.Addr {
	address, _ := netip.ParseAddr(b.c.ClientIP()) // callers with none share one allowance
	return address
}

// Credentials are a user's name and password.
type Credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// SignInMethods says what a sign-in page can offer.
type SignInMethods struct {
	Password bool     `json:"password"`
	OIDC     bool     `json:"oidc"`
	Refusal  *Problem `json:"refusal,omitempty" doc:"Why single sign-on has just turned this browser away. It is given once."`
}

type signInInput struct {
	Browser
	Body Credentials
}

// SignInLink is what follows #link= in the address that `assort demo` prints.
type SignInLink struct {
	Code string `json:"code" doc:"What follows #link= in the address that the demo prints."`
}

type linkInput struct {
	Browser
	Body SignInLink
}

type beginInput struct {
	Browser
	Next string `query:"next" default:"/" maxLength:"1000" doc:"The path of this server to go to afterwards."`
}

type redirect struct {
	Location string `header:"Location"`
}

func signInOperation(method, path, id, summary string, status int) huma.Operation {
	op := operation(auth.Anyone, method, path, id, summary)
	op.MaxBodyBytes, op.DefaultStatus = maxSignInBody, status
	return op
}

func (s *server) routeSignIn() {
	route(s, signInOperation(http.MethodGet, "/auth/methods", "list-sign-in-methods", "List the ways to sign in", http.StatusOK),
		func(_ context.Context, in *struct{ Browser }) (SignInMethods, error) {
			return SignInMethods{Password: true, OIDC: s.People.Provider != nil, Refusal: s.takeRefusal(in.c)}, nil
		})
	route(s, signInOperation(http.MethodPost, "/auth/sign-in", "sign-in", "Sign in with a password", http.StatusOK),
		func(ctx context.Context, in *signInInput) (auth.Actor, error) {
			session, err := s.People.SignIn(ctx, in.Body.Name, in.Body.Password, in.address())
			return s.admit(in.c, session, err)
		})
	route(s, signInOperation(http.MethodPost, "/auth/link", "follow-link", "Sign in by the demo's link", http.StatusOK),
		func(ctx context.Context, in *linkInput) (auth.Actor, error) {
			session, err := s.People.SignInByLink(ctx, in.Body.Code, in.address())
			return s.admit(in.c, session, err)
		})
	register(s, signInOperation(http.MethodPost, "/auth/sign-out", "sign-out", "End this browser's session", http.StatusNoContent),
		func(ctx context.Context, in *struct{ Browser }) (*struct{}, error) {
			secret, _ := in.c.Cookie(sessionCookie)
			s.clearCookie(in.c, sessionCookie)
			return nil, s.People.SignOut(ctx, secret)
		})

	register(s, signInOperation(http.MethodGet, "/auth/oidc", "begin-oidc", "Send a browser to the identity provider", http.StatusSeeOther), showingRefusal(s, s.beginOIDC))
	finish := signInOperation(http.MethodGet, people.CallbackPath, "finish-oidc", "Take a browser back from the identity provider", http.StatusSeeOther)
	finish.SkipValidateParams = true // providers add parameters of their own
	register(s, finish, showingRefusal(s, s.finishOIDC))
}

// showingRefusal sends a person whom a step refuses back to the sign-in page,
// which says why. The reason goes by a cookie, since in the address anyone could write it.
func showingRefusal[In any, P interface {
	*In
	request() *gin.Context
}](s *server, step func(context.Context, P) (*redirect, error),
) func(context.Context, P) (*redirect, error) {
	return func(ctx context.Context, in P) (*redirect, error) {
		next, err := step(ctx, in)
		c := in.request()
		if err == nil || !strings.Contains(c.GetHeader("Accept"), "text/html") {
			return next, err
		}
		problem, err := json.Marshal(s.problemOf(ctx, "sign in", err))
		s.setCookie(c, refusalCookie, base64.RawURLEncoding.EncodeToString(problem), time.Minute)
		return &redirect{"/"}, err
	}
}

// takeRefusal returns what showingRefusal has left, once.
func (s *server) takeRefusal(c *gin.Context) (problem *Problem) {
	kept, err := c.Cookie(refusalCookie)
	if err != nil {
		return nil
	}
	s.clearCookie(c, refusalCookie)
	if text, err := base64.RawURLEncoding.DecodeString(kept); err != nil || json.Unmarshal(text, &problem) != nil {
		return nil
	}
	return problem
}

func (s *server) admit(c *gin.Context, session people.Session, err error) (auth.Actor, error) {
	if err == nil {
		s.setCookie(c, sessionCookie, session.Secret, s.People.Config.SessionLifetime)
	}
	return session.Actor, err
}

var errNoProvider = fault.NotFound("there is no identity provider; access.oidc in the config names one")

func (s *server) beginOIDC(ctx context.Context, in *beginInput) (*redirect, error) {
	if s.People.Provider == nil {
		return nil, errNoProvider
	}
	if !isLocal(in.Next) {
		return nil, fault.Invalid("next needs a path of this server, such as /pools")
	}
	address, flow, err := s.People.Provider.Begin(ctx)
	if err != nil {
		return nil, err
	}
	kept := url.Values{"state": {flow.State}, "nonce": {flow.Nonce}, "verifier": {flow.Verifier}, "next": {in.Next}}
	s.setCookie(in.c, flowCookie, kept.Encode(), flowLifetime)
	return &redirect{address}, nil
}

func (s *server) finishOIDC(ctx context.Context, in *struct{ Browser }) (*redirect, error) {
	if s.People.Provider == nil {
		return nil, errNoProvider
	}
	var kept url.Values
	if cookie, err := in.c.Request.Cookie(flowCookie); err == nil {
		kept, _ = url.ParseQuery(cookie.Value) // without its state, the flow is refused
	}
	s.clearCookie(in.c, flowCookie)
	if refusal := in.c.Query("error"); refusal != "" {
		return nil, fault.Unauthorized("the identity provider refused the sign-in: %.60q", refusal)
	}
	flow := sso.Flow{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	session, err := s.People.FinishSignIn(ctx, flow, in.c.Query("state"), in.c.Query("code"), in.address())
	if err != nil {
		return nil, err
	}
	s.setCookie(in.c, sessionCookie, session.Secret, s.People.Config.SessionLifetime)
	if next := kept.Get("next"); isLocal(next) {
		return &redirect{next}, nil
	}
	return &redirect{"/"}, nil
}

// isLocal reports whether a browser sent to path stays on this server. Browsers
// read \ as /, and skip tabs and line breaks, which url.Parse refuses.
func isLocal(path string) bool {
	_, err := url.Parse(path)
	return err == nil && strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") && !strings.Contains(path, `\`)
}

func (s *server) setCookie(c *gin.Context, name, value string, lifetime time.Duration) {
	// Anyone may claim HTTPS, since all that they get is a stricter cookie.
	secure := c.Request.TLS != nil || c.GetHeader("X-Forwarded-Proto") == "https" || strings.HasPrefix(s.People.Config.Origin(), "https:")
	http.SetCookie(c.Writer, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode,
	})
}

func (s *server) clearCookie(c *gin.Context, name string) { s.setCookie(c, name, "", -time.Second) }
