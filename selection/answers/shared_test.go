package answers

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// startRedis starts a server on a port of loopback, for this test alone.
func startRedis(t *testing.T, port string) *exec.Cmd {
	program, err := exec.LookPath("redis-server")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("there is no redis-server; run make test")
	}
	server := exec.CommandContext(t.Context(), program, "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", "secret", "--dir", t.TempDir())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test kills it
	return server
}

func TestServersShareAnswersAndDoWithoutWhenTheyCannot(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	server := startRedis(t, port)

	type answer map[string]any
	const digits = json.Number("12345678901234567890.10")
	open := func(scope string) *Store[answer] {
		shared, err := NewShared(SharedConfig{"redis://:secret@127.0.0.1:" + port}, func(context.Context, int64) (string, error) { return scope, nil }, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = shared.Close() })
		store := New(1<<20, func(answer) int { return 0 })
		store.Share(shared)
		return store
	}
	computes := func(store *Store[answer], build int64, request string) (computed bool) {
		store.shared.failed.Store(0) // rather than wait out its rest
		got, err := store.Get(t.Context(), build, request, func(context.Context) (answer, error) { computed = true; return answer{"sum": digits}, nil })
		if err != nil || got["sum"] != digits {
			t.Fatalf("got %v, %v", got, err)
		}
		return computed
	}
	one, other, tries := open("shop"), open("shop"), 0
	shares := func() string {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			tries++
			request := fmt.Sprint(tries)
			for computes(one, 1, request); len(one.shared.writes) > 0; {
				time.Sleep(time.Millisecond)
			}
			if !computes(other, 1, request) {
				return request
			}
		}
		t.Fatal("no answer was shared")
		return ""
	}
	if request := shares(); !computes(other, 2, request) || !computes(open("another shop"), 1, request) {
		t.Error("an answer was shared across builds or shops")
	}
	for _, signal := range []os.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		if err := server.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		for before := other.Stats().SharedFailures; other.Stats().SharedFailures == before; {
			tries++
			computes(other, 1, fmt.Sprint(tries))
		}
	}
	_ = server.Wait() // it was killed
	startRedis(t, port)
	shares()
}

func TestABadAddressIsNotRepeated(t *testing.T) {
	if err := (SharedConfig{"http://:secret@host"}).Validate(); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
