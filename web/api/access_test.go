package api

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/auth/people"
)

// The callers, in groups. A bare role is a signed-in user, and role-token an
// admin's token with that role. A scope is an admin's token with only that
// scope. The pool tokens read only that pool, and routes are called on summer.
const (
	admins    = "admin admin-token administrator "
	approvers = "approver approver-token " + admins
	operators = "operator operator-token " + approvers
	viewers   = "viewer viewer-token " + operators
	scoped    = "members:read catalogue:read views:edit pools:read pools:edit pools:approve proposals:submit builds:run builds:release live:write scope-admin "
	merchants = "merchant merchant-token "
	known     = viewers + merchants + scoped + "summer-token winter-token "
)

// whoMayCall is written by hand, apart from the routes' own declarations.
var whoMayCall = map[string][]string{
	known + "anonymous wrong-token": {
		"GET /", "HEAD /", "GET /healthz", "HEAD /healthz", "GET /readyz", "HEAD /readyz", "GET /metrics",
		"GET /api/openapi.json", "GET /api/openapi.yaml", "GET /api/openapi-3.0.json", "GET /api/openapi-3.0.yaml",
		"GET /assets/:file", "GET /pools", "GET /pools/*rest", "GET /analyse", "GET /analyse/*rest", "GET /operate", "GET /operate/*rest",
		"GET /proposals", "GET /proposals/*rest", "POST /auth/link",
		"GET /auth/methods", "POST /auth/sign-in", "POST /auth/sign-out", "GET /auth/oidc", "GET /auth/oidc/callback",
	},
	known: {"GET me"},
	"merchant viewer operator approver admin administrator": {"POST me/password", "GET tokens", "POST tokens", "DELETE tokens/:id"},

	viewers + "members:read summer-token winter-token": {"POST membership"},
	viewers + "members:read summer-token":              {"GET pools/:name/members", "GET pools/:name/changes", "GET pools/:name/export"},
	viewers + "catalogue:read": {
		"POST select/export", "POST query/export", "POST rules/parse", "POST rules/print", "POST rules/complete",
		"GET rollups", "GET views", "GET views/:id",
		"POST select", "POST similar", "POST target", "POST query", "GET sources", "GET advice", "GET tags", "GET tags/:name", "GET tags/:name/values",
		"GET live", "GET live/rejects", "GET streams", "GET streams/:name/rejects", "GET builds", "GET builds/:id", "GET builds/:id/rejects",
	},
	viewers + "views:edit": {"POST views", "PUT views/:id", "DELETE views/:id"},
	viewers + "pools:read": {
		"POST pools/:name/performance",
		"GET teams", "GET pools", "GET pools/:name", "GET pools/:name/versions", "GET pools/:name/versions/:version",
		"GET pools/:name/compare", "GET pools/:name/preview", "GET approvals", "GET pools/:name/approvals",
		"GET pools/:name/snapshots", "GET pools/:name/diff", "GET pools/:name/explain", "GET pools/:name/history",
		"POST pools/:name/history", "GET overlap", "GET pools/:name/proposals", "GET pools/:name/proposals/export",
	},
	operators + "pools:edit": {
		"PUT pools/:name", "DELETE pools/:name", "POST pools/:name/restore", "POST pools/:name/include", "POST pools/:name/exclude",
		"POST pools/:name/preview", "POST pools/:name/publish", "POST pools/:name/unpublish", "POST pools/:name/freeze", "POST pools/:name/unfreeze",
		"POST pools/:name/proposals/accept", "POST pools/:name/proposals/reject",
	},
	operators + merchants + "proposals:submit": {
		"GET invitations", "GET invitations/:name", "GET invitations/:name/template", "GET invitations/:name/proposals",
		"POST invitations/:name/proposals", "POST invitations/:name/upload", "POST invitations/:name/withdraw",
	},
	operators + "live:write":     {"POST live", "POST streams/:name/rows"},
	operators + "builds:run":     {"GET clusters", "GET doctor", "GET servers", "POST builds", "POST builds/:id/cancel"},
	approvers + "pools:approve":  {"POST pools/:name/approve", "POST pools/:name/reject"},
	approvers + "builds:release": {"POST builds/:id/release", "POST builds/rollback"},
	admins + "scope-admin": {
		"GET users", "POST users", "PATCH users/:name", "PUT teams/:name", "DELETE teams/:name", "POST token", "GET audit", "GET backup",
		"GET webhooks", "PUT webhooks/:name", "DELETE webhooks/:name", "POST webhooks/:name/secret", "POST webhooks/:name/test",
		"GET webhooks/:name/deliveries", "POST webhooks/:name/deliveries/:id/redeliver", "POST webhooks/:name/deliveries/:id/skip",
	},
}

func everyCaller(desk caller) map[string]caller {
	all := map[string]caller{"anonymous": desk, "wrong-token": desk.with("Authorization", "Bearer wrong"), "administrator": desk.admin()}
	for _, role := range []string{"admin", "approver", "operator", "viewer", "merchant"} {
		all[role] = desk.user(role, role)
		all[role+"-token"] = all["admin"].token(fmt.Sprintf(`{"name": %q, "role": %[1]q}`, role))
	}
	for i, name := range strings.Fields(scoped) {
		all[name] = all["admin"].token(fmt.Sprintf(`{"name": "t%d", "role": "admin", "scopes": [%q]}`, i, strings.TrimPrefix(name, "scope-")))
	}
	for _, pool := range []string{"summer", "winter"} {
		all[pool+"-token"] = all["admin"].token(fmt.Sprintf(`{"name": %q, "role": "admin", "pools": [%[1]q]}`, pool))
	}
	return all
}

func TestEveryRouteAgainstEveryCaller(t *testing.T) {
	desk := frontDesk(t, people.Config{})
	callers := everyCaller(desk)
	allowed := map[string][]string{}
	for who, routes := range whoMayCall {
		for _, route := range routes {
			allowed[route] = strings.Fields(who)
		}
	}
	parameter := regexp.MustCompile(`:\w+`)
	for _, route := range desk.handler.(*gin.Engine).Routes() {
		name := route.Method + " " + strings.TrimPrefix(route.Path, prefix+"/")
		who, listed := allowed[name]
		if delete(allowed, name); !listed {
			t.Errorf("%s is not in whoMayCall", name)
			continue
		}
		// An unknown parameter stops a request just past the guard, so that it changes nothing.
		call := parameter.ReplaceAllString(strings.ReplaceAll(name, ":name", "summer"), "1") + "?stop=here"
		for caller, c := range callers {
			want := []int{http.StatusForbidden}
			switch {
			case slices.Contains(who, caller) && strings.HasPrefix(route.Path, prefix):
				want = []int{http.StatusBadRequest}
			case slices.Contains(who, caller):
				want = []int{http.StatusOK, http.StatusBadRequest, http.StatusNotFound}
			case caller == "anonymous" || caller == "wrong-token":
				want = []int{http.StatusUnauthorized}
			}
			if answer := c.send(call, "{}"); !slices.Contains(want, answer.Code) {
				t.Errorf("%s by %s: got %d %.200s; want %v", name, caller, answer.Code, answer.Body, want)
			}
		}
	}
	if len(allowed) > 0 {
		t.Errorf("whoMayCall lists routes that do not exist: %v", slices.Sorted(maps.Keys(allowed)))
	}
}

func TestWhatARouteNeedsBeyondItsPermission(t *testing.T) {
	desk := frontDesk(t, people.Config{})
	desk.user("ann", "operator").expect(403, "needs the role approver", "POST builds", `{"force": true}`)
	desk.admin().token(`{"name": "ci", "role": "admin"}`).expect(403, "cannot manage tokens", "POST token", "")
	desk.expect(401, "sign in", "GET nothing", "")
}

func TestARouteWithNoPermissionCannotBeRegistered(t *testing.T) {
	document := &huma.OpenAPI{Paths: map[string]*huma.PathItem{prefix + "/bare": {Get: &huma.Operation{Method: http.MethodGet}}}}
	for _, path := range []string{prefix + "/bare", prefix + "/undocumented"} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, path+" declares no permission") {
					t.Errorf("%s: got %s", path, got)
				}
			}()
			permissions(gin.RoutesInfo{{Method: http.MethodGet, Path: path}}, document)
		}()
	}
}

func TestAPanicIsAProblem(t *testing.T) {
	frontDesk(t, people.Config{}).admin().expect(500, "assort failed: panic", "POST builds/rollback", "") // it has no builder
}
