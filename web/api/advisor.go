package api

import (
	"context"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/olap/advisor"
)

func (s *server) routeAdvisor() {
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/advice", "advise", "Suggest settings that would speed up the slowest queries"),
		func(ctx context.Context, _ *struct{}) (*advisor.Tuning, error) { return s.Advisor.Advise(ctx) })
}
