package lanes

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

func TestAFullHeavyLaneRefusesAndDelaysNothingElse(t *testing.T) {
	l, heavy := New(Config{Light: 1, Heavy: 1, Queue: 1}), With(t.Context(), Heavy)
	enter := func(ctx context.Context, result chan<- error) {
		leave, err := l.Enter(ctx)
		if err == nil {
			leave()
		}
		result <- err
	}
	queue := func(ctx context.Context) chan error {
		result := make(chan error, 1)
		go enter(ctx, result)
		for l.Stats(Heavy).Waiting == 0 {
			runtime.Gosched()
		}
		return result
	}
	leave, err := l.Enter(heavy)
	if err != nil {
		t.Fatal(err)
	}
	leaving, cancel := context.WithCancel(heavy)
	waiting := queue(leaving)
	_, err = l.Enter(heavy)
	if refusal, ok := errors.AsType[*fault.WaitError](err); !ok || refusal.Wait < time.Second {
		t.Errorf("past the queue: %v", err)
	}
	for _, ctx := range []context.Context{With(t.Context(), Light), t.Context()} {
		result := make(chan error, 1)
		if enter(ctx, result); <-result != nil {
			t.Errorf("lane %q was refused", Of(ctx))
		}
	}
	if cancel(); !errors.Is(<-waiting, context.Canceled) {
		t.Error("a caller that left was not let go")
	}
	waiting = queue(heavy)
	if leave(); <-waiting != nil {
		t.Error("the next in the queue was not let in")
	}
	if stats := l.Stats(Heavy); stats.Admitted != 2 || stats.Refused != 1 || stats.Running+stats.Waiting != 0 {
		t.Errorf("stats: %+v", stats)
	}
}
