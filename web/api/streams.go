package api

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"strings"

	"github.com/assort-dev/assort/ingest"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

// StreamList is every stream, in the config's order.
type StreamList struct {
	Streams []ingest.Stream `json:"streams" nullable:"false"`
}

// StreamPath is the part of a route that names a stream.
type StreamPath struct {
	Escaped string `path:"name"`
}

func (p StreamPath) name() string { return PoolPath(p).name() }

type streamRowsInput struct {
	StreamPath
	Encoding    string `query:"encoding" doc:"Such as gbk or windows-1252. By default the charset of Content-Type, or UTF-8."`
	ContentType string `header:"Content-Type" hidden:"true"`
	RawBody     []byte `doc:"JSON Lines, a JSON array, CSV with a header, or an xlsx workbook. Text may be gzipped."`
}

type streamRejectsInput struct {
	StreamPath
	Reason string `query:"reason" doc:"Only rows whose reason holds this text."`
	Offset int    `query:"offset" minimum:"0" maximum:"100000" doc:"Rows to pass over."`
	Limit  int    `query:"limit" default:"20" minimum:"1" maximum:"1000"`
}

func (s *server) routeStreams() {
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/streams", "list-streams", "Say how each stream is doing"),
		func(ctx context.Context, _ *struct{}) (StreamList, error) {
			streams, err := s.Streams.List(ctx)
			return StreamList{streams}, err
		})
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/streams/{name}/rejects", "list-stream-rejects", "List the rows that a stream rejected"),
		func(ctx context.Context, in *streamRejectsInput) (ingest.RejectPage, error) {
			return s.Streams.Rejects(ctx, in.name(), in.Reason, in.Offset, in.Limit)
		})
	send := operation(auth.UpdateLive, http.MethodPost, "/streams/{name}/rows", "send-stream-rows", "Add rows to a stream")
	send.MaxBodyBytes = ingest.MaxBody
	route(s, send, func(ctx context.Context, in *streamRowsInput) (ingest.Receipt, error) {
		kind, parameters, _ := mime.ParseMediaType(in.ContentType)
		if kind == "multipart/form-data" {
			return ingest.Receipt{}, fault.Invalid("send the rows themselves as the body, not a form; with curl, --data-binary @FILE")
		}
		delivery := ingest.Delivery{Body: bytes.NewReader(in.RawBody), Encoding: parameters["charset"]}
		delivery.JSON = strings.Contains(kind, "json")
		if in.Encoding != "" {
			delivery.Encoding = in.Encoding
		}
		return s.Streams.Send(ctx, in.name(), delivery)
	})
}
