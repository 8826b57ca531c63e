package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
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

// Edit is the part of a request that changes a pool, and says which version it began from.
type Edit struct {
	PoolPath
	IfMatch     string `header:"If-Match" doc:"The ETag of the version that was edited. If it is no longer the latest, the answer is 412."`
	IfNoneMatch string `header:"If-None-Match" doc:"* refuses to replace a pool that exists."`
}

// versionedPool has its version as its ETag, for If-Match.
type versionedPool struct {
	ETag string `header:"ETag"`
	Body *pool.Pool
}

func versioned(found *pool.Pool, err error) (*versionedPool, error) {
	if err != nil {
		return nil, err
	}
	return &versionedPool{versionTag(found.Version.Version), found}, nil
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

// edit saves on the base that the body or the headers give.
func (s *server) edit(ctx context.Context, in Edit, base *int, save func(base *int) (*pool.Pool, error)) (saved *versionedPool, err error) {
	err = s.conditionally(ctx, in, func(checked *int) (err error) {
		saved, err = versioned(save(cmp.Or(base, checked)))
		return err
	})
	return saved, err
}

// conditionally gives change the version that met the request's headers, to
// check again in its transaction. If an edit has come between the two checks,
// the answer is still 412, as HTTP asks.
func (s *server) conditionally(ctx context.Context, in Edit, change func(checked *int) error) error {
	checked, err := s.checkConditions(ctx, in)
	if err != nil {
		return err
	}
	if err = change(checked); errors.Is(err, fault.ErrConflict) {
		_, stale := s.checkConditions(ctx, in)
		return cmp.Or(stale, err)
	}
	return err
}

// checkConditions returns the version that met the request's headers, or nil if it has none.
func (s *server) checkConditions(ctx context.Context, in Edit) (*int, error) {
	if in.IfMatch == "" && in.IfNoneMatch == "" {
		return nil, nil
	}
	latest := 0
	if versions, err := s.Pools.Versions(ctx, in.name(), 0, 1); err == nil {
		latest = versions[0].Version
	} else if !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	switch tag := versionTag(latest); {
	case in.IfMatch != "" && latest == 0:
		return nil, failedCondition("there is no pool %q, so If-Match cannot hold", in.name())
	case in.IfMatch != "" && !listsTag(in.IfMatch, tag):
		return nil, failedCondition("the latest version of pool %q has the ETag %s, not %.50s; read it again first", in.name(), tag, in.IfMatch)
	case latest > 0 && listsTag(in.IfNoneMatch, tag):
		return nil, failedCondition("pool %q exists, at version %d", in.name(), latest)
	}
	return &latest, nil
}

func versionTag(version int) string { return strconv.Quote(strconv.Itoa(version)) }

// removing makes a handler that answers with no body.
func (s *server) removing(remove func(ctx context.Context, name string, version int) error) func(context.Context, *Edit) (*struct{}, error) {
	return func(ctx context.Context, in *Edit) (*struct{}, error) {
		return nil, s.conditionally(ctx, *in, func(checked *int) error { return remove(ctx, in.name(), *cmp.Or(checked, new(0))) })
	}
}

// listsTag reports whether an If-Match or If-None-Match header takes in an
// entity tag. It allows for the W/ that compressing proxies add, and for quotes lost to a shell.
func listsTag(header, tag string) bool {
	for listed := range strings.SplitSeq(header, ",") {
		listed = strings.TrimPrefix(strings.TrimSpace(listed), "W/")
		if listed == "*" || listed != "" && strings.Trim(listed, `"`) == strings.Trim(tag, `"`) {
			return true
		}
	}
	return false
}

// orEmpty keeps a list from being written as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
