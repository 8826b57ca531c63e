package api

import (
	"context"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/selection/similar"
	"github.com/assort-dev/assort/selection/target"
)

func (s *server) routeSuggestions() {
	route(s, operation(auth.ReadCatalogue, http.MethodPost, "/similar", "find-similar", "Describe some products by a rule, and list others like them"),
		func(ctx context.Context, in *jsonBody[similar.SimilarRequest]) (*similar.Suggestion, error) {
			return similar.Find(ctx, s.Selection, in.Body)
		})
	route(s, operation(auth.ReadCatalogue, http.MethodPost, "/target", "find-threshold", "Find the threshold that yields about a number of products"),
		func(ctx context.Context, in *jsonBody[target.TargetRequest]) (*target.Advice, error) {
			return target.Find(ctx, s.Selection, in.Body)
		})
}
