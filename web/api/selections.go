package api

import (
	"context"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
)

func (s *server) routeSelections() {
	s.routeSuggestions()
	s.routeSelectExport()
	s.routeQueryExport()
	selecting := operation(auth.ReadCatalogue, http.MethodPost, "/select", "select", "Count and list the products that match a rule")
	hotRoute[selection.Request, selection.Answer](s, selecting, func(ctx context.Context, out []byte, in selection.Request) ([]byte, error) {
		if in.Cursor != "" { // it may be from a server that is ahead of this one
			if err := s.Fleet.CatchUp(ctx); err != nil {
				return nil, err
			}
		}
		answer, err := s.Selection.Select(ctx, in)
		if err != nil {
			return nil, err
		}
		return appendSelection(out, answer)
	})
	route(s, operation(auth.ReadCatalogue, http.MethodPost, "/query", "query", "Break a selection down"),
		func(ctx context.Context, in *jsonBody[olap.Query]) (*olap.Answer, error) {
			return s.Olap.Query(ctx, in.Body)
		})
}
