// Package breaker stops requests to an engine that keeps failing, so that each
// need not wait to find that out. What to do instead is the caller's business.
package breaker

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/assort-dev/assort/internal/fault"
)

// ErrOpen is the outage that Do reports without trying.
var ErrOpen = fault.Unavailable("it has been failing, and will be tried again shortly")

// errUnjudged stands for an outcome that says nothing about the engine.
var errUnjudged = errors.New("unjudged")

// Breaker guards one engine.
type Breaker struct {
	circuit        *gobreaker.TwoStepCircuitBreaker[struct{}]
	trips, refused atomic.Uint64
}

// New returns a Breaker that opens after so many failures in a row. After each
// rest it lets one request through, and closes if that succeeds. The name is
// public, as a label of the metrics.
func New(name string, failures uint32, rest time.Duration) *Breaker {
	b := &Breaker{}
	b.circuit = gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Name: name, Timeout: rest,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failures },
		IsExcluded:  func(err error) bool { return err != nil && !errors.Is(err, fault.ErrUnavailable) },
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if from == gobreaker.StateClosed {
				b.trips.Add(1)
				slog.Warn("an engine keeps failing, and is passed over until it answers again", "engine", name)
			} else if to == gobreaker.StateClosed {
				slog.Info("an engine answers again", "engine", name)
			}
		},
	})
	return b
}

// Do runs request, or returns ErrOpen. Only a fault.ErrUnavailable is a
// failure, and not even that once ctx has ended. Other errors count neither way.
func (b *Breaker) Do(ctx context.Context, request func() error) error {
	done, err := b.circuit.Allow()
	if err != nil {
		b.refused.Add(1)
		return ErrOpen
	}
	outcome := errUnjudged
	defer func() { done(outcome) }()
	if err = request(); err == nil || ctx.Err() == nil {
		outcome = err
	}
	return err
}

// Open reports whether the engine is resting. It is false while a trial is due.
func (b *Breaker) Open() bool { return b.circuit.State() == gobreaker.StateOpen }

// Stats is a Breaker's state and history.
type Stats struct {
	Name string
	// Open lasts until a trial has succeeded.
	Open           bool
	Trips, Refused uint64
}

// Stats returns the figures as of now.
func (b *Breaker) Stats() Stats {
	return Stats{b.circuit.Name(), b.circuit.State() != gobreaker.StateClosed, b.trips.Load(), b.refused.Load()}
}
