package embedded

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var quiet = slog.New(slog.DiscardHandler)

// needEngines keeps a plain `go test` from downloading a gigabyte unasked.
func needEngines(t *testing.T) {
	t.Helper()
	if os.Getenv("ASSORT_TEST_CLICKHOUSE") == "" && os.Getenv("CI") != "true" {
		t.Skip("this installs and starts real engines; run make test")
	}
}

// awkwardOptions names a folder that is hard on XML, YAML and shells, below a private one.
func awkwardOptions(t *testing.T) Options {
	t.Helper()
	home := filepath.Join(t.TempDir(), "home")
	must(t, os.Mkdir(home, 0o700))
	return Options{Dir: filepath.Join(home, `Zoë's "R&D", <数据> #1`), Log: quiet}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v; want one that says %q", err, part)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ended counts a zombie too, as a container may have no process that reaps orphans.
func ended(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Contains(string(stat), ") Z ") || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

// killAndAwaitRestart kills an engine outright and waits until another serves.
func killAndAwaitRestart(t *testing.T, s *supervisor) {
	t.Helper()
	old := s.PID()
	must(t, syscall.Kill(old, syscall.SIGKILL))
	eventually(t, "a new process is launched", func() bool { return s.PID() != old })
	must(t, s.Ready(t.Context()))
}
