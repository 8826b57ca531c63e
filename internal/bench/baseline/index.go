package baseline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
)

const (
	bulkBytes = 5_000_000 // as in the Go client's bulk indexer
	// More at once could pass the tenth of its heap at which the engine refuses them.
	mostBulks = 8
)

type object = search.Object

var fieldTypes = map[tags.Type]object{
	tags.Bool: {"type": "boolean"}, tags.Int: {"type": "long"}, tags.Float: {"type": "double"}, tags.Day: {"type": "date"},
	tags.Decimal: {"type": "double"}, tags.String: {"type": "keyword"}, tags.List: {"type": "keyword"},
}

// Index is the search engine half of the stack.
type Index struct{ Client *search.Client }

// Drop removes the index, if it is there.
func (x Index) Drop(ctx context.Context) error {
	return x.Client.Do(ctx, esapi.IndicesDeleteRequest{Index: []string{Name}, IgnoreUnavailable: new(true)}, nil)
}

// Load creates the index from the loaded table, and returns once all of it can be searched.
func (x Index) Load(ctx context.Context, files Files, table Table) error {
	err := x.Client.Do(ctx, esapi.IndicesCreateRequest{Index: Name, Body: search.Body(definition(files.Columns))}, nil)
	if err == nil {
		err = x.copy(ctx, files, table.DB)
	}
	if err == nil {
		err = x.Client.Do(ctx, esapi.IndicesRefreshRequest{Index: []string{Name}}, nil)
	}
	if err != nil {
		return fmt.Errorf("load the baseline's index: %w", err)
	}
	return nil
}

// definition indexes the title by single characters, so that a phrase query finds any substring.
func definition(columns []synthetic.Column) object {
	fields := object{synthetic.Key: fieldTypes[tags.Int]}
	for _, c := range columns {
		fields[c.Name] = fieldTypes[c.Type]
	}
	fields[synthetic.Title] = object{"type": "text", "analyzer": "characters"}
	return object{
		"mappings": object{"properties": fields},
		"settings": object{
			"number_of_replicas":         0,
			"mapping.total_fields.limit": synthetic.MaxTags + 1,
			"analysis": object{
				"tokenizer": object{"characters": object{"type": "ngram", "min_gram": 1, "max_gram": 1}},
				"analyzer":  object{"characters": object{"tokenizer": "characters", "filter": []string{"lowercase"}}},
			},
		},
	}
}

// copy has ClickHouse render the documents, and keeps a bulk request going for each core, and one waiting.
func (x Index) copy(ctx context.Context, files Files, db *clickhouse.DB) error {
	senders, ctx := errgroup.WithContext(ctx)
	senders.SetLimit(min(runtime.NumCPU()+1, mostBulks))
	var body []byte
	send := func() {
		full := body
		body = make([]byte, 0, bulkBytes+bulkBytes/8)
		senders.Go(func() error { return x.bulk(ctx, full) })
	}
	query := fmt.Sprintf(`SELECT assumeNotNull(concat('{"index":{"_id":"', toString(%s), '"}}\n', %s, '\n')) FROM %s`, synthetic.Key, files.documentSQL(), Name)
	reading := clickhouse.WithSettings(withDocuments(ctx), clickhouse.Settings{"max_block_size": 4096})
	err := db.Read(reading, query, func(block []vector.Vector) error {
		for row := range block[0].Rows() {
			if body = append(body, block[0].Text(row)...); len(body) >= bulkBytes {
				send()
			}
		}
		return nil
	})
	if err == nil && len(body) > 0 {
		send()
	}
	return errors.Join(senders.Wait(), err)
}

func (x Index) bulk(ctx context.Context, body []byte) error {
	var refused struct {
		Items []struct{ Index search.Error }
	}
	request := esapi.BulkRequest{Index: Name, Body: bytes.NewReader(body), FilterPath: []string{"items.*.error"}}
	if err := x.Client.Do(ctx, request, &refused); err != nil {
		return err
	}
	if len(refused.Items) > 0 {
		return &refused.Items[0].Index
	}
	return nil
}
