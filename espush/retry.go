package espush

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/search"
)

const (
	firstPause = 50 * time.Millisecond
	longPause  = 5 * time.Second

	// How long the engine may take over a request, and over one that goes through a whole index.
	requestLimit = 3 * time.Minute
	indexLimit   = 3 * time.Hour
)

// retry repeats try, with growing pauses, while the engine is unavailable and
// patience lasts. Each try may take up to limit.
func (p *Pusher) retry(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	once := func() error {
		ctx, cancel := search.Within(ctx, limit)
		defer cancel()
		return try(ctx)
	}
	err := once()
	deadline := time.Now().Add(p.patience)
	for wait := firstPause; errors.Is(err, fault.ErrUnavailable); wait = min(2*wait, longPause) {
		if time.Now().After(deadline) {
			return fmt.Errorf("gave up after %s: %w", p.patience, err)
		}
		if err := pause(ctx, wait/2+rand.N(wait)); err != nil {
			return err
		}
		err = once()
	}
	return err
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
