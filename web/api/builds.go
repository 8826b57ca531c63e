package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/nightly"
)

// StartedBuild names a build that has begun.
type StartedBuild struct {
	ID int64 `json:"id"`
}

// BuildList is the latest builds, newest first.
type BuildList struct {
	Builds []*meta.Build `json:"builds" nullable:"false"`
}

// Release asks for a held build to be published.
type Release struct {
	Force bool `json:"force,omitempty" doc:"Release it even if another build has gone into service since it began."`
}

// BuildPath is the part of a route that names a build.
type BuildPath struct {
	ID int64 `path:"id"`
}

type listBuildsInput struct {
	Limit int `query:"limit" default:"20" minimum:"1" maximum:"1000"`
}

type releaseInput struct {
	BuildPath
	Body *Release
}

func (s *server) routeBuilds() {
	start := operation(auth.RunBuilds, http.MethodPost, "/builds", "start-build", "Start a build")
	start.DefaultStatus = http.StatusAccepted
	route(s, start, func(ctx context.Context, in *jsonBody[*nightly.Request]) (StartedBuild, error) {
		var request nightly.Request
		if in.Body != nil {
			request = *in.Body
		}
		if err := auth.From(ctx).Need(auth.ReleaseBuilds); request.Force && err != nil {
			return StartedBuild{}, fmt.Errorf("force overrules the checks: %w", err)
		}
		id, err := s.Builder.Start(ctx, request)
		return StartedBuild{id}, err
	})
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/builds", "list-builds", "List the latest builds"),
		func(ctx context.Context, in *listBuildsInput) (BuildList, error) {
			builds, err := s.Store.Builds(ctx, in.Limit)
			return BuildList{builds}, err
		})
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/builds/{id}", "get-build", "Get a build's state and report"),
		func(ctx context.Context, in *BuildPath) (*meta.Build, error) { return s.Store.Build(ctx, in.ID) })
	route(s, operation(auth.ReleaseBuilds, http.MethodPost, "/builds/{id}/release", "release-build", "Publish a held build"),
		func(ctx context.Context, in *releaseInput) (*meta.Build, error) {
			return s.Builder.Release(ctx, in.ID, in.Body != nil && in.Body.Force)
		})
	route(s, operation(auth.RunBuilds, http.MethodPost, "/builds/{id}/cancel", "cancel-build", "Stop a build, unless it has ended"),
		func(ctx context.Context, in *BuildPath) (*meta.Build, error) { return s.Builder.Cancel(ctx, in.ID) })
	route(s, operation(auth.ReleaseBuilds, http.MethodPost, "/builds/rollback", "roll-back", "Serve the previous generation again"),
		func(ctx context.Context, _ *struct{}) (*meta.Build, error) { return s.Builder.Rollback(ctx) })
}
