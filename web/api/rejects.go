package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/widetable"
)

var (
	rejectColumns = []string{"source", "file", "line", "reason", "row"}
	errEnough     = errors.New("the limit is reached")
)

var mediaTypes = map[export.Format]string{
	export.CSV:       "text/csv; charset=utf-8",
	export.TSV:       "text/tab-separated-values; charset=utf-8",
	export.JSONLines: "application/jsonl",
	export.XLSX:      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

type rejectsInput struct {
	BuildPath
	Source string        `query:"source" doc:"Only this source's rows."`
	Format export.Format `query:"format" default:"csv" enum:"csv,tsv,jsonl,xlsx"`
	Limit  int           `query:"limit" minimum:"1" doc:"By default all."`
}

func (s *server) routeRejects() {
	op := operation(auth.ReadCatalogue, http.MethodGet, prefix+"/builds/{id}/rejects", "download-rejects", "Download the rows that a build rejected")
	file := &huma.Response{Description: "Each row with its source, file, line and reason.", Content: map[string]*huma.MediaType{}}
	for _, mediaType := range mediaTypes {
		file.Content[mediaType] = &huma.MediaType{}
	}
	op.Responses = map[string]*huma.Response{"200": file}
	huma.Register(s.huma, op, func(ctx context.Context, in *rejectsInput) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(stream huma.Context) {
			c := humagin.Unwrap(stream)
			c.Header("Content-Type", mediaTypes[in.Format])
			c.Header("Content-Disposition", fmt.Sprintf(`attachment; filename="build-%d-rejects.%s"`, in.ID, in.Format))
			// The writers buffer, so a failure before the first row can still be a problem document.
			if err := export.Write(c.Writer, in.Format, rejectColumns, s.rejects(ctx, in)); err != nil {
				s.fail(c, err)
			}
		}}, nil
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
