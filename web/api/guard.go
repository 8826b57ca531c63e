package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/auth"
)

var (
	noSniff = []string{"nosniff"}
	noStore = []string{"no-store"}
)

// guard checks the token of everything under /api/v1, known route or not, so
// that no route can be added without it.
func (s *server) guard(c *gin.Context) {
	header := c.Writer.Header()
	header["X-Content-Type-Options"], header["Cache-Control"] = noSniff, noStore
	if !strings.HasPrefix(c.Request.URL.Path, prefix) {
		return
	}
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		refuse(c, "send the header `Authorization: Bearer TOKEN`; `assort token` makes a token")
		return
	}
	switch valid, err := s.Tokens.Valid(c.Request.Context(), token); {
	case err != nil:
		s.problemOf(c.Request.Context(), "check the token", err).send(c)
	case !valid:
		refuse(c, "the token is not valid; `assort token` makes a fresh one")
	default:
		actor := auth.Actor{Name: "admin", Person: "admin", Role: auth.Admin}
		if err := authorize(c, actor, s.needs(c)); err != nil {
			s.fail(c, err)
		}
		c.Request = c.Request.WithContext(auth.With(c.Request.Context(), actor))
		if c.ContentType() == gin.MIMEPOSTForm { // what `curl -d` calls any body
			c.Request.Header.Set("Content-Type", gin.MIMEJSON)
		}
	}
}

func refuse(c *gin.Context, detail string) {
	c.Header("WWW-Authenticate", `Bearer realm="assort"`)
	newProblem(http.StatusUnauthorized, detail).send(c)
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

// Token is a fresh administrator's token.
type Token struct {
	Token string `json:"token" doc:"Shown only this once."`
}

func (s *server) routeToken() {
	route(s, operation(auth.Administer, http.MethodPost, "/token", "renew-token", "Replace the administrator's token"),
		func(ctx context.Context, _ *struct{}) (Token, error) {
			token, err := s.Tokens.Renew(ctx)
			return Token{token}, err
		})
}
