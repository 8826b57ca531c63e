package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
)

const (
	problemType = "application/problem+json"
	// statusClientGone is nginx's code for a caller that hung up. Only metrics see it.
	statusClientGone = 499
)

// Problem is an RFC 9457 problem document.
type Problem struct {
	Type   string `json:"type" doc:"Always about:blank: the status says what kind of problem it is."`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail" doc:"The cause, and where there is one the way out."`

	Reason *Reason `json:"reason,omitempty" doc:"The detail as a code and its values. The common refusals have one."`

	Line    int    `json:"line,omitempty" doc:"For a fault in a rule: its line, from 1."`
	Column  int    `json:"column,omitempty" doc:"For a fault in a rule: its column, from 1."`
	Offset  *int   `json:"offset,omitempty" doc:"For a fault in a rule: where it starts, from 0."`
	Length  *int   `json:"length,omitempty" doc:"For a fault in a rule: how long it is."`
	Excerpt string `json:"excerpt,omitempty" doc:"For a fault in a rule: its line, with the place underlined."`

	wait time.Duration // for Retry-After
}

func newProblem(status int, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: shortened(detail)}
}

func failedCondition(format string, args ...any) *Problem {
	return newProblem(http.StatusPreconditionFailed, fmt.Sprintf(format, args...))
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus makes a Problem a huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType makes a Problem a huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return problemType }

// GetHeaders makes a Problem a huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	switch p.Status {
	case http.StatusUnauthorized:
		return http.Header{"Www-Authenticate": {`Bearer realm="assort"`}}
	case http.StatusTooManyRequests:
		return http.Header{"Retry-After": {strconv.Itoa(int(p.wait.Seconds()))}}
	}
	return nil
}

func (p *Problem) send(c *gin.Context) {
	maps.Copy(c.Writer.Header(), p.GetHeaders())
	c.Header("Content-Type", problemType)
	c.AbortWithStatusPureJSON(p.Status, p)
}

var statuses = []struct {
	kind   error
	status int
}{
	{fault.ErrInvalid, http.StatusBadRequest},
	{fault.ErrUnauthorized, http.StatusUnauthorized},
	{fault.ErrForbidden, http.StatusForbidden},
	{fault.ErrTooMany, http.StatusTooManyRequests},
	{fault.ErrNotFound, http.StatusNotFound},
	{fault.ErrConflict, http.StatusConflict},
	{fault.ErrGone, http.StatusGone},
	{fault.ErrUnavailable, http.StatusServiceUnavailable},
}

// problemOf describes err to the caller, and logs it if it is assort's own failure.
func (s *server) problemOf(ctx context.Context, step string, err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	err = fault.MarkNoRoom(err)
	for _, known := range statuses {
		if !errors.Is(err, known.kind) {
			continue
		}
		problem := newProblem(known.status, err.Error())
		if problem.Detail == err.Error() { // or else its values are too long
			problem.Reason = reasonOf(err)
		}
		if limited, ok := errors.AsType[*fault.WaitError](err); ok {
			problem.wait = limited.Wait
		}
		if place, ok := errors.AsType[*rule.Error](err); ok {
			problem.Line, problem.Column, problem.Offset, problem.Length = place.Line, place.Column, &place.Offset, &place.Length
			problem.Excerpt = place.Excerpt()
		}
		return problem
	}
	if ctx.Err() != nil {
		return newProblem(statusClientGone, "the request was cancelled")
	}
	s.Log.Error("a request failed", "step", step, "error", err)
	cause, _, _ := strings.Cut(err.Error(), "\n") // a stack is for the log
	return newProblem(http.StatusInternalServerError, "assort failed: "+cause)
}

func noRoute(c *gin.Context) {
	newProblem(http.StatusNotFound, fmt.Sprintf("there is no route %.200q; /api/openapi.json lists them", c.Request.URL.Path)).send(c)
}

func noMethod(c *gin.Context) {
	detail := fmt.Sprintf("this route does not take %.20s; use %s", c.Request.Method, c.Writer.Header().Get("Allow"))
	newProblem(http.StatusMethodNotAllowed, detail).send(c)
}
