package answers

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

func newStore() *Store[string] { return New(1<<20, func(answer string) int { return len(answer) }) }

func TestAnswersAreKeptByGenerationAndRequest(t *testing.T) {
	store, runs := newStore(), 0
	for _, ask := range []struct {
		build   int64
		request string
		runs    int
	}{{1, "a", 1}, {1, "a", 1}, {1, "b", 2}, {2, "a", 3}, {1, "a", 3}} {
		answer, err := store.Get(t.Context(), ask.build, ask.request, func(context.Context) (string, error) {
			runs++
			return ask.request, nil
		})
		if err != nil || answer != ask.request || runs != ask.runs {
			t.Fatalf("%+v: got %q, %v after %d runs", ask, answer, err, runs)
		}
	}
}

func TestFailuresAreReportedAndNotKept(t *testing.T) {
	store, failure := newStore(), errors.New("engine down")
	if _, err := store.Get(t.Context(), 1, "a", func(context.Context) (string, error) { return "", failure }); !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
	if _, err := store.Get(t.Context(), 1, "a", func(context.Context) (string, error) { panic("bug") }); err == nil || !strings.Contains(err.Error(), "bug") {
		t.Errorf("a panic gave %v", err)
	}
	if answer, err := store.Get(t.Context(), 1, "a", func(context.Context) (string, error) { return "up", nil }); answer != "up" {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestTheStoreKeepsToItsBytes(t *testing.T) {
	store := newStore()
	for request := range 100 {
		if _, err := store.Get(t.Context(), 1, request, func(context.Context) (string, error) { return strings.Repeat("x", 100<<10), nil }); err != nil {
			t.Fatal(err)
		}
	}
	store.kept.CleanUp()
	if kept := store.kept.EstimatedSize(); kept == 0 || kept > 10 {
		t.Errorf("1 MiB holds %d answers of 100 KiB", kept)
	}
}

func TestRequestsInFlightRunOnceAndOutliveTheFirstCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, runs, release := newStore(), make(chan bool, 10), make(chan struct{})
		compute := func(ctx context.Context) (string, error) {
			runs <- true
			select {
			case <-ctx.Done():
				return "", ctx.Err()
			case <-release:
				return "answer", nil
			}
		}
		first, leave := context.WithCancel(t.Context())
		var callers sync.WaitGroup
		callers.Go(func() {
			if _, err := store.Get(first, 1, "a", compute); !errors.Is(err, context.Canceled) {
				t.Errorf("the caller that left got %v", err)
			}
		})
		synctest.Wait()
		for range 5 {
			callers.Go(func() {
				if answer, err := store.Get(t.Context(), 1, "a", compute); answer != "answer" {
					t.Errorf("a caller that stayed got %q, %v", answer, err)
				}
			})
		}
		if synctest.Wait(); len(runs) != 1 {
			t.Errorf("six callers started %d runs", len(runs))
		}
		leave()
		if synctest.Wait(); len(runs) != 2 {
			t.Errorf("after the first left there were %d runs, want 2", len(runs))
		}
		close(release)
		callers.Wait()
	})
}
