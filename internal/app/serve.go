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

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/client"
)

// How long requests may go on once assort is stopping. A command that is cut
// off asks the next owner, so it gets less.
const (
	requestGrace = 5 * time.Second
	commandGrace = 2 * time.Second
	// One of several servers can take longer, as the others answer meanwhile.
	sharedGrace = 20 * time.Second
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

// Serve answers on listener and keeps the schedule until ctx ends. If the
// error is meta.ErrReplaced, a new App can join the servers that went on without this one.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	stopping, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(a.store.Claimed(), stop)()
	// Requests need the background work for as long as they are answered.
	ctx, endWork := context.WithCancel(context.WithoutCancel(ctx))
	defer endWork()

	var work errgroup.Group
	run := func(part func() error) {
		work.Go(func() error {
			if err := part(); err != nil && !errors.Is(err, http.ErrServerClosed) {
				stop()
				return err
			}
			return nil
		})
	}
	run(func() error { return a.work(ctx) })
	server, peers := a.newServer(), a.newServer()
	run(func() error { return server.Serve(listener) })
	if a.fleet != nil {
		run(func() error { return a.fleet.Serve(peers) })
	}
	<-stopping.Done()
	grace := requestGrace
	if a.fleet.Drain() {
		grace = sharedGrace
	}
	drain(server, grace)
	drain(peers, grace)
	endWork()
	a.builder.Close() // the schedule waits for a sweep that only this cuts short
	return errors.Join(work.Wait(), context.Cause(a.store.Claimed()))
}

// work does what every server does in the background and, once this one leads, the jobs too.
func (a *App) work(ctx context.Context) error {
	var work sync.WaitGroup
	defer work.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	work.Go(func() { a.pools.Run(ctx) })
	work.Go(func() { a.olap.KeepWarm(ctx) })
	work.Go(func() { a.upkeep.Run(ctx) })
	if a.fleet != nil {
		work.Go(func() { a.streams.KeepLookups(ctx) })
	}
	if leads, err := a.follow(ctx); !leads {
		return err
	}

	defer a.rollups.Follow()()
	work.Go(func() { a.copies.Run(ctx) })
	work.Go(func() { a.streams.Consume(ctx) })
	work.Go(func() { a.streams.Watch(ctx) })
	// The first sweep needs the search engine, to drop a killed build's indices.
	// A failure to start has been logged, and builds go on without it.
	_, _ = a.search.Client(ctx, true)
	a.builder.RunSchedule(ctx)
	<-ctx.Done()
	return nil
}

// readiness names no address, since anyone may ask.
func (a *App) readiness(db *clickhouse.DB) func(context.Context) error {
	return func(ctx context.Context) error {
		if a.fleet.Draining() {
			return errors.New("this server is stopping")
		}
		if a.store.Confirm(ctx) != nil || a.fleet.Confirm(ctx) != nil {
			return errors.New("the metadata database does not answer")
		}
		if db.Ping(ctx) != nil {
			return errors.New("ClickHouse does not answer")
		}
		if !a.search.hasAnswered(ctx) {
			return errors.New("the search engine has not answered yet")
		}
		return nil
	}
}

// admitCommands serves other processes, and this one's own command, on loopback.
func (a *App) admitCommands(home *folder, self owner) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	a.Endpoint = localEndpoint("http://"+listener.Addr().String(), a.secret)
	server := a.newServer()
	go func() { _ = server.Serve(listener) }() // ends at drain
	a.onStop(func() {
		home.withdraw()
		drain(server, commandGrace)
	})
	self.Endpoint = client.Endpoint{URL: a.Endpoint.URL, Token: a.secret}
	return home.announce(self)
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
