// Package embedded installs ClickHouse and OpenSearch and runs them as child
// processes on loopback.
//
// An engine is installed once into the user's cache folder, restarted if it
// dies, and ends when this process ends, however that happens. Talking to a
// running engine is the job of other packages.
package embedded

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
)

const loopback = "127.0.0.1"

// Options says where one engine lives.
type Options struct {
	// Dir holds this engine's data, settings and log, and nothing else.
	// It is created if missing.
	Dir string
	// Log hears of installs and restarts. Nil means slog.Default().
	Log *slog.Logger
}

// resolve fills in the defaults and creates the folder.
func (o Options) resolve(mode os.FileMode) (Options, error) {
	if o.Dir == "" {
		return o, errors.New("no folder was given for the engine's data")
	}
	if o.Log == nil {
		o.Log = slog.Default()
	}
	var err error
	o.Dir, err = makeFolder(o.Dir, mode)
	return o, err
}

// makeFolder returns a folder's absolute path, free of symlinks. A missing one
// is created with exactly the given mode, whatever the umask.
func makeFolder(path string, mode os.FileMode) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		if err := os.MkdirAll(path, mode); err != nil {
			return "", err
		}
		if err := os.Chmod(path, mode); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(path)
}

// FreePorts picks distinct ports below those that the system hands out, since an
// engine takes seconds to listen and any new socket could be given one meanwhile.
func FreePorts(n int) (ports []int, err error) {
	const first, count, tries = 20_000, 10_000, 100
	for range tries {
		var listener *net.TCPListener
		port := first + rand.IntN(count)
		if listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback), Port: port}); err != nil {
			continue
		}
		defer listener.Close()
		if ports = append(ports, port); len(ports) == n {
			return ports, nil
		}
	}
	return nil, fmt.Errorf("find a free port from %d to %d: %w", first, first+count-1, err)
}
