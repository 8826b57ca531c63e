package api

import (
	"context"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/export"
)

// stallTimeout ends a download whose reader has stopped. One that goes on has no time limit.
const stallTimeout = 5 * time.Minute

// file is an answer that is written as it is read.
type file struct {
	name   string // without its extension
	format export.Format
	write  func(io.Writer) error
}

// fileRoute registers a download. A failure before the first byte is a problem
// document, and a later one breaks the connection.
func fileRoute[In any](s *server, op huma.Operation, about string, formats []export.Format, answer func(context.Context, *In) (file, error)) {
	described := &huma.Response{Description: about, Content: map[string]*huma.MediaType{}}
	for _, format := range formats {
		described.Content[format.MediaType()] = &huma.MediaType{}
	}
	op.Responses = map[string]*huma.Response{"200": described}
	register(s, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		f, err := answer(ctx, in)
		return &huma.StreamResponse{Body: func(stream huma.Context) { s.sendFile(humagin.Unwrap(stream), f) }}, err
	})
}

func (s *server) sendFile(c *gin.Context, f file) {
	c.Header("Content-Type", f.format.MediaType())
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": fileName(f.name) + "." + string(f.format)}))
	connection := http.NewResponseController(c.Writer)
	_ = connection.SetWriteDeadline(time.Time{}) // the first byte may be long in coming
	if err := f.write(&patientWriter{c.Writer, connection}); err != nil {
		s.fail(c, err)
	}
}

// fileName keeps only what is harmless in the name of a file, on any system.
func fileName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '-' {
			return r
		}
		return '_'
	}, name)
}

// patientWriter moves the connection's deadline on with each write.
type patientWriter struct {
	out        io.Writer
	connection *http.ResponseController
}

func (w *patientWriter) Write(p []byte) (int, error) {
	_ = w.connection.SetWriteDeadline(time.Now().Add(stallTimeout)) // only a test's writer has none
	return w.out.Write(p)
}
