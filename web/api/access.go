package api

import (
	"fmt"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/auth"
)

// permissionField is where the OpenAPI document shows what an operation needs.
const permissionField = "x-permission"

// poolPath begins the routes about one pool, which the guard checks against a token's pools.
const poolPath = prefix + "/pools/:name"

type routeKey struct{ method, path string }

// operation describes a route, and the permission without which the guard lets
// no request reach it. A handler finds its caller with auth.From.
func operation(needs auth.Permission, method, path, id, summary string) huma.Operation {
	op := huma.Operation{
		Method: method, Path: path, OperationID: id, Summary: summary,
		Extensions: map[string]any{permissionField: needs},
	}
	if needs == auth.Anyone {
		op.Security = []map[string][]string{{}}
	}
	return op
}

// permissions maps each guarded route to what it needs, and panics at
// one that does not say.
func permissions(routes gin.RoutesInfo, document *huma.OpenAPI) map[routeKey]auth.Permission {
	declared := map[routeKey]auth.Permission{}
	for key, op := range operations(document) {
		declared[key], _ = op.Extensions[permissionField].(auth.Permission)
	}
	for _, route := range routes {
		if guarded(route.Path) && declared[routeKey{route.Method, route.Path}] == "" {
			panic(fmt.Sprintf("%s %s declares no permission; describe it with operation", route.Method, route.Path))
		}
	}
	return declared
}

// needs returns what the request's route needs. Only a known caller learns that there is no such route.
func (s *server) needs(c *gin.Context) auth.Permission {
	if needs, known := s.permissions[routeKey{c.Request.Method, c.FullPath()}]; known {
		return needs
	}
	return auth.SignedIn
}

// authorize runs before the body is read, so that a refusal tells nothing of what was sent.
func authorize(c *gin.Context, actor auth.Actor, needs auth.Permission) error {
	if err := actor.Need(needs); err != nil || !strings.HasPrefix(c.FullPath(), poolPath) {
		return err
	}
	return actor.NeedPool(PoolPath{c.Param("name")}.name())
}

func operations(document *huma.OpenAPI) map[routeKey]*huma.Operation {
	all, asGin := map[routeKey]*huma.Operation{}, strings.NewReplacer("{", ":", "}", "")
	for path, item := range document.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Head, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil {
				all[routeKey{op.Method, asGin.Replace(path)}] = op
			}
		}
	}
	return all
}

func bodyLimits(document *huma.OpenAPI) map[routeKey]int64 {
	limits := map[routeKey]int64{}
	for key, op := range operations(document) {
		limits[key] = op.MaxBodyBytes
	}
	return limits
}
