// Package answers keeps whole answers by generation and request, within a
// number of bytes, and runs identical requests in flight once. Servers may
// share them through Redis or Valkey.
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
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/assort-dev/assort/internal/fault"
)

// Store holds answers of one type.
type Store[A any] struct {
	kept    *otter.Cache[string, A]
	flights sync.Map // of *flight[A], by key
	shared  *Shared  // nil for none

	fromMemory, fromFlight, fromShared, computed atomic.Uint64
}

// Share has the store look in, and add to, a shared cache. Answers must survive being written as JSON.
func (s *Store[A]) Share(shared *Shared) { s.shared = shared }

// Stats counts requests by where their answers came from.
type Stats struct {
	Kept, Joined, Shared, Computed uint64
	SharedFailures                 uint64
	Bytes                          uint64 // held now
}

// Stats returns the counts so far.
func (s *Store[A]) Stats() Stats {
	stats := Stats{Kept: s.fromMemory.Load(), Joined: s.fromFlight.Load(), Shared: s.fromShared.Load(), Computed: s.computed.Load(), Bytes: s.kept.WeightedSize()}
	if s.shared != nil {
		stats.SharedFailures = s.shared.failures.Load()
	}
	return stats
}

// flight is a request that its first caller is computing. That spares it a
// goroutine of its own, whose start would cost as much as a quick answer.
type flight[A any] struct {
	landed chan struct{}
	answer A
	err    error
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
			s.fromMemory.Add(1)
			return answer, nil
		}
		found, joined := s.flights.LoadOrStore(key, &flight[A]{landed: make(chan struct{})})
		f := found.(*flight[A])
		if !joined {
			f.answer, f.err = s.fill(ctx, build, key, compute)
			s.flights.Delete(key)
			close(f.landed)
		} else {
			s.fromFlight.Add(1)
		}
		// The work stops when its caller leaves, as someone who is typing does
		// all the time. Any others that were waiting for it start it again.
		select {
		case <-ctx.Done():
		case <-f.landed:
			if !errors.Is(f.err, errAbandoned) {
				return f.answer, f.err
			}
		}
	}
	return none, context.Cause(ctx)
}

func (s *Store[A]) fill(ctx context.Context, build int64, key string, compute func(context.Context) (A, error)) (answer A, err error) {
	// Others may be waiting, so even a panic must land the flight.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if answer, ok := s.kept.GetIfPresent(key); ok {
		return answer, nil // a flight landed since the caller looked
	}
	name := s.shared.name(ctx, build, key)
	if name != "" && s.shared.get(ctx, name, &answer) {
		s.fromShared.Add(1)
		s.kept.Set(key, answer)
		return answer, nil
	}
	s.computed.Add(1)
	switch answer, err = compute(ctx); {
	case err == nil:
		if s.kept.Set(key, answer); name != "" {
			s.shared.put(name, answer)
		}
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
