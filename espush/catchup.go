package espush

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
)

// CatchUp makes and reconciles the indices of a generation that was planned for
// them and has none. They get names that were never used, so a request that
// still knows of earlier ones cannot read these while they fill.
func (p *Pusher) CatchUp(ctx context.Context, gen *generation.Generation, progress func(docs uint64)) (indices []string, found generation.Reconciliation, err error) {
	// Whatever an earlier try left is of no use, and may be what fills the disk.
	if err := p.Sweep(ctx, gen.Names.Instance, func(build int64) bool { return build != gen.Names.Build }); err != nil {
		return nil, found, err
	}
	own, loaded := *gen, make(chan struct{})
	own.Indices = indexNames(gen, p.client.Config().Prefix, fmt.Sprint("-", time.Now().UnixMilli()))
	close(loaded)
	if err = p.Push(ctx, &own, loaded, progress); err == nil {
		found, err = p.Reconcile(ctx, &own, nil)
	}
	return own.Indices, found, err
}

// Lost reports whether the engine says for certain that one of gen's indices is gone.
func (p *Pusher) Lost(ctx context.Context, gen *generation.Generation) bool {
	ctx, cancel := search.Within(ctx, requestLimit)
	defer cancel()
	// Its answer gives the reason, so a proxy's own 404 is not mistaken for it.
	err := p.client.Do(ctx, esapi.IndicesGetSettingsRequest{Index: gen.Indices, Name: []string{"index.uuid"}}, nil)
	refused, ok := errors.AsType[*search.Error](err)
	return ok && refused.Status == http.StatusNotFound && search.CausedBy(err, "index_not_found_exception")
}
