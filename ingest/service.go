// Package ingest takes streams of rows from HTTP and Kafka into ClickHouse: it
// types and checks them, differences their counters, and watches them for
// features and alerts.
//
// A row is identified by its key, time and id, so delivering it again does no
// harm. Queries over the rows are the job of package olap.
package ingest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/widetable/locate"
	"github.com/assort-dev/assort/widetable/records"
)

// Deps is what a Service works with.
type Deps struct {
	Store *meta.Store
	DB    *clickhouse.DB
	// Apply sets the live tags of the streams' features.
	Apply  func(context.Context, []live.Update) (live.Result, error)
	Finder locate.Finder // of lookups; its scratch folder, which is emptied, holds bodies while they are read
	Zone   *time.Location
	Now    func() time.Time // default time.Now
	Log    *slog.Logger
}

// Service takes the rows of every stream.
type Service struct{ streams []*stream }

// New returns a Service, which makes a stream's tables when it first needs them.
func New(configs []Config, deps Deps) (*Service, error) {
	if deps.Now == nil {
		deps.Now = time.Now
	}
	// A server that was killed may have left bodies there.
	if err := os.RemoveAll(deps.Finder.Scratch); err != nil {
		return nil, err
	}
	service := &Service{}
	for _, config := range configs {
		s := newStream(config, deps)
		if config.Kafka.On() {
			var err error
			if s.consumer, err = kafka.New(config.Kafka, "assort-"+s.table, s.consume, deps.Log); err != nil {
				return nil, fmt.Errorf("stream %s: %w", config.Name, err)
			}
		}
		service.streams = append(service.streams, s)
	}
	return service, nil
}

// Consume reads the streams' Kafka topics until ctx ends.
func (v *Service) Consume(ctx context.Context) {
	var running sync.WaitGroup
	for _, s := range v.streams {
		if s.consumer != nil {
			running.Go(func() { s.consumer.Run(ctx) })
		}
	}
	running.Wait()
}

func (v *Service) lookup(name string) *stream {
	for _, s := range v.streams {
		if sameName(s.Name, name) {
			return s
		}
	}
	return nil
}

func (v *Service) find(name string) (*stream, error) {
	if s := v.lookup(name); s != nil {
		return s, nil
	}
	return nil, fault.NotFound("there is no stream %q in the config that assort was started with%s", name, suggest.Hint(name, v.Names()))
}

// Names lists the streams.
func (v *Service) Names() (names []string) {
	for _, s := range v.streams {
		names = append(names, s.Name)
	}
	return names
}

// Delivery is a file of rows.
type Delivery struct {
	Body     io.Reader
	JSON     bool   // the sender says so; otherwise the format is found from the body
	Encoding string // default UTF-8
}

// maxReasons is how many rejected rows a Receipt names.
const maxReasons = 20

// Receipt says what became of a delivery.
type Receipt struct {
	Accepted int         `json:"accepted" doc:"Rows that are stored, those that already were among them."`
	Rejected int         `json:"rejected" doc:"Rows that could not be read or failed a check. They are kept, with their reasons."`
	Reasons  []RowReason `json:"reasons,omitempty" doc:"For the first 20 of those."`
}

// RowReason is why one row of a delivery was rejected.
type RowReason struct {
	Line   int    `json:"line" doc:"Where the row starts in the body."`
	Reason string `json:"reason" doc:"The first thing wrong with it."`
}

// Send stores a file's rows. They are on disk when it returns.
func (v *Service) Send(ctx context.Context, name string, delivery Delivery) (Receipt, error) {
	s, err := v.find(name)
	if err != nil {
		return Receipt{}, err
	}
	// The same body sent again holds the same rows. Like rows within it are several.
	digest, arrived := xxhash.New(), s.now()
	delivery.Body = io.TeeReader(delivery.Body, digest)
	b, err := s.frame(delivery, func(row int) (uint64, time.Time) { return digest.Sum64() + uint64(row), arrived })
	if err != nil {
		return Receipt{}, err
	}
	if err := s.submit(ctx, b); err != nil {
		return Receipt{}, err
	}
	var receipt Receipt
	for _, row := range b.rows {
		if row.problem == "" {
			receipt.Accepted++
		} else if receipt.Rejected++; receipt.Rejected <= maxReasons {
			receipt.Reasons = append(receipt.Reasons, RowReason{row.line, row.problem})
		}
	}
	return receipt, nil
}

// frame reads a body by way of a file, since its format is found as a source's is.
func (s *stream) frame(delivery Delivery, place func(row int) (uint64, time.Time)) (*batch, error) {
	if err := os.MkdirAll(s.finder.Scratch, 0o700); err != nil {
		return nil, err
	}
	pattern := "rows-*"
	if delivery.JSON {
		pattern += ".jsonl"
	}
	body := &io.LimitedReader{R: delivery.Body, N: MaxBody + 1}
	path, err := records.Receive(s.finder.Scratch, pattern, body)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(path) }() // the scratch folder is emptied at each start
	if body.N == 0 {
		return nil, fault.Invalid("the body is over %d MiB; send the rows in parts", MaxBody>>20)
	}
	options := records.Options{Key: s.Key, Encoding: delivery.Encoding}
	// An object without the key is one bad row, whatever else came with it.
	if format, err := records.Detect(path); err == nil && (format == records.JSONLines || format == records.JSONArray) {
		options.Key = ""
	}
	return readBatch(path, options, place)
}

// consume stores Kafka records, each a JSON object. No sender is there to be
// told, so whatever would refuse a request rejects the records that cause it.
func (s *stream) consume(ctx context.Context, all []kafka.Record) error {
	var (
		body    bytes.Buffer
		objects []kafka.Record
		others  batch
	)
	for _, record := range all {
		if before := body.Len(); json.Compact(&body, record.Value) == nil && body.Bytes()[before] == '{' {
			objects = append(objects, record)
			body.WriteByte('\n')
		} else if body.Truncate(before); len(record.Value) > 0 { // an empty one is a tombstone
			others.rows = append(others.rows, rejectedRecord(record, "not a JSON object"))
		}
	}
	b, err := s.frame(Delivery{Body: &body, JSON: true}, func(row int) (uint64, time.Time) {
		return recordID(objects[row]), objects[row].Time
	})
	if err == nil {
		err = s.submit(ctx, joined([]*batch{b, &others}))
	}
	switch {
	case !errors.Is(err, fault.ErrInvalid):
		return err
	case len(all) == 1:
		return s.submit(ctx, &batch{rows: []origin{rejectedRecord(all[0], err.Error())}})
	}
	if err := s.consume(ctx, all[:len(all)/2]); err != nil {
		return err
	}
	return s.consume(ctx, all[len(all)/2:])
}

func recordID(record kafka.Record) uint64 {
	return xxhash.Sum64(record.Value) + uint64(record.Partition)<<48 + uint64(record.Offset)
}

func rejectedRecord(record kafka.Record, problem string) origin {
	return origin{id: recordID(record), raw: string(record.Value), arrived: record.Time, problem: problem}
}
