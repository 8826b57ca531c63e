package espush

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags/searchdoc"
)

// leavesPerPage keeps a page of the census within the engines' limit of 65,535 buckets.
const leavesPerPage = 10_000

// isChild matches the documents of live values, which have a check of their own.
var isChild = object{"term": object{searchdoc.KindField: searchdoc.Live}}

// census is what a generation's indices hold.
type census struct {
	counts []uint64        // by leaf, over all indices
	wrong  map[uint32]bool // the leaves that differ from the source
	strays uint64          // documents of no known leaf
}

// bucket sums up one leaf's documents in one index.
type bucket struct {
	Key   struct{ Leaf *int64 }
	Count uint64 `json:"doc_count"`
	Keys  struct{ Value float64 }
	Whole struct {
		Count uint64 `json:"doc_count"`
	}
}

func (p *Pusher) takeCensus(ctx context.Context, gen *generation.Generation) (*census, error) {
	found := &census{counts: make([]uint64, len(gen.Leaves)), wrong: map[uint32]bool{}}
	tallies := make([]generation.Tally, len(gen.Leaves))
	for index, name := range gen.Indices {
		err := p.eachBucket(ctx, name, func(b bucket) {
			if b.Key.Leaf == nil || *b.Key.Leaf < 0 || *b.Key.Leaf >= int64(len(gen.Leaves)) {
				found.strays += b.Count
				return
			}
			leaf := uint32(*b.Key.Leaf)
			found.counts[leaf] += b.Count
			tallies[leaf] = generation.Tally{Products: b.Count, Keys: uint64(b.Keys.Value)}
			if gen.Leaves[leaf].Index != index || b.Whole.Count != b.Count {
				found.wrong[leaf] = true
			}
		})
		if err != nil {
			return nil, fmt.Errorf("count the products in index %s: %w", name, err)
		}
	}
	for i, leaf := range gen.Leaves {
		if tallies[i] != leaf.Source {
			found.wrong[uint32(i)] = true
		}
	}
	return found, nil
}

func (p *Pusher) eachBucket(ctx context.Context, index string, visit func(bucket)) error {
	if err := p.refresh(ctx, index); err != nil {
		return err
	}
	whole := []any{object{"term": object{searchdoc.KindField: searchdoc.Product}}}
	for _, field := range []string{searchdoc.NumberField, searchdoc.HashField, generation.KeyColumn} {
		whole = append(whole, object{"exists": object{"field": field}})
	}
	composite := object{
		"size":    leavesPerPage,
		"sources": []any{object{"leaf": object{"terms": object{"field": searchdoc.LeafField, "missing_bucket": true}}}},
	}
	query := search.Query{Indices: []string{index}, Body: object{"size": 0, "query": object{"bool": object{"must_not": isChild}}, "aggs": object{"leaves": object{
		"composite": composite,
		"aggs": object{
			"keys":  object{"sum": object{"field": searchdoc.HashField}},
			"whole": object{"filter": object{"bool": object{"filter": whole}}},
		},
	}}}}
	for {
		var page struct {
			Leaves struct {
				After   json.RawMessage `json:"after_key"`
				Buckets []bucket
			}
		}
		err := p.retry(ctx, requestLimit, func(ctx context.Context) error {
			results, err := p.client.Search(ctx, query)
			if err != nil {
				return err
			}
			return json.Unmarshal(results[0].Aggregations, &page)
		})
		if err != nil {
			return err
		}
		for _, b := range page.Leaves.Buckets {
			visit(b)
		}
		if len(page.Leaves.Buckets) < leavesPerPage {
			return nil
		}
		composite["after"] = page.Leaves.After
	}
}
