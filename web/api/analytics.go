package api

import (
	"context"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/olap/views"
)

// ViewList is the saved views that the caller sees, by name.
type ViewList struct {
	Views []*views.View `json:"views" nullable:"false" doc:"The caller's own, and those that are shared."`
}

// ViewPath is the part of a route that names a saved view.
type ViewPath struct {
	ID string `path:"id" doc:"The view's id."`
}

type updateViewInput struct {
	ViewPath
	Body views.Draft
}

type performanceInput struct {
	PoolPath
	Body olap.PerformanceRequest
}

func (s *server) routeAnalytics() {
	route(s, operation(auth.ReadPools, http.MethodPost, "/pools/{name}/performance", "pool-performance", "Measure a pool by day, beside the rest of its categories"),
		func(ctx context.Context, in *performanceInput) (*olap.Performance, error) {
			if err := auth.From(ctx).Need(auth.ReadCatalogue); err != nil {
				return nil, err
			}
			in.Body.Pool = in.name()
			return s.Olap.Performance(ctx, in.Body)
		})
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/rollups", "list-rollups", "List the rollups being served"),
		func(ctx context.Context, _ *struct{}) (*rollup.Status, error) { return s.Olap.Rollups(ctx) })

	const one = "/views/{id}"
	saved := views.Store{Meta: s.Store}
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/views", "list-views", "List the saved views"),
		func(ctx context.Context, _ *struct{}) (ViewList, error) {
			list, err := saved.List(ctx)
			return ViewList{list}, err
		})
	route(s, operation(auth.ReadCatalogue, http.MethodGet, one, "get-view", "Read a saved view"),
		func(ctx context.Context, in *ViewPath) (*views.View, error) { return saved.Get(ctx, in.ID) })
	route(s, operation(auth.SaveViews, http.MethodPost, "/views", "create-view", "Save a new view"),
		func(ctx context.Context, in *jsonBody[views.Draft]) (*views.View, error) {
			return saved.Create(ctx, in.Body)
		})
	route(s, operation(auth.SaveViews, http.MethodPut, one, "update-view", "Change a saved view"),
		func(ctx context.Context, in *updateViewInput) (*views.View, error) {
			return saved.Update(ctx, in.ID, in.Body)
		})
	route(s, operation(auth.SaveViews, http.MethodDelete, one, "delete-view", "Delete a saved view"),
		func(ctx context.Context, in *ViewPath) (*views.View, error) { return saved.Delete(ctx, in.ID) })
}
