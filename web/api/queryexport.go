package api

import (
	"context"
	"io"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
)

func (s *server) routeQueryExport() {
	op := operation(auth.ReadCatalogue, http.MethodPost, "/query/export", "export-query", "Download a breakdown")
	fileRoute(s, op, "Every group, or as many as limit says, then the rest and the total.", export.Untyped,
		func(ctx context.Context, in *downloadInput[olap.Query]) (file, error) {
			query := in.Body
			if query.Limit == nil {
				query.Limit = new(min(olap.MaxLimit, selection.MaxCells/(len(query.Dimensions)+max(1, len(query.Measures)))))
			}
			answer, err := s.Olap.Query(ctx, query)
			if err != nil {
				return file{}, err
			}
			if answer.Truncated && in.Body.Limit == nil {
				return file{}, fault.Invalid("there are more than the %d groups that a file holds; filter them, or keep only the top ones", *query.Limit)
			}
			headings, rows := answer.Table(nil)
			return file{"breakdown-" + answer.Day, in.Format, func(w io.Writer) error {
				return export.Write(w, in.Format, headings, export.RowsOf(rows))
			}}, nil
		})
}
