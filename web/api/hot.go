package api

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"
)

const (
	// shortBody is the largest request that is answered without huma.
	shortBody = 64 << 10
	// keptBuffer is the largest buffer that is kept for the next request.
	keptBuffer = 1 << 20
)

var (
	jsonType = []string{gin.MIMEJSON}
	buffers  = sync.Pool{New: func() any { return new([]byte) }}
)

// appender writes the JSON of the answer to a question at the end of out.
type appender[In any] func(ctx context.Context, out []byte, in In) ([]byte, error)

// hotRoute registers a question that is asked thousands of times a second, and
// whose answer is shaped like Out.
//
// A well-formed request is answered without huma, which would decode it twice.
// Any request in doubt goes on to huma untouched, so refusals are worded in one
// place. In's schema may therefore ask for types and required fields, but for
// no bounds or defaults. A request with a nested object always goes to huma.
func hotRoute[In, Out any](s *server, op huma.Operation, answer appender[In]) {
	op.Responses = map[string]*huma.Response{"200": responseOf[Out](s, "OK")}
	required, nested := fieldsOf(s.huma.OpenAPI().Components.Schemas, reflect.TypeFor[In]())
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		c := humagin.Unwrap(ctx)
		buffer := buffers.Get().(*[]byte)
		var in In
		lacks := func(field []int) bool { return reflect.ValueOf(&in).Elem().FieldByIndex(field).IsZero() }
		has := func(field []int) bool { return !lacks(field) }
		accepted := readPlain(c, buffer, func(body []byte) bool {
			return decodeStrictly(body, &in) && !slices.ContainsFunc(required, lacks) && !slices.ContainsFunc(nested, has)
		})
		if accepted {
			answer.send(s, c, buffer, in)
		} else {
			next(ctx)
		}
		if cap(*buffer) <= keptBuffer {
			buffers.Put(buffer)
		}
	}}
	register(s, op, func(_ context.Context, in *jsonBody[In]) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) { answer.send(s, humagin.Unwrap(ctx), new([]byte), in.Body) }}, nil
	})
}

func (answer appender[In]) send(s *server, c *gin.Context, buffer *[]byte, in In) {
	var err error
	if *buffer, err = answer(c.Request.Context(), (*buffer)[:0], in); err != nil {
		s.fail(c, err)
		return
	}
	*buffer = append(*buffer, '\n')
	header := c.Writer.Header()
	header["Content-Type"], header["Content-Length"] = jsonType, []string{strconv.Itoa(len(*buffer))}
	_, _ = c.Writer.Write(*buffer) // a caller that has left needs no answer
}

// fieldsOf returns the fields that a request must have, and those with a schema of their own.
func fieldsOf(schemas huma.Registry, request reflect.Type) (required, nested [][]int) {
	schema := schemas.Schema(request, false, "")
	for _, field := range reflect.VisibleFields(request) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if slices.Contains(schema.Required, name) {
			required = append(required, field.Index)
		}
		if property := schema.Properties[name]; property != nil && property.Ref != "" {
			nested = append(nested, field.Index)
		}
	}
	return required, nested
}

// readPlain offers the body of a short, ordinary request to accept. One that is
// not accepted is left to be read again.
func readPlain(c *gin.Context, buffer *[]byte, accept func(body []byte) bool) bool {
	request := c.Request
	size := int(request.ContentLength)
	if size <= 0 || size > shortBody || request.URL.RawQuery != "" || c.ContentType() != gin.MIMEJSON {
		return false
	}
	*buffer = append((*buffer)[:0], make([]byte, size)...)
	_ = huma.SetReadDeadline(c.Writer, time.Now().Add(bodyTimeout)) // only a test's writer has none
	read, err := io.ReadFull(request.Body, *buffer)
	body := (*buffer)[:read]
	if err != nil {
		request.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), failedRead{err}))
		return false
	}
	_ = huma.SetReadDeadline(c.Writer, time.Time{})
	if accept(body) {
		return true
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	return false
}

func decodeStrictly(body []byte, in any) bool {
	if bytes.Contains(body, []byte("null")) { // it decodes into any type, whatever the schema says
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(in) == nil && len(bytes.TrimLeft(body[decoder.InputOffset():], " \t\r\n")) == 0
}

// failedRead repeats the error that cut a body short.
type failedRead struct{ err error }

func (f failedRead) Read([]byte) (int, error) { return 0, f.err }
