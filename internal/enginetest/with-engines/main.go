// Command with-engines runs a command against fresh embedded engines:
//
//	go run ./internal/enginetest/with-engines go test ./...
//
// It names the engines to package enginetest, stops them afterwards, and exits
// with the command's code.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: with-engines COMMAND [ARGUMENT...]")
		os.Exit(2)
	}
	err := run(os.Args[1], os.Args[2:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "with-engines:", err)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		os.Exit(exit.ExitCode())
	}
	os.Exit(1)
}

func run(program string, args []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "assort-engines-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	search, err := embedded.StartSearch(ctx, embedded.Options{Dir: filepath.Join(dir, "search")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, search.Stop()) }()
	clickHouse, err := embedded.StartClickHouse(ctx, embedded.Options{Dir: filepath.Join(dir, "clickhouse")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clickHouse.Stop()) }()
	postgres, stopPostgres, err := metatest.Start(ctx)
	if err == nil {
		defer stopPostgres()
	} else if !errors.Is(err, metatest.ErrNotInstalled) { // the tests that need it say so
		return err
	}
	if err := search.Ready(ctx); err != nil {
		return err
	}

	server := url.URL{Scheme: "clickhouse", User: url.UserPassword(clickHouse.User, clickHouse.Password), Host: clickHouse.Address}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), enginetest.ClickHouseVariable+"="+server.String(), enginetest.SearchVariable+"="+search.URL,
		metatest.ServerVariable+"="+postgres)
	return cmd.Run()
}
