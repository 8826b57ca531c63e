package app

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

func TestNewcomerAsksWaitsOrIsRefused(t *testing.T) {
	waits := context.DeadlineExceeded
	for _, test := range []struct {
		name         string
		owner, guest Role
		want         error // nil if it is told to ask the owner
	}{
		{"a reader asks another reader", Reading, Reading, nil},
		{"a release asks a running build", Building, Changing, nil},
		{"a build asks a server", Serving, Building, nil},
		{"a build does not entrust itself to a reader", Reading, Building, waits},
		{"a build waits for another", Building, Building, waits},
		{"a server waits for a command", Reading, Serving, waits},
		{"a second server is refused", Serving, Serving, fault.ErrConflict},
	} {
		t.Run(test.name, func(t *testing.T) {
			options := Options{Data: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
			home, _, err := claim(t.Context(), options, test.owner)
			if err != nil {
				t.Fatal(err)
			}
			if err := home.announce(owner{Role: test.owner}); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			defer cancel()
			if second, other, err := claim(ctx, options, test.guest); second != nil || !errors.Is(err, test.want) || (other == nil) == (err == nil) {
				t.Errorf("got %v, %v, %v; want the error %v", second, other, err, test.want)
			}

			// An owner that is killed leaves its note, but not its lock.
			if err := home.lock.Close(); err != nil {
				t.Fatal(err)
			}
			heir, _, err := claim(t.Context(), options, test.guest)
			if heir == nil {
				t.Fatalf("the folder was not taken over: %v", err)
			}
			defer heir.lock.Close()
		})
	}
}
