package searchengine

import (
	"context"
	"encoding/json"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/toes"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

const (
	// mostOvertaken is how many later children one search can list.
	mostOvertaken = 20_000
	mostTries     = 5
)

var errOvertaken = fault.Unavailable("live values are changing faster than the search engine can answer for one moment; leave `engine` out")

// WithChildren is New for an engine that reads live values from children. If
// those are behind it declines or, with wait, brings them up to date.
func WithChildren(client *search.Client, children *espush.Children, wait bool) selection.Engine {
	return engine{client: client, children: children, wait: wait}
}

// exactly calls ask until it has asked about just the live values of gen's overlay.
//
// Children only ever move forward. So if, after a question, the only ones that
// are past the overlay are those whose values went with it, its answer is exact.
func (e engine) exactly(ctx context.Context, gen *generation.Generation, cond rule.Cond, ask func(*toes.Translator) error) error {
	translator, changed := toes.New(gen.Catalogue), gen.Live.Changed(rule.Tags(cond)...)
	if changed != nil && gen.Live.Frozen && e.children != nil && !e.wait {
		return selection.Unsupported("a snapshot's values are quicker to send to ClickHouse")
	}
	if changed == nil || e.children == nil || gen.Live.Frozen || len(gen.Indices) == 0 {
		return ask(translator.Under(toes.Live{Overlay: gen.Live}))
	}
	if behind := e.children.Behind(gen, changed...); len(behind) > 0 && !e.wait {
		return selection.Unsupported("the search engine is behind with the live values of %q", behind[0].Name)
	}
	if err := e.children.CatchUp(ctx, e.client, gen, changed...); err != nil {
		return err
	}
	live := toes.Live{Overlay: gen.Live, Children: true, Overtaken: roaring.New()}
	for range mostTries {
		if err := ask(translator.Under(live)); err != nil {
			return err
		}
		known := live.Overtaken.GetCardinality()
		if err := e.addOvertaken(ctx, gen, changed, live.Overtaken); err != nil || live.Overtaken.GetCardinality() == known {
			return err
		}
	}
	return errOvertaken
}

// addOvertaken adds the products that have a child later than gen's overlay.
func (e engine) addOvertaken(ctx context.Context, gen *generation.Generation, changed []*tags.Tag, products *roaring.Bitmap) error {
	later := make([]any, len(changed))
	for i, tag := range changed {
		later[i] = object{"bool": object{"filter": []any{
			object{"term": object{searchdoc.ChildTagField: tag.Storage.Column}},
			object{"range": object{searchdoc.ChildPositionField: object{"gt": gen.Live.Of(tag).Version()}}},
		}}}
	}
	results, err := e.search(ctx, search.Query{Indices: gen.Indices, Body: object{
		"query": object{"bool": object{"should": later}}, "size": mostOvertaken, "track_total_hits": true,
		"stored_fields": "_none_", "docvalue_fields": []string{searchdoc.ChildNumberField},
	}})
	if err != nil {
		return err
	}
	if results[0].Hits.Total.Value > mostOvertaken {
		return errOvertaken
	}
	for _, hit := range results[0].Hits.Hits {
		var number uint32
		if numbers := hit.Fields[searchdoc.ChildNumberField]; len(numbers) != 1 || json.Unmarshal(numbers[0], &number) != nil {
			return errMalformedHit
		}
		products.Add(number)
	}
	return nil
}
