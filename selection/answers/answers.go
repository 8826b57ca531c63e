// Package answers keeps whole answers by generation and request, within a
// number of bytes, and runs identical requests in flight once.
//
// A generation never changes, so nothing is ever invalidated: old answers
// simply lose their place to new ones.
package answers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"github.com/assort-dev/assort/internal/fault"
)

// Store holds answers of one type.
type Store[A any] struct {
	kept    *otter.Cache[string, A]
	flights singleflight.Group
}

// New returns a store of at most maxBytes, as size estimates them.
func New[A any](maxBytes uint64, size func(A) int) *Store[A] {
	const entryBytes = 512
	return &Store[A]{kept: otter.Must(&otter.Options[string, A]{
		MaximumWeight: maxBytes,
		Weigher: func(key string, answer A) uint32 {
			return uint32(min(int64(entryBytes+len(key)+size(answer)), math.MaxUint32))
		},
	})}
}

var errAbandoned = errors.New("the caller that was computing the answer left")

// Get returns the stored answer to a request, or computes and stores it.
// Errors are not stored.
func (s *Store[A]) Get(ctx context.Context, build int64, request any, compute func(context.Context) (A, error)) (A, error) {
	var none A
	encoded, err := json.Marshal([2]any{build, request})
	if err != nil {
		return none, fault.Invalid("read the request: %w", err)
	}
	key := string(encoded)
	for ctx.Err() == nil {
		if answer, ok := s.kept.GetIfPresent(key); ok {
			return answer, nil
		}
		// The work stops when its caller leaves, as someone who is typing does
		// all the time. Any others that were waiting for it start it again.
		select {
		case <-ctx.Done():
		case result := <-s.flights.DoChan(key, func() (any, error) { return s.fill(ctx, key, compute) }):
			if !errors.Is(result.Err, errAbandoned) {
				answer, _ := result.Val.(A)
				return answer, result.Err
			}
		}
	}
	return none, context.Cause(ctx)
}

func (s *Store[A]) fill(ctx context.Context, key string, compute func(context.Context) (A, error)) (answer A, err error) {
	// This goroutine is out of reach of the HTTP server's own recovery.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if answer, ok := s.kept.GetIfPresent(key); ok {
		return answer, nil // a flight landed since the caller looked
	}
	switch answer, err = compute(ctx); {
	case err == nil:
		s.kept.Set(key, answer)
	case ctx.Err() != nil:
		err = errAbandoned
	}
	return answer, err
}

// Size estimates the bytes that a row, or one value of it, keeps alive.
func Size(value any) int {
	const (
		boxBytes  = 24
		mapBytes  = 320
		slotBytes = 64
	)
	size := boxBytes
	switch value := value.(type) {
	case string:
		size += len(value)
	case json.Number:
		size += len(value)
	case []string:
		for _, item := range value {
			size += boxBytes + len(item)
		}
	case map[string]any:
		size += mapBytes
		for _, cell := range value {
			size += slotBytes + Size(cell)
		}
	}
	return size
}
