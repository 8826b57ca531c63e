package espush

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/search"
)

// batch is the body of one bulk request.
type batch struct {
	body []byte
	ends []int // where each item ends in body
}

func (b *batch) item(i int) []byte {
	if i == 0 {
		return b.body[:b.ends[0]]
	}
	return b.body[b.ends[i-1]:b.ends[i]]
}

// id returns the _id of the i-th item.
func (b *batch) id(i int) string {
	var action struct {
		Index struct {
			ID string `json:"_id"`
		}
	}
	_ = json.NewDecoder(bytes.NewReader(b.item(i))).Decode(&action) // the renderer wrote it
	return action.Index.ID
}

// deliver sends a batch until the engine has taken every item. Sending one
// twice does no harm, since it has the same _id.
func (p *Pusher) deliver(ctx context.Context, index string, items *batch) error {
	return p.retry(ctx, requestLimit, func(ctx context.Context) error {
		var answer struct {
			Errors bool
			Items  json.RawMessage // read only if there are errors
		}
		request := esapi.BulkRequest{
			Index: index, Body: bytes.NewReader(items.body),
			FilterPath: []string{"errors", "items.*.status", "items.*.error"},
		}
		if err := p.client.Do(ctx, request, &answer); err != nil || !answer.Errors {
			return err
		}
		return items.keepRefused(answer.Items)
	})
}

// keepRefused cuts the batch down to the items that are worth another try, and
// returns the reason for one of them, or for an item that never will be taken.
func (b *batch) keepRefused(answer json.RawMessage) error {
	var outcomes []struct{ Index search.Error }
	if err := json.Unmarshal(answer, &outcomes); err != nil || len(outcomes) != len(b.ends) {
		return fmt.Errorf("the search engine accounted for %d of %d documents", len(outcomes), len(b.ends))
	}
	var (
		again  batch
		reason error
	)
	for i := range outcomes {
		refusal := &outcomes[i].Index
		if refusal.Cause == nil || refusal.Status == http.StatusConflict { // a later version is there
			continue
		}
		final := !errors.Is(refusal, fault.ErrUnavailable)
		if final || reason == nil {
			reason = fmt.Errorf("product %q: %w", b.id(i), refusal)
		}
		if final {
			return reason
		}
		again.body = append(again.body, b.item(i)...)
		again.ends = append(again.ends, len(again.body))
	}
	*b = again
	return reason
}
