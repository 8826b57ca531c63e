package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/doctor"
)

const doctorPath = "/doctor"

func (s *server) routeDoctor() {
	route(s, operation(auth.RunBuilds, http.MethodGet, doctorPath, "doctor", "Examine the config, stores, engines, disk and inputs"),
		func(ctx context.Context, _ *struct{}) (*doctor.Diagnosis, error) { return s.Doctor.Examine(ctx), nil })
}

// confirmStore answers nothing from memory that another process may have outdated.
func (s *server) confirmStore(c *gin.Context) {
	if s.Store == nil || !guarded(c.Request.URL.Path) {
		return
	}
	// The doctor has to answer while the store does not, but only to one whom nothing there can have shut out.
	if c.FullPath() == prefix+doctorPath && s.People.Irrevocable(strings.TrimPrefix(c.GetHeader("Authorization"), "Bearer ")) {
		return
	}
	if ctx := c.Request.Context(); s.Store.Confirm(ctx) != nil || s.Fleet.Confirm(ctx) != nil {
		// Its cause names the database, and nobody is signed in yet.
		newProblem(http.StatusServiceUnavailable, "the metadata database does not answer this server; `assort doctor` says why").send(c)
	}
}
