package api

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/fault"
)

var (
	noSniff = []string{"nosniff"}
	noStore = []string{"no-store"}
)

// guarded reports whether the routes at path must declare a permission.
func guarded(path string) bool {
	return strings.HasPrefix(path, prefix) || strings.HasPrefix(path, signInPrefix)
}

// guard finds out who is calling, and lets them reach only the routes that they may.
func (s *server) guard(c *gin.Context) {
	header := c.Writer.Header()
	header["X-Content-Type-Options"], header["Cache-Control"] = noSniff, noStore
	if !guarded(c.Request.URL.Path) {
		return
	}
	needs := s.needs(c)
	actor, err := s.identifyAnywhere(c, needs)
	if err == nil {
		err = authorize(c, actor, needs)
	}
	if err != nil {
		s.fail(c, err)
		return
	}
	c.Request = c.Request.WithContext(auth.With(c.Request.Context(), actor))
	if c.ContentType() == gin.MIMEPOSTForm { // what `curl -d` calls any body
		c.Request.Header.Set("Content-Type", gin.MIMEJSON)
	}
}

func (s *server) identify(c *gin.Context, needs auth.Permission) (auth.Actor, error) {
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if token = strings.TrimSpace(token); token != "" && strings.EqualFold(scheme, "Bearer") && needs != auth.Anyone {
		return s.People.ByToken(token)
	}
	// Another site's page can make a browser send its cookies, but not a token.
	if s.origins.Check(c.Request) != nil {
		return auth.Actor{}, fault.Forbidden("a page of another site cannot use this browser's session; if the page is assort's own, set access.public_url to its address")
	}
	if needs == auth.Anyone {
		return auth.Actor{}, nil
	}
	secret, err := c.Cookie(sessionCookie)
	if err != nil {
		return auth.Actor{}, fault.Unauthorized("sign in, or send the header `Authorization: Bearer TOKEN`; `assort tokens create` makes a token")
	}
	return s.People.BySession(c.Request.Context(), secret)
}

// trust tells the router which proxies and which origin are assort's own.
func (s *server) trust(router *gin.Engine, config people.Config) {
	router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	err := router.SetTrustedProxies(config.TrustedProxies)
	if config.Origin() != "" {
		err = errors.Join(err, s.origins.AddTrustedOrigin(config.Origin()))
	}
	if err != nil {
		panic(err) // the config's own check refuses these
	}
}

func (s *server) survivePanic(c *gin.Context) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if err, _ := cause.(error); errors.Is(err, http.ErrAbortHandler) {
			panic(cause)
		}
		s.fail(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}()
	c.Next()
}

// fail answers with err, or breaks the connection if the answer has begun, so
// that a part is never taken for the whole.
func (s *server) fail(c *gin.Context, err error) {
	problem := s.problemOf(c.Request.Context(), c.FullPath(), err)
	if c.Writer.Written() {
		panic(http.ErrAbortHandler)
	}
	c.Writer.Header().Del("Content-Disposition")
	problem.send(c)
}
