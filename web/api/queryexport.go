package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
)

type queryExportInput struct {
	Format export.Format `query:"format" default:"csv" enum:"csv,tsv,xlsx,jsonl" doc:"The kind of file."`
	Body   olap.Query
}

func (s *server) routeQueryExport() {
	op := operation(auth.ReadCatalogue, http.MethodPost, "/query/export", "export-query", "Download a breakdown")
	fileRoute(s, op, "Every group, or as many as limit says, then the rest and the total.", []export.Format{export.CSV, export.TSV, export.XLSX, export.JSONLines},
		func(ctx context.Context, in *queryExportInput) (file, error) {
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
				return export.Write(w, in.Format, headings, asDecoded(rows))
			}}, nil
		})
}

// asDecoded gives numbers as package export takes them, so that a negative one is not mistaken for a formula.
func asDecoded(rows [][]any) export.Rows {
	return func(emit func([]any) error) error {
		for _, row := range rows {
			for i, value := range row {
				switch value.(type) {
				case int64, float64:
					digits, err := json.Marshal(value)
					if err != nil {
						return err
					}
					row[i] = json.Number(digits)
				}
			}
			if err := emit(row); err != nil {
				return err
			}
		}
		return nil
	}
}
