package fleet

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func join(t *testing.T, url string, copyAll func(context.Context) error) *Member {
	t.Helper()
	port, err := Listen(Config{}, "127.0.0.1:0")
	must(t, err)
	t.Cleanup(port.Close)
	store, err := meta.Join(t.Context(), url, meta.Server{Address: port.Address(), PublicKey: port.PublicKey(), TermMs: time.Minute.Milliseconds()})
	must(t, err)
	t.Cleanup(func() { store.Close() })
	return New(Deps{Store: store, Port: port, Copy: copyAll, CopyPeople: copyAll, Log: slog.New(slog.DiscardHandler)})
}

func TestAFollowerThatLacksAChangeWhichItAcknowledgedAnswersNothing(t *testing.T) {
	var (
		broken  atomic.Bool
		running sync.WaitGroup
	)
	url := metatest.Postgres(t, t.TempDir())
	leader := join(t, url, nil)
	follower := join(t, url, func(context.Context) error {
		if broken.Load() {
			return errors.New("the store is away")
		}
		return nil
	})
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		broken.Store(true)
		if err := leader.deps.Store.Write(r.Context(), func(*gorm.DB) error { return nil }); err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(func() { server.Close(); running.Wait() })
	leader.Open()
	running.Go(func() { _ = leader.Serve(server) })
	running.Go(func() { follower.Follow(t.Context()) })
	must(t, follower.CatchUp(t.Context()))

	answer := httptest.NewRecorder()
	must(t, follower.Pass(answer, Passing{Request: httptest.NewRequest(http.MethodPost, "/", nil)}))
	barred := *follower.floor.Load()
	if err := follower.Confirm(t.Context()); answer.Code != http.StatusOK || !errors.Is(err, errBehind) {
		t.Errorf("the change got %d, and the next read %v", answer.Code, err)
	}
	follower.catchUpOrBar(t.Context(), barred.Add(-time.Nanosecond))
	if follower.floor.Load().Before(barred) {
		t.Error("an earlier request, which gave up later, lifted the bar")
	}
	broken.Store(false)
	must(t, follower.CatchUp(t.Context()))
	must(t, follower.Confirm(t.Context()))
}
