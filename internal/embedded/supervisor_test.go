package embedded

import (
	"context"
	"errors"
	"os/exec"
	"testing"
	"time"
)

// superviseScript supervises a shell script that never serves.
func superviseScript(t *testing.T, options Options, script string) *supervisor {
	t.Helper()
	held, err := claim(t.Context(), options)
	must(t, err)
	s, err := supervise(options, held, engine{
		name:    "the script",
		command: func(ctx context.Context) *exec.Cmd { return command(ctx, "/bin/sh", "-c", script) },
		probe:   func(context.Context) error { return errors.New("no answer") },
	})
	must(t, err)
	t.Cleanup(func() { must(t, s.Stop()) })
	return s
}

func TestFailedStartIsReportedWithTheEndOfTheLog(t *testing.T) {
	s := superviseScript(t, Options{Dir: t.TempDir(), Log: quiet}, "seq 100000; echo the disk is full >&2; exit 3")
	err := s.Ready(t.Context())
	wantError(t, err, "exit status 3", "the disk is full", "engine.log")
	if len(err.Error()) > 2*tailBytes {
		t.Errorf("the error is %d bytes long", len(err.Error()))
	}
}

func TestFolderInUseIsNotClaimedTwice(t *testing.T) {
	options := Options{Dir: t.TempDir(), Log: quiet}
	s := superviseScript(t, options, "exec sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := claim(ctx, options); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second claim gave %v; want it to wait", err)
	}
	must(t, s.Stop())
	held, err := claim(t.Context(), options)
	must(t, err)
	held.Close()
}
