package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/pool"
)

// PoolPath is the part of a route that names a pool.
type PoolPath struct {
	Escaped string `path:"name" doc:"The pool's name, percent-encoded."`
}

func (p PoolPath) name() string {
	name, _ := url.PathUnescape(p.Escaped) // the server has refused a path that is badly escaped
	return name
}

// PoolList is the pools, by name.
type PoolList struct {
	Pools []pool.Summary `json:"pools" nullable:"false"`
}

// VersionList is some of a pool's versions, newest first.
type VersionList struct {
	Versions []pool.VersionInfo `json:"versions" nullable:"false"`
}

type (
	listPoolsInput struct {
		Tag      string `query:"tag" doc:"Only those whose latest or published version uses this tag."`
		Team     string `query:"team"`
		Flagged  bool   `query:"flagged"`
		Overview bool   `query:"overview" doc:"Adds each pool's author, tags and trend."`
	}
	savePoolInput struct {
		Edit
		Body pool.Draft
	}
	listVersionsInput struct {
		PoolPath
		Before int `query:"before" minimum:"1" doc:"Only versions below this one."`
		Limit  int `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	}
	versionInput struct {
		PoolPath
		Version int `path:"version" minimum:"1"`
	}
	compareInput struct {
		PoolPath
		From int `query:"from" minimum:"1" doc:"By default the published version, or else the one before to."`
		To   int `query:"to" minimum:"1" doc:"By default the latest version."`
	}
	restoreInput struct {
		Edit
		Body pool.RestoreRequest
	}
)

func (s *server) routePools() {
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools", "list-pools", "List the pools"),
		func(ctx context.Context, in *listPoolsInput) (PoolList, error) {
			pools, err := s.Pools.List(ctx, pool.ListRequest(*in))
			return PoolList{orEmpty(pools)}, err
		})
	register(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}", "get-pool", "Get a pool's latest version, and what is published"),
		func(ctx context.Context, in *PoolPath) (*versionedPool, error) {
			return versioned(s.Pools.Get(ctx, in.name()))
		})
	register(s, operation(auth.EditPools, http.MethodPut, "/pools/{name}", "save-pool", "Save a draft as the pool's next version"),
		func(ctx context.Context, in *savePoolInput) (*versionedPool, error) {
			if team := in.Body.Team; team != nil && *team != "" {
				if err := s.People.CheckTeam(*team); err != nil {
					return nil, err
				}
			}
			return s.edit(ctx, in.Edit, in.Body.Base, func(base *int) (*pool.Pool, error) {
				in.Body.Base = base
				return s.Pools.Save(ctx, in.name(), in.Body)
			})
		})
	register(s, operation(auth.EditPools, http.MethodDelete, "/pools/{name}", "delete-pool", "Delete a pool that no other uses"), s.removing(s.Pools.Delete))

	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/versions", "list-versions", "List a pool's versions"),
		func(ctx context.Context, in *listVersionsInput) (VersionList, error) {
			versions, err := s.Pools.Versions(ctx, in.name(), in.Before, in.Limit)
			return VersionList{orEmpty(versions)}, err
		})
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/versions/{version}", "get-version", "Get one version of a pool"),
		func(ctx context.Context, in *versionInput) (*pool.Version, error) {
			return s.Pools.Version(ctx, in.name(), in.Version)
		})
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/compare", "compare-versions", "Compare two versions of a pool"),
		func(ctx context.Context, in *compareInput) (*pool.Comparison, error) {
			return s.Pools.Compare(ctx, in.name(), in.From, in.To)
		})
	register(s, operation(auth.EditPools, http.MethodPost, "/pools/{name}/restore", "restore-version", "Save an earlier version as the latest"),
		func(ctx context.Context, in *restoreInput) (*versionedPool, error) {
			return s.edit(ctx, in.Edit, in.Body.Base, func(base *int) (*pool.Pool, error) {
				in.Body.Base = base
				return s.Pools.Restore(ctx, in.name(), in.Body)
			})
		})
}

// orEmpty keeps a list from being written as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
