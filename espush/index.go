package espush

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

const (
	// productsPerShard divides an index that one large category has overfilled.
	productsPerShard = 20_000_000
	// maxHits leaves room for the longest page and the one product past it.
	maxHits = 20_000
)

type object = search.Object

// definition returns the settings and mapping of an index that is to be loaded.
func definition(gen *generation.Generation, index, shards int) object {
	var products uint64
	for _, leaf := range gen.Leaves {
		if leaf.Index == index {
			products += leaf.Source.Products
		}
	}
	properties := fields(gen.Catalogue)
	return object{
		"settings": object{
			"number_of_shards":               max(products/productsPerShard+1, uint64(shards)),
			"number_of_replicas":             0,
			"max_result_window":              maxHits,
			"refresh_interval":               "-1",
			"translog.durability":            "async",
			"mapping.total_fields.limit":     len(properties) + 100, // the engine counts some fields of its own
			"merge.policy.segments_per_tier": 50,                    // merging is left to Compact, after the build
			"analysis": object{
				"tokenizer": object{"characters": object{"type": "ngram", "min_gram": 1, "max_gram": 1}},
				"analyzer":  object{"characters": object{"type": "custom", "tokenizer": "characters"}},
			},
		},
		"mappings": object{"dynamic": "strict", "_source": object{"enabled": false}, "properties": properties},
	}
}

func fields(catalogue *tags.Catalogue) object {
	properties := object{
		searchdoc.KindField:   object{"type": "join", "relations": object{searchdoc.Product: searchdoc.Live}, "eager_global_ordinals": false},
		searchdoc.NumberField: object{"type": "long"}, // unindexed, Elasticsearch would take a clause for each member of a pool
		searchdoc.HashField:   object{"type": "integer", "index": false},
		searchdoc.LeafField:   object{"type": "integer"},
		searchdoc.PackedField: object{"type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": false},
	}
	if slices.ContainsFunc(catalogue.Tags, searchdoc.HasChildren) {
		maps.Copy(properties, childFields())
	}
	for _, tag := range catalogue.Tags {
		if tag.Search.Field && tag.Storage.Coded() {
			properties[searchdoc.Field(tag)] = object{"type": searchdoc.NumbersOf(tag).Type}
		} else if tag.Search.Field {
			properties[searchdoc.Field(tag)] = object{"type": "keyword"}
		}
		if tag.Search.Text {
			properties[searchdoc.TextField(tag)] = object{"type": "text", "analyzer": "characters", "norms": false}
		}
	}
	return properties
}

// create makes one of gen's indices, empty, in place of any of that name.
func (p *Pusher) create(ctx context.Context, gen *generation.Generation, index int) error {
	name := gen.Indices[index]
	err := p.retry(ctx, requestLimit, func(ctx context.Context) error {
		if err := p.drop(ctx, name); err != nil {
			return err
		}
		return p.client.Do(ctx, esapi.IndicesCreateRequest{Index: name, Body: search.Body(definition(gen, index, p.client.Config().Shards))}, nil)
	})
	if err != nil {
		return fmt.Errorf("create index %s: %w", name, err)
	}
	return nil
}

// restore makes anew each index that is gone, and each that the engine made by
// itself, with a guessed mapping, when documents came for one that was gone.
func (p *Pusher) restore(ctx context.Context, gen *generation.Generation) error {
	for i, name := range gen.Indices {
		var found map[string]struct{ Mappings struct{ Dynamic string } }
		request := esapi.IndicesGetMappingRequest{Index: []string{name}, IgnoreUnavailable: new(true), FilterPath: []string{"*.mappings.dynamic"}}
		if err := p.retry(ctx, requestLimit, func(ctx context.Context) error { return p.client.Do(ctx, request, &found) }); err != nil {
			return fmt.Errorf("read the mapping of index %s: %w", name, err)
		}
		if found[name].Mappings.Dynamic == "strict" {
			continue
		}
		if err := p.create(ctx, gen, i); err != nil {
			return err
		}
	}
	return nil
}

// refresh makes all that was written to an index visible.
func (p *Pusher) refresh(ctx context.Context, name string) error {
	return p.onAllShards(ctx, requestLimit, esapi.IndicesRefreshRequest{Index: []string{name}})
}

// seal makes what was loaded visible and durable, and undoes the settings that
// made loading fast. A cluster of several nodes gets its replicas, as many as there are nodes for.
func (p *Pusher) seal(ctx context.Context, gen *generation.Generation) error {
	serving := object{"refresh_interval": nil, "translog.durability": nil, "auto_expand_replicas": fmt.Sprint("0-", *p.client.Config().Replicas)}
	for _, name := range gen.Indices {
		err := p.refresh(ctx, name)
		if err == nil {
			err = p.onAllShards(ctx, requestLimit, esapi.IndicesFlushRequest{Index: []string{name}})
		}
		if err == nil {
			err = p.retry(ctx, requestLimit, func(ctx context.Context) error {
				return p.client.Do(ctx, esapi.IndicesPutSettingsRequest{Index: []string{name}, Body: search.Body(serving)}, nil)
			})
		}
		if err != nil {
			return fmt.Errorf("finish index %s: %w", name, err)
		}
	}
	return nil
}

func (p *Pusher) onAllShards(ctx context.Context, limit time.Duration, request esapi.Request) error {
	return p.retry(ctx, limit, func(ctx context.Context) error {
		var outcome search.Outcome
		if err := p.client.Do(ctx, request, &outcome); err != nil {
			return err
		}
		return outcome.Err()
	})
}

func (p *Pusher) drop(ctx context.Context, name string) error {
	return p.client.Do(ctx, esapi.IndicesDeleteRequest{Index: []string{name}, IgnoreUnavailable: new(true)}, nil)
}

// Sweep deletes the instance's indices, but for those of the builds to keep.
func (p *Pusher) Sweep(ctx context.Context, instance string, keep func(build int64) bool) error {
	ctx, cancel := search.Within(ctx, requestLimit)
	defer cancel()
	start := nameStart(p.client.Config().Prefix, instance)
	var found map[string]struct{}
	request := esapi.IndicesGetSettingsRequest{Index: []string{start + "*"}, Name: []string{"index.uuid"}, ExpandWildcards: "all"}
	if err := p.client.Do(ctx, request, &found); err != nil {
		return fmt.Errorf("list the indices: %w", err)
	}
	own := regexp.MustCompile(`^` + regexp.QuoteMeta(start) + `(\d{1,18})-\d+(-\d{13,})?$`)
	for name := range found {
		match := own.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		if build, _ := strconv.ParseInt(match[1], 10, 64); keep(build) {
			continue
		}
		if err := p.drop(ctx, name); err != nil {
			return fmt.Errorf("delete index %s: %w", name, err)
		}
	}
	return nil
}
