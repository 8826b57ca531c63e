// Package api is assort's HTTP surface: routes, the guard, problem
// documents, health checks, metrics and the OpenAPI document.
//
// It holds no logic of its own, and does not listen: package app does.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/ingest"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/backup"
	"github.com/assort-dev/assort/internal/breaker"
	"github.com/assort-dev/assort/internal/doctor"
	"github.com/assort-dev/assort/internal/fleet"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/advisor"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/pool/proposals"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/selection/upkeep"
	"github.com/assort-dev/assort/snapshot"
)

const (
	prefix      = "/api/v1"
	bodyTimeout = time.Minute
)

// Deps is what the API answers from.
type Deps struct {
	Breakers []*breaker.Breaker // for the metrics
	Headroom *headroom.Governor // likewise

	Store     *meta.Store
	Builder   *nightly.Builder
	Selection *selection.Service
	Olap      *olap.Service
	Advisor   *advisor.Advisor
	Lanes     *lanes.Lanes // for metrics
	Pools     *pool.Service
	Proposals *proposals.Service
	Snapshots *snapshot.Store
	Live      *live.Service
	Streams   *ingest.Service
	Webhooks  *webhook.Service
	Cache     *columns.Cache // for metrics; nil if there is none
	Upkeep    *upkeep.Keeper // nil in a command, which keeps no engine up with live values
	People    *people.Directory
	Backup    *backup.Source
	Doctor    *doctor.Subject
	Fleet     *fleet.Member // nil in a process that is alone
	// Ready returns nil once the engines answer.
	Ready   func(context.Context) error
	Version string
	Log     *slog.Logger
}

type server struct {
	Deps
	huma        huma.API
	metrics     *metrics
	permissions map[routeKey]auth.Permission
	bodyLimits  map[routeKey]int64
	origins     http.CrossOriginProtection
}

func init() {
	gin.SetMode(gin.ReleaseMode)
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		return requestProblem(nil, status, message, causes...)
	}
	huma.NewErrorWithContext = requestProblem
}

// New returns the handler of every route.
func New(deps Deps) http.Handler {
	s := &server{Deps: deps, metrics: newMetrics(deps)}

	router := gin.New()
	router.HandleMethodNotAllowed, router.RedirectTrailingSlash = true, false
	// A tag's name may hold a slash, and gin's own unescaping takes + for a space.
	router.UseEscapedPath, router.UnescapePathValues = true, false
	s.trust(router, deps.People.Config)
	router.Use(s.metrics.observe, s.survivePanic, s.shedConnections, s.confirmStore, s.guard, s.passOn)
	router.NoRoute(noRoute)
	router.NoMethod(noMethod)

	s.huma = humagin.New(router, s.document())
	routePages(router)
	s.routePublic(router)
	s.routeRules()
	s.routeBuilds()
	s.routeRejects()
	s.routeTags()
	s.routeSelections()
	s.routeSources()
	s.routeAdvisor()
	s.routeDoctor()
	s.routeServers()
	s.routeClusters()
	s.routeBackup()
	s.routeAnalytics()
	s.routePools()
	s.routePins()
	s.routePublishing()
	s.routeFreezing()
	s.routeInvitations()
	s.routeReviews()
	s.routeMembers()
	s.routeSnapshots()
	s.routeLive()
	s.routeStreams()
	s.routeWebhooks()
	s.routeSignIn()
	s.routeUsers()
	s.routeTeams()
	s.routeTokens()
	s.bodyLimits = bodyLimits(s.huma.OpenAPI())
	s.permissions = permissions(router.Routes(), s.huma.OpenAPI())
	return router
}

func (s *server) document() huma.Config {
	config := huma.DefaultConfig("assort", s.Version)
	config.Info.Description = "Select products by rules over their tags. Errors are RFC 9457 problem documents."
	config.OpenAPIPath, config.DocsPath, config.SchemasPath = "/api/openapi", "", ""
	config.CreateHooks = nil // they would add $schema to every answer
	config.RejectUnknownQueryParameters, config.Formats = true, boundedJSON()
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"bearer":  {Type: "http", Scheme: "bearer"},
		"session": {Type: "apiKey", In: "cookie", Name: sessionCookie},
	}
	config.Security = []map[string][]string{{"bearer": {}}, {"session": {}}}
	return config
}

// schemaName sets apart the names that mean nothing without their package.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	owner := path.Base(t.PkgPath())
	vague := name == "Answer" || name == "Request" || owner == "live" || owner == "kafka" || owner == "pool" || owner == "proposals" || owner == "snapshot" || owner == "rollup" || owner == "views"
	if owner = strings.ToUpper(owner[:1]) + owner[1:]; !vague || strings.HasPrefix(name, owner) {
		return name
	}
	return owner + name
}

type jsonBody[T any] struct{ Body T }

// register adds an operation under /api/v1 or /auth, whose errors become problems.
func register[In, Out any](s *server, op huma.Operation, answer func(context.Context, *In) (*Out, error)) {
	if !strings.HasPrefix(op.Path, signInPrefix) {
		op.Path = prefix + op.Path
	}
	op.MaxBodyBytes, op.BodyReadTimeout = cmp.Or(op.MaxBodyBytes, maxBody), bodyTimeout
	op.Metadata = map[string]any{registryKey: s.huma.OpenAPI().Components.Schemas}
	if op.Responses != nil { // huma describes errors only for an operation with one response
		problem := responseOf[Problem](s, "Error")
		problem.Content = map[string]*huma.MediaType{problemType: problem.Content[gin.MIMEJSON]}
		op.Responses["default"] = problem
	}
	huma.Register(s.huma, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := answer(ctx, in)
		if err != nil {
			return nil, s.problemOf(ctx, op.OperationID, err)
		}
		return out, nil
	})
}

// route registers an operation that answers with a JSON body and nothing else.
func route[In, Out any](s *server, op huma.Operation, answer func(context.Context, *In) (Out, error)) {
	register(s, op, func(ctx context.Context, in *In) (*jsonBody[Out], error) {
		out, err := answer(ctx, in)
		return &jsonBody[Out]{out}, err
	})
}

// responseOf describes a JSON answer that huma cannot infer from the handler.
func responseOf[T any](s *server, description string) *huma.Response {
	schema := s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{gin.MIMEJSON: {Schema: schema}}}
}
