package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/selection"
)

// TagPath is the part of a route that names a tag.
type TagPath struct {
	Escaped string `path:"name" doc:"The tag's name, percent-encoded."`
}

func (p TagPath) name() (string, error) {
	name, err := url.PathUnescape(p.Escaped)
	if err != nil {
		return "", fault.Invalid("the tag's name: %w", err)
	}
	return name, nil
}

type valuesInput struct {
	TagPath
	Text  string `query:"text" doc:"Keep the values that hold this text, in any letter case."`
	Rule  string `query:"rule" doc:"Count only the products that match this rule."`
	Limit int    `query:"limit" doc:"20 by default, 1,000 at most."`
}

func (s *server) routeTags() {
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/tags", "list-tags", "List the tags being served"),
		func(ctx context.Context, _ *struct{}) (*selection.TagList, error) { return s.Selection.Tags(ctx) })
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/tags/{name}", "get-tag", "Describe a tag and its values"),
		func(ctx context.Context, in *TagPath) (*selection.TagDetail, error) {
			name, err := in.name()
			if err != nil {
				return nil, err
			}
			return s.Selection.TagDetail(ctx, name)
		})
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/tags/{name}/values", "list-tag-values", "Suggest values of a tag"),
		func(ctx context.Context, in *valuesInput) (*selection.ValueList, error) {
			name, err := in.name()
			if err != nil {
				return nil, err
			}
			return s.Selection.Values(ctx, selection.ValuesRequest{Tag: name, Text: in.Text, Rule: in.Rule, Limit: in.Limit})
		})
}
