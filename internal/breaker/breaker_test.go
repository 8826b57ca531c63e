package breaker

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

func TestOnlyOutagesOpenABreakerAndOneSuccessClosesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, down := New("engine", 2, time.Minute), fault.Unavailable("down")
		try := func(ctx context.Context, outcome, want error) {
			t.Helper()
			if err := b.Do(ctx, func() error { return outcome }); !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
		}
		gone, leave := context.WithCancel(t.Context())
		leave()
		for range 3 {
			try(gone, down, down)
			try(t.Context(), fault.ErrInvalid, fault.ErrInvalid)
		}
		try(t.Context(), down, down)
		try(t.Context(), down, down)
		try(t.Context(), nil, ErrOpen)

		time.Sleep(time.Minute + 1)
		try(t.Context(), fault.ErrInvalid, fault.ErrInvalid)
		try(t.Context(), down, down)
		try(t.Context(), nil, ErrOpen)

		time.Sleep(time.Minute + 1)
		try(t.Context(), nil, nil)
		if got, want := b.Stats(), (Stats{Name: "engine", Trips: 1, Refused: 2}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
