package embedded

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"

	"github.com/creack/pty"
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// hostName, as a process's first argument, makes it host ClickHouse.
const hostName = "assort-clickhouse"

// Taking over here spares every program and test that starts ClickHouse a hook
// of its own. It also keeps ClickHouse on the main thread, with its large stack.
func init() {
	if len(os.Args) != 3 || os.Args[0] != hostName {
		return
	}
	_ = os.WriteFile("/proc/self/comm", []byte("clickhouse"), 0) // for top, where there is a /proc
	if err := host(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// self is a path to this program. On Linux it stays valid, and the same
// version, after the program's file is replaced or removed.
func self() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// host serves ClickHouse from chDB's library until SIGTERM.
//
// The library is clickhouse-local, which has no server mode. It runs boot.sql,
// which opens the port, and then serves clients while it waits for more queries
// from a pipe that stays empty. Unless it believes a person is at a terminal,
// one wrong password or reset connection aborts it, so it gets a pty as input.
func host(library, dir string) error {
	terminal, tty, err := pty.Open()
	if err != nil {
		return fmt.Errorf("open a pty: %w", err)
	}
	if err := unix.Dup2(int(tty.Fd()), unix.Stdin); err != nil {
		return fmt.Errorf("attach the pty: %w", err)
	}
	tty.Close()
	queries, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer queries.Close()

	signal.Ignore(unix.SIGPIPE) // The log is a pipe to the parent, which may be gone.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, unix.SIGTERM)
	go func() {
		<-stop
		feed.Close()
		terminal.Close()
	}()

	return runLibrary(library, "clickhouse", "--config-file="+filepath.Join(dir, "config.xml"),
		"--log-level=warning", "--logger.console", "--interactive",
		"--queries-file", filepath.Join(dir, "boot.sql"), fmt.Sprint("/dev/fd/", queries.Fd()))
}

func runLibrary(library string, args ...string) error {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return fmt.Errorf("load ClickHouse: %w; if the file is damaged, remove its folder from assort's cache", err)
	}
	var (
		handleSignals func(enabled int32)
		run           func(argc int32, argv **byte) uintptr
		errorOf       func(result uintptr) string
	)
	purego.RegisterLibFunc(&handleSignals, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&run, handle, "chdb_query_cmdline")
	purego.RegisterLibFunc(&errorOf, handle, "chdb_result_error")

	argv := make([]*byte, len(args)+1)
	for i, arg := range args {
		if argv[i], err = unix.BytePtrFromString(arg); err != nil {
			return err
		}
	}
	defer runtime.KeepAlive(argv)
	handleSignals(0)
	if text := errorOf(run(int32(len(args)), &argv[0])); text != "" {
		return errors.New(text)
	}
	return nil
}
