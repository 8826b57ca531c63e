package search

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/fault"
)

// Query is the body of a search, and the indices to ask.
type Query struct {
	Indices []string
	Body    Object
}

// Result is the answer to a Query.
type Result struct {
	Hits struct {
		Total struct {
			Value    uint64 `json:"value"`
			Relation string `json:"relation"`
		} `json:"total"`
		Hits []Hit `json:"hits"`
	} `json:"hits"`
	Aggregations json.RawMessage `json:"aggregations"`
}

// Hit is one document that was found.
type Hit struct {
	Sort   []json.RawMessage            `json:"sort"`
	Fields map[string][]json.RawMessage `json:"fields"`
}

// Search runs queries in one request. It returns whole answers to all of them,
// or an error. The engine's store of whole answers is passed by, as assort has
// its own.
func (c *Client) Search(ctx context.Context, queries ...Query) ([]Result, error) {
	var lines []any
	for _, query := range queries {
		lines = append(lines, Object{"index": strings.Join(query.Indices, ","), "request_cache": false}, query.Body)
	}
	var answer struct {
		Responses []struct {
			Result
			Error
			Outcome
		} `json:"responses"`
	}
	if err := c.Do(ctx, esapi.MsearchRequest{Body: Body(lines...)}, &answer); err != nil {
		return nil, err
	}
	if len(answer.Responses) != len(queries) {
		return nil, fmt.Errorf("the search engine answered %d of %d queries", len(answer.Responses), len(queries))
	}
	results := make([]Result, len(queries))
	for i, response := range answer.Responses {
		if response.Cause != nil {
			return nil, &response.Error
		}
		if err := response.Err(); err != nil {
			return nil, err
		}
		// A shard with no live copy is not always counted as failed.
		if shards := response.Shards; shards.Successful < max(shards.Total, 1) {
			return nil, fault.Unavailable("the search engine answered from %d of %d shards", shards.Successful, shards.Total)
		}
		if queries[i].Body["track_total_hits"] == true && response.Hits.Total.Relation != "eq" {
			return nil, fault.Unavailable("the search engine counted only some of the matches")
		}
		results[i] = response.Result
	}
	return results, nil
}
