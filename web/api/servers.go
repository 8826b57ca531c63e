package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/fleet"
)

// ServerList is the servers that share the metadata.
type ServerList struct {
	Servers []fleet.Server `json:"servers" nullable:"false" doc:"Oldest first. Empty on SQLite, which has one server."`
}

func (s *server) routeServers() {
	route(s, operation(auth.RunBuilds, http.MethodGet, "/servers", "list-servers", "List the servers, and say which leads"),
		func(ctx context.Context, _ *struct{}) (ServerList, error) {
			servers, err := fleet.List(ctx, s.Store)
			return ServerList{servers}, err
		})
}

// followed are the routes that every server answers from its own memory. The leader answers all others.
var followed = []string{
	"/select", "/select/export", "/query", "/query/export", "/membership", "/similar", "/target", "/sources",
	"/tags", "/tags/:name", "/tags/:name/values", "/rules/parse", "/rules/print", "/rules/complete", "/me", "/servers", "/clusters", doctorPath,
}

// answersHere is for a server that follows.
func (s *server) answersHere(c *gin.Context) (bool, error) {
	path := strings.TrimPrefix(c.FullPath(), prefix)
	from := c.Query("cursor")
	switch path {
	case "/pools/:name/changes":
		from = c.Query("after")
	case "/pools/:name/members", "/pools/:name/export":
	default:
		return !guarded(c.FullPath()) || slices.Contains(followed, path), nil
	}
	// These read the store as well as memory, and their cursors may be from a server that is ahead.
	err := s.Fleet.CatchUp(c.Request.Context())
	return !s.Pools.NeedsLeader(PoolPath{c.Param("name")}.name(), from), err
}

// passOn has the leader answer what this server cannot. It comes after the guard, so no stranger's body is kept.
func (s *server) passOn(c *gin.Context) {
	if s.Fleet.Leading() {
		return
	}
	here, err := s.answersHere(c)
	if err == nil && !here {
		c.Abort()
		err = s.pass(c)
	}
	if err != nil {
		s.fail(c, err)
	}
}

func (s *server) pass(c *gin.Context) error {
	limit := s.bodyLimits[routeKey{c.Request.Method, c.FullPath()}]
	_ = huma.SetReadDeadline(c.Writer, time.Now().Add(bodyTimeout)) // only a test's writer has none
	body, err := io.ReadAll(io.LimitReader(c.Request.Body, limit+1))
	if err != nil {
		return fault.Invalid("read the request's body: %w", err)
	}
	if int64(len(body)) > limit {
		return newProblem(http.StatusRequestEntityTooLarge, tooLarge(limit))
	}
	_ = huma.SetReadDeadline(c.Writer, time.Time{})
	var out http.ResponseWriter = c.Writer
	if c.FullPath() == prefix+"/backup" {
		out = downloadWriter{c.Writer, &patientWriter{c.Writer, http.NewResponseController(c.Writer)}}
	}
	return s.Fleet.Pass(out, fleet.Passing{Request: c.Request, Body: body, Client: c.ClientIP()})
}

// downloadWriter gives an answer as long as it takes, if it keeps moving.
type downloadWriter struct {
	http.ResponseWriter
	patient io.Writer
}

func (w downloadWriter) Write(data []byte) (int, error) { return w.patient.Write(data) }

// identifyAnywhere is identify, but does not refuse credentials only because another server has just made them.
func (s *server) identifyAnywhere(c *gin.Context, needs auth.Permission) (auth.Actor, error) {
	actor, err := s.identify(c, needs)
	if errors.Is(err, fault.ErrUnauthorized) && !s.Fleet.Leading() && s.Fleet.CatchUp(c.Request.Context()) == nil {
		return s.identify(c, needs)
	}
	return actor, err
}

// shedConnections has clients connect again, and so to another server, before this one stops.
func (s *server) shedConnections(c *gin.Context) {
	if s.Fleet.Draining() && !fleet.Passed(c.Request.Context()) {
		c.Header("Connection", "close")
	}
}

func (d Deps) serverFigures(ctx context.Context, out sink) error {
	out.gauge("assort_server_leading", "1 on the server that runs the jobs and makes the changes.", oneIf(d.Fleet.Leading() && d.Store.Claimed().Err() == nil))
	out.gauge("assort_server_lag_seconds", "How far this server's memory may be behind the metadata.", d.Fleet.Lag().Seconds())
	servers, err := fleet.List(ctx, d.Store)
	if err != nil {
		return err
	}
	states := map[string]float64{fleet.Serving: oneIf(len(servers) == 0), fleet.Draining: 0, fleet.Silent: 0}
	for _, server := range servers {
		states[server.State]++
	}
	for state, count := range states {
		out.gauge("assort_servers", "Servers that share the metadata.", count, "state", state)
	}
	return nil
}
