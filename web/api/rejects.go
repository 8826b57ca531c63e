package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/widetable"
)

var (
	rejectColumns = []string{"source", "file", "line", "reason", "row"}
	errEnough     = errors.New("the limit is reached")
)

type rejectsInput struct {
	BuildPath
	Source string        `query:"source" doc:"Only this source's rows."`
	Format export.Format `query:"format" default:"csv" enum:"csv,tsv,jsonl,xlsx"`
	Limit  int           `query:"limit" minimum:"1" doc:"By default all."`
}

func (s *server) routeRejects() {
	fileRoute(s, operation(auth.ReadCatalogue, http.MethodGet, "/builds/{id}/rejects", "download-rejects", "Download the rows that a build rejected"),
		"Each row with its source, file, line and reason.", export.Untyped,
		func(ctx context.Context, in *rejectsInput) (file, error) {
			// The writers buffer, so a failure before the first row can still be a problem document.
			write := func(w io.Writer) error { return export.Write(w, in.Format, rejectColumns, s.rejects(ctx, in)) }
			return file{fmt.Sprintf("build-%d-rejects", in.ID), in.Format, write}, nil
		})
}

func (s *server) rejects(ctx context.Context, in *rejectsInput) export.Rows {
	return func(emit func([]any) error) error {
		sent := 0
		err := s.Builder.Rejects(ctx, in.ID, in.Source, func(r widetable.Reject) error {
			if sent++; in.Limit > 0 && sent > in.Limit {
				return errEnough
			}
			return emit([]any{r.Source, r.File, json.Number(strconv.FormatUint(r.Line, 10)), r.Reason, r.Row})
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	}
}
