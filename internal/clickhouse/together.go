package clickhouse

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/fault"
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

// Lost reports whether a statement failed because a server did: the one that was asked, or one that it asked in turn.
func Lost(err error) bool { return errors.Is(outageOf(err), fault.ErrUnavailable) }
