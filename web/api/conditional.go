package api

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/pool"
)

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

func versionTag(version int) string { return strconv.Quote(strconv.Itoa(version)) }

// edit saves on the base that the body or the headers give.
func (s *server) edit(ctx context.Context, in Edit, base *int, save func(base *int) (*pool.Pool, error)) (saved *versionedPool, err error) {
	err = s.conditionally(ctx, in, func(checked *int) (err error) {
		saved, err = versioned(save(cmp.Or(base, checked)))
		return err
	})
	return saved, err
}

// removing makes a handler that answers with no body.
func (s *server) removing(remove func(ctx context.Context, name string, version int) error) func(context.Context, *Edit) (*struct{}, error) {
	return func(ctx context.Context, in *Edit) (*struct{}, error) {
		return nil, s.conditionally(ctx, *in, func(checked *int) error { return remove(ctx, in.name(), *cmp.Or(checked, new(0))) })
	}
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
