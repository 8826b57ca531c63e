package searchengine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule/toes"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags/searchdoc"
)

// Page needs no point in time, since a generation's products never change.
func (e engine) Page(ctx context.Context, gen *generation.Generation, query selection.PageQuery) (page selection.Page, err error) {
	for _, level := range query.Order {
		if gen.Live.Of(level.Tag).Len() > 0 {
			return page, selection.Unsupported("the search engine cannot sort by the live values of %q", level.Tag.Name)
		}
	}
	err = e.exactly(ctx, gen, query.Cond, func(translator *toes.Translator) (err error) {
		page, err = e.page(ctx, gen, translator, query)
		return err
	})
	return page, err
}

func (e engine) page(ctx context.Context, gen *generation.Generation, translator *toes.Translator, query selection.PageQuery) (selection.Page, error) {
	request, err := countQuery(gen, translator, query.Cond)
	if err != nil {
		return selection.Page{}, err
	}
	order := ordering(append(slices.Clip(query.Order), selection.Order{Tag: gen.Catalogue.Lookup(gen.Catalogue.Key)}))
	if request.Body["sort"], err = order.sort(); err != nil {
		return selection.Page{}, err
	}
	if query.After != nil {
		if request.Body["search_after"], err = order.after(*query.After); err != nil {
			return selection.Page{}, err
		}
	}
	if len(request.Indices) == 0 {
		return selection.Page{}, nil
	}
	request.Body["size"] = query.Limit
	request.Body["stored_fields"] = "_none_"
	request.Body["docvalue_fields"] = []string{searchdoc.NumberField}
	results, err := e.search(ctx, request)
	if err != nil {
		return selection.Page{}, err
	}
	found := results[0].Hits
	page := selection.Page{Count: found.Total.Value, Hits: make([]selection.Hit, len(found.Hits))}
	for i, hit := range found.Hits {
		if page.Hits[i], err = order.read(hit); err != nil {
			return selection.Page{}, err
		}
	}
	return page, nil
}

// ordering is a sort whose last level is the key.
type ordering []selection.Order

func (o ordering) sort() ([]object, error) {
	levels := make([]object, len(o))
	for i, level := range o {
		if !level.Tag.Search.Field {
			return nil, selection.Unsupported("%v", toes.NotIndexed(level.Tag, "sort by"))
		}
		how := object{"order": "asc", "missing": "_last"}
		if level.Descending {
			how["order"] = "desc"
		}
		if level.Tag.Storage.Coded() {
			// The number that "_last" stands for differs between the engines.
			how["missing"] = searchdoc.NumbersOf(level.Tag).Last(level.Descending)
		}
		levels[i] = object{searchdoc.Field(level.Tag): how}
	}
	return levels, nil
}

func (o ordering) after(position selection.Position) ([]any, error) {
	values := make([]any, len(o))
	for i, stored := range append(slices.Clip(position.Sort), selection.Stored{Text: position.Key}) {
		switch level := o[i]; {
		case level.Tag.Storage.Coded() && stored.Missing():
			values[i] = searchdoc.NumbersOf(level.Tag).Last(level.Descending)
		case level.Tag.Storage.Coded():
			values[i] = searchdoc.NumbersOf(level.Tag).Of(stored.Code)
		case len(stored.Text) > searchdoc.MaxKeyword:
			return nil, tooLong(level)
		case !stored.Missing() || i == len(o)-1:
			values[i] = stored.Text
		}
	}
	return values, nil
}

var errMalformedHit = errors.New("the search engine returned a product without its number or its place in the order")

func (o ordering) read(hit search.Hit) (selection.Hit, error) {
	numbers := hit.Fields[searchdoc.NumberField]
	var number uint32
	if len(hit.Sort) != len(o) || len(numbers) != 1 || json.Unmarshal(numbers[0], &number) != nil {
		return selection.Hit{}, errMalformedHit
	}
	values := make([]selection.Stored, len(o))
	for i, level := range o {
		var err error
		if level.Tag.Storage.Coded() {
			var written int64
			err = json.Unmarshal(hit.Sort[i], &written)
			values[i].Code = searchdoc.NumbersOf(level.Tag).Code(written)
		} else {
			err = json.Unmarshal(hit.Sort[i], &values[i].Text)
		}
		if err != nil {
			return selection.Hit{}, fmt.Errorf("%w: %w", errMalformedHit, err)
		}
		if len(values[i].Text) > searchdoc.MaxKeyword {
			return selection.Hit{}, tooLong(level)
		}
	}
	last := len(o) - 1
	return selection.Hit{Number: number, Position: selection.Position{Sort: values[:last:last], Key: values[last].Text}}, nil
}

// tooLong refuses a page that touches text which the engine holds abridged.
// All other pages are exact.
func tooLong(level selection.Order) error {
	return selection.Unsupported("the search engine cannot sort values of %q that are longer than %d bytes; leave `engine` out",
		level.Tag.Name, searchdoc.MaxKeyword)
}
