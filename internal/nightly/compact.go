package nightly

import (
	"context"
	"time"

	"github.com/assort-dev/assort/espush"
)

// compactPoll is how often a server looks for a generation that is yet to be compacted.
const compactPoll = 5 * time.Second

// compactServed shrinks the indices of each generation once it is served,
// until ctx ends. Compacting one that already is costs nothing, so a restart
// needs no record of it.
func (b *Builder) compactServed(ctx context.Context) {
	var done string // the first index
	for sleep(ctx, compactPoll) == nil {
		gen, err := b.deps.Store.Current(ctx)
		if err != nil || len(gen.Indices) == 0 || gen.Indices[0] == done {
			continue
		}
		client := b.readySearch(ctx)
		if client == nil {
			continue
		}
		done = gen.Indices[0]
		if err := espush.New(client, b.deps.DB).Compact(ctx, gen); err != nil && ctx.Err() == nil {
			b.deps.Log.Warn("could not compact the search indices, which stay larger than they need be", "error", err)
		}
	}
}
