// Package e2e tests the real program as its users drive it: by its commands
// and over HTTP, on real engines.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// program is the binary under test.
var program string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "assort-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "assort")
	build := exec.Command("go", "build", "-o", program, "../cmd/assort")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build assort: %w\n%s", err, output)
	}
	m.Run()
	return nil
}
