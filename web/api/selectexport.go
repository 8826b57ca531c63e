package api

import (
	"context"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/sheet"
)

// downloadInput is a question whose answer is wanted as a file.
type downloadInput[Question any] struct {
	Format export.Format `query:"format" default:"csv" enum:"csv,tsv,xlsx,jsonl" doc:"The kind of file."`
	Body   Question
}

func (s *server) routeSelectExport() {
	op := operation(auth.ReadCatalogue, http.MethodPost, "/select/export", "export-selection", "Download the products that match a rule")
	fileRoute(s, op, "Every match, or as many as limit says, in order.", export.Untyped,
		func(ctx context.Context, in *downloadInput[selection.Request]) (file, error) {
			if in.Body.Cursor != "" {
				return file{}, fault.Invalid("an export starts at the first match; leave cursor out")
			}
			served, err := s.Store.Current(ctx)
			if err != nil {
				return file{}, err
			}
			pager := s.Selection.Pager()
			found, err := sheet.Begin(in.Body, served.Catalogue.Key, in.Format, func(page selection.Request) (*selection.Answer, error) {
				return pager.Select(ctx, page)
			})
			if err != nil {
				return file{}, err
			}
			return file{"selection-" + found.First.Day, in.Format, found.Write}, nil
		})
}
