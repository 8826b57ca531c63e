package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// How long requests may go on once assort is stopping. A command that is cut
// off asks the next owner, so it gets less.
const (
	requestGrace = 5 * time.Second
	commandGrace = 2 * time.Second
)

// writeTimeout frees a connection whose reader has stalled. It leaves room for
// a long download, or a first request that waits for an engine's install.
const writeTimeout = 30 * time.Minute

// Listen takes the server's port, which is best done before any engine starts.
func Listen(address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("--listen needs HOST:PORT, such as 127.0.0.1:8080, not %q", address)
	}
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the address %s is already in use; stop what listens there, or choose another port with --listen", address)
	}
	return listener, err
}

// URL returns the address at which this machine reaches a listener.
func URL(listener net.Listener) string {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(address.Port)
	}
	return "http://" + listener.Addr().String()
}

// OpenServer starts assort to stay, once any command that has the data folder is done.
func OpenServer(ctx context.Context, options Options) (*App, error) {
	home, _, err := claim(ctx, options, Serving)
	if err != nil {
		return nil, err
	}
	return open(ctx, options, Serving, home)
}

// Serve answers on listener and keeps the schedule until ctx ends.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stopRollups := a.rollups.Follow()
	defer stopRollups()
	defer context.AfterFunc(a.store.Claimed(), func() { cancel(nil) })()
	var work sync.WaitGroup
	work.Go(func() {
		// The first sweep needs the search engine, to drop a killed build's indices.
		// A failure to start has been logged, and builds go on without it.
		_, _ = a.search.Client(ctx, true)
		a.builder.RunSchedule(ctx)
	})
	work.Go(func() { a.pools.Run(ctx) })
	work.Go(func() { a.olap.KeepWarm(ctx) })
	work.Go(func() { a.upkeep.Run(ctx) })
	work.Go(func() { a.copies.Run(ctx) })
	work.Go(func() { a.streams.Consume(ctx) })
	work.Go(func() { a.streams.Watch(ctx) })
	server := a.newServer()
	var failure error
	work.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failure = err
			cancel(err)
		}
	})
	<-ctx.Done()
	drain(server, requestGrace)
	a.builder.Close() // the schedule waits for a sweep that only this cuts short
	work.Wait()
	return errors.Join(failure, context.Cause(a.store.Claimed()))
}

func (a *App) newServer() *http.Server {
	return &http.Server{
		Handler:           a.handler,
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
}

func drain(server *http.Server, grace time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close() // its listener is closed already
	}
}
