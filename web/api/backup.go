package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"

	"github.com/assort-dev/assort/internal/auth"
)

func (s *server) routeBackup() {
	const mediaType = "application/octet-stream"
	op := operation(auth.Administer, http.MethodGet, "/backup", "backup", "Download all that cannot be rebuilt, as of one moment")
	op.Responses = map[string]*huma.Response{"200": {
		Description: "A file for `assort restore`. It holds password hashes and webhook secrets.", Content: map[string]*huma.MediaType{mediaType: {}},
	}}
	register(s, op, func(ctx context.Context, _ *struct{}) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(stream huma.Context) {
			c := humagin.Unwrap(stream)
			c.Header("Content-Type", mediaType)
			c.Header("Content-Disposition", "attachment; filename=assort.backup")
			connection := http.NewResponseController(c.Writer)
			_ = connection.SetWriteDeadline(time.Time{}) // each write sets its own
			if err := s.Backup.Take(ctx, &patientWriter{c.Writer, connection}); err != nil {
				s.fail(c, err)
			}
		}}, nil
	})
}
