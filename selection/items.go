package selection

import (
	"context"
	"errors"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// items fills in the columns of a page, each from the cheapest place that has it.
func (s *Service) items(ctx context.Context, p *plan, hits []Hit, useCache bool) ([]Item, error) {
	items := make([]Item, len(hits))
	if len(hits) == 0 {
		return items, nil
	}
	for i, hit := range hits {
		items[i] = Item{Key: hit.Key, Tags: make(map[string]any, len(p.columns))}
	}
	fetchers := []Fetcher{carried(p.order)}
	if p.scoring != nil {
		fetchers = append(fetchers, p.scoring)
	}
	if useCache && s.deps.Cache != nil {
		fetchers = append(fetchers, s.deps.Cache)
	}
	wanted := p.columns
	for _, fetcher := range append(fetchers, s.table) {
		values, err := fetcher.Fetch(ctx, p.gen, hits, wanted)
		if errors.Is(err, ErrUnsupported) {
			continue
		} else if err != nil {
			return nil, err
		}
		var lacking []*tags.Tag
		for t, tag := range wanted {
			if values[t] == nil {
				lacking = append(lacking, tag)
			}
			for i, value := range values[t] {
				items[i].Tags[tag.Name] = tags.JSON(value, p.gen.Zone.Location)
			}
		}
		if wanted = lacking; len(wanted) == 0 {
			break
		}
	}
	return items, nil
}

// carried fetches what hits already hold: their key and the tags of their order.
type carried []Order

func (c carried) Fetch(_ context.Context, _ *generation.Generation, hits []Hit, wanted []*tags.Tag) ([][]tags.Value, error) {
	values := make([][]tags.Value, len(wanted))
	for t, tag := range wanted {
		level := sortLevel(c, tag)
		if level < 0 && tag.Storage.Column != generation.KeyColumn {
			continue
		}
		values[t] = make([]tags.Value, len(hits))
		for i, hit := range hits {
			if level < 0 {
				values[t][i] = hit.Key
			} else {
				values[t][i] = hit.Sort[level].Decode(tag)
			}
		}
	}
	return values, nil
}
