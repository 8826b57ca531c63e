package espush

import (
	"context"
	"fmt"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/generation"
)

// Compact shrinks a generation's indices, typically to a third, while they are
// being served. It takes too long to be a step of the build.
//
// Even without _source the engine stores each document as it was sent, for
// replicas to catch up from. It gives up that claim within a minute of the
// last write, and the space comes back only with a merge after that.
func (p *Pusher) Compact(ctx context.Context, gen *generation.Generation) error {
	for _, name := range gen.Indices {
		if err := p.compact(ctx, name); err != nil {
			return fmt.Errorf("compact index %s: %w", name, err)
		}
	}
	return nil
}

func (p *Pusher) compact(ctx context.Context, index string) error {
	// A replica that has left keeps its claim for hours; a merge still speeds up queries.
	for deadline := time.Now().Add(p.patience); time.Now().Before(deadline); {
		held, err := p.holdsHistory(ctx, index)
		if err != nil {
			return err
		}
		if !held {
			break
		}
		if err := pause(ctx, time.Second); err != nil {
			return err
		}
	}
	if err := p.onAllShards(ctx, indexLimit, esapi.IndicesForcemergeRequest{Index: []string{index}, MaxNumSegments: new(1)}); err != nil {
		return err
	}
	return p.refresh(ctx, index) // searches let go of the old segments
}

// holdsHistory reports whether any shard still claims documents for replicas.
func (p *Pusher) holdsHistory(ctx context.Context, index string) (bool, error) {
	var stats struct {
		Indices map[string]struct {
			Shards map[string][]struct {
				Written struct {
					Last int64 `json:"max_seq_no"`
				} `json:"seq_no"`
				Claims struct {
					Leases []struct {
						From int64 `json:"retaining_seq_no"`
					}
				} `json:"retention_leases"`
			}
		}
	}
	request := esapi.IndicesStatsRequest{Index: []string{index}, Metric: []string{"docs"}, Level: "shards"}
	if err := p.retry(ctx, requestLimit, func(ctx context.Context) error { return p.client.Do(ctx, request, &stats) }); err != nil {
		return false, err
	}
	for _, copies := range stats.Indices[index].Shards {
		for _, shard := range copies {
			for _, lease := range shard.Claims.Leases {
				if lease.From <= shard.Written.Last {
					return true, nil
				}
			}
		}
	}
	return false, nil
}
