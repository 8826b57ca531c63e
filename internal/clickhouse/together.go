package clickhouse

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Together does work on each of the servers, on so many at a time. The first
// failure ends the rest, and its error names its server.
func Together(ctx context.Context, nodes []Node, atOnce int, work func(context.Context, Node) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, node := range nodes {
		group.Go(func() error { return node.Wrap(work(ctx, node)) })
	}
	return group.Wait()
}
