package embedded

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
)

// bareMachine empties the cache and the PATH, and returns the folder that is both.
func bareMachine(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("ASSORT_CACHE", dir)
	t.Setenv("PATH", dir)
	return dir
}

func TestMissingInstallerIsNamed(t *testing.T) {
	bareMachine(t)
	_, err := StartClickHouse(t.Context(), awkwardOptions(t))
	wantError(t, err, "npm", "install Node.js")

	_, err = StartSearch(t.Context(), awkwardOptions(t))
	wantError(t, err, "micromamba, mamba or conda")
	if !errors.Is(err, ErrNoSearchEngine) {
		t.Errorf("%v is not ErrNoSearchEngine", err)
	}
}

func TestFailedSearchInstallIsRemembered(t *testing.T) {
	dir := bareMachine(t)
	must(t, os.WriteFile(filepath.Join(dir, "conda"), []byte("#!/bin/sh\necho try >> tries; echo the network is down; exit 1\n"), 0o700))
	wantTries := func(want int) error {
		t.Helper()
		_, failure := StartSearch(t.Context(), awkwardOptions(t))
		wantError(t, failure, ErrNoSearchEngine.Error(), "the network is down")
		tries, err := os.ReadFile(filepath.Join(dir, "tries"))
		must(t, err)
		if got := strings.Count(string(tries), "try"); got != want {
			t.Fatalf("the installer ran %d times; want %d", got, want)
		}
		return failure
	}
	wantError(t, wantTries(1), "to retry now")
	_, advice, _ := strings.Cut(wantTries(1).Error(), "to retry now, remove ")
	note, _, _ := strings.Cut(advice, ": ")
	must(t, os.Remove(note))
	wantError(t, wantTries(2), "to retry now")
}

func TestInterruptedSearchInstallIsNotAMissingEngine(t *testing.T) {
	dir := bareMachine(t)
	must(t, os.WriteFile(filepath.Join(dir, "conda"), []byte("#!/bin/sh\n: > started; exec /bin/sleep 600\n"), 0o700))
	ctx, cancel := context.WithCancel(t.Context())
	options, result := awkwardOptions(t), make(chan error, 1)
	go func() {
		_, err := StartSearch(ctx, options)
		result <- err
	}()
	eventually(t, "the installer runs", func() bool {
		_, err := os.Stat(filepath.Join(dir, "started"))
		return err == nil
	})
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) || errors.Is(err, ErrNoSearchEngine) {
		t.Errorf("got %v; want only a cancellation", err)
	}
	if notes, _ := filepath.Glob(filepath.Join(dir, "*.failed")); len(notes) > 0 {
		t.Errorf("it was remembered as a failure in %s", notes)
	}
}

func TestConcurrentInstallsFillACleanFolderOnce(t *testing.T) {
	bareMachine(t)
	interrupted, err := locate("Engine", "1", quiet)
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(interrupted.dir, "half-written"), 0o700))

	var fills atomic.Int32
	var group errgroup.Group
	for range 8 {
		in := *interrupted
		group.Go(func() error {
			return in.ensure(t.Context(), func() error {
				fills.Add(1)
				return os.Mkdir(in.dir, 0o700) // fails unless the leftovers are gone
			})
		})
	}
	must(t, group.Wait())
	if fills.Load() != 1 {
		t.Errorf("the folder was filled %d times", fills.Load())
	}
}
