package app

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/fleet"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/sqltext"
)

// newCommand describes a process that has a PostgreSQL store to itself, for as long as its command takes.
func newCommand() meta.Server {
	host, _ := os.Hostname() // the rest of the name will do
	return meta.Server{
		Name:  "process " + strconv.Itoa(os.Getpid()) + " on " + host,
		Alone: "it is a command; while servers run, give commands the --data folder of one on its machine, or call the API",
	}
}

// introduce describes this process to the others on a PostgreSQL store. The port is nil unless it can share that with them.
func (a *App) introduce(options Options, role Role, settings *config.Config) (self meta.Server, port *fleet.Port, err error) {
	if self = newCommand(); settings.Metadata.URL == "" || role != Serving {
		self.Version, self.TermMs = options.Version, settings.Servers.Term.Milliseconds()
		return self, nil, nil
	}
	host, _ := os.Hostname()
	_, api, _ := net.SplitHostPort(options.Listen)
	if token := strings.TrimSpace(os.Getenv(TokenVariable)); token != "" {
		settings.Digests[TokenVariable] = config.Digest(token)
	}
	self = meta.Server{
		Name: net.JoinHostPort(host, api), Version: options.Version,
		Settings: settings.Digests, Revision: settings.Servers.Revision, TermMs: settings.Servers.Term.Milliseconds(),
	}
	switch {
	case settings.ClickHouse.Embedded():
		self.Alone = "its ClickHouse is embedded; several servers need clickhouse.addresses"
	case settings.Search.On() && len(settings.Search.URLs) == 0:
		self.Alone = "its search engine is embedded; several servers need search.urls, or `search: {enabled: false}`"
	default:
		if port, err = fleet.Listen(settings.Servers, options.Listen); err == nil {
			a.onStop(port.Close)
			self.Address, self.PublicKey = port.Address(), port.PublicKey()
		}
	}
	return self, port, err
}

// joinFleet readies this server to follow. onPublish may be nil.
func (a *App) joinFleet(options Options, settings *config.Config, port *fleet.Port, onPublish func(*generation.Generation)) {
	served, _ := a.store.Current(context.Background()) // nil before a first build
	a.fleet = fleet.New(fleet.Deps{
		Store: a.store, Port: port, CopyPeople: a.people.Refresh, LocalSecret: a.secret, Log: a.log,
		Recollect: func(key string) []byte { return a.selection.Recollect(key) },
		Copy: func(ctx context.Context) error {
			if err := errors.Join(a.live.CatchUp(ctx), a.pools.Copy(ctx)); err != nil {
				return err
			}
			if gen, _ := a.store.Current(ctx); gen != nil && onPublish != nil && (served == nil || gen.Names != served.Names) {
				served = gen
				onPublish(gen)
			}
			return nil
		},
	})
	go a.announceEdits(options.Config, settings)
}

// announceEdits keeps a server that starts with an edited config from being refused for what this one will read afresh too.
func (a *App) announceEdits(path string, started *config.Config) {
	var read time.Time
	for {
		if file, err := os.Stat(path); err == nil && !file.ModTime().Equal(read) {
			if edited, err := config.Load(path); err == nil {
				a.store.Announce(func(self *meta.Server) { self.Settings = started.DigestsAfter(edited) })
			}
			read = file.ModTime()
		}
		select {
		case <-a.store.Claimed().Done():
			return
		case <-time.After(meta.Beat / 2):
		}
	}
}

// follow returns true once this server leads, which may be at once.
func (a *App) follow(ctx context.Context) (leads bool, err error) {
	if a.fleet.Leading() {
		return true, nil
	}
	watching, stop := context.WithCancel(ctx)
	var watch sync.WaitGroup
	watch.Go(func() { a.rollups.Watch(watching) })
	leads = a.fleet.Follow(ctx)
	stop()
	watch.Wait()
	if !leads {
		return false, nil
	}
	if err := a.takeUp(ctx); err != nil {
		return false, errors.Join(meta.ErrReplaced, err) // so that another can try
	}
	return true, nil
}

// takeUp clears away what the process before this one left half done, and begins to take changes.
// Those are held meanwhile, so each wait for ClickHouse ends after a term.
func (a *App) takeUp(ctx context.Context) error {
	if err := a.store.ClearUp(ctx, a.endOrphans); err != nil {
		a.log.Warn("could not end the inserts that the last leader left running in ClickHouse", "error", err)
	}
	if err := a.builder.Recover(ctx); err != nil {
		return err
	}
	if a.fleet != nil {
		preparing, cancel := context.WithTimeout(ctx, a.store.Term())
		defer cancel()
		a.streams.Prepare(preparing)
		a.fleet.Open()
		a.log.Info("leading")
	}
	return nil
}

// endOrphans keeps a dead or frozen leader's inserts from landing among this one's.
// Those into live tables and lookups may be any server's, and do no harm.
func (a *App) endOrphans(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, a.store.Term())
	defer cancel()
	return a.db.EachUp(ctx, func(ctx context.Context, on *clickhouse.DB) error {
		return on.Exec(ctx, "KILL QUERY WHERE query_kind = 'Insert' AND position(query, "+sqltext.String("_"+a.store.Instance())+
			") > 0 AND NOT match(query, '^INSERT INTO \\\\S*(_day_live|lookup)') SYNC")
	})
}
