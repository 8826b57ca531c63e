package api

import (
	"context"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/olap"
)

func (s *server) routeSources() {
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/sources", "list-sources", "List the sources and streams that can be queried"),
		func(ctx context.Context, _ *struct{}) (*olap.SourceList, error) { return s.Olap.Sources(ctx) })
}
