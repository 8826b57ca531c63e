// Package app puts assort together: it takes a data folder, starts the engines,
// wires the packages to the API, and stops it all again.
//
// One process owns a data folder at a time, and every other command is its
// client. What the commands print is the business of cmd/assort.
package app

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/assort-dev/assort/ingest"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/backup"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/doctor"
	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/fleet"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/advisor"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/pool/proposals"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/selection/upkeep"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/web/api"
	"github.com/assort-dev/assort/widetable/locate"
)

// App is assort, running in the process that owns the data folder.
type App struct {
	// Endpoint is where this process's own command reaches it.
	Endpoint client.Endpoint

	log       *slog.Logger
	handler   http.Handler
	store     *meta.Store
	fleet     *fleet.Member // nil unless it can share the store
	db        *clickhouse.DB
	builder   *nightly.Builder
	copies    *copies.Set
	streams   *ingest.Service
	live      *live.Service
	upkeep    *upkeep.Keeper // nil unless serving
	selection *selection.Service
	olap      *olap.Service
	rollups   *rollup.Store // nil unless serving
	pools     *pool.Service
	search    *searchHost
	people    *people.Directory
	secret    string // admits commands that can read the data folder
	stops     []func() error
}

// open starts assort in a folder that it then owns until Close.
func open(ctx context.Context, options Options, role Role, home *folder) (*App, error) {
	a := &App{log: options.Log, secret: rand.Text()}
	a.onClose(home.lock.Close)
	if err := a.wire(ctx, options, role, home); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) wire(ctx context.Context, options Options, role Role, home *folder) error {
	settings, err := config.Load(options.Config)
	if err != nil {
		return err
	}
	a.onStop(paceCollector())

	self, port, err := a.introduce(options, role, settings)
	if err != nil {
		return err
	}
	store, err := openStore(ctx, settings, home, self)
	if err != nil {
		return err
	}
	a.store = store
	a.onClose(store.Close)
	if err := a.openPeople(ctx, settings.Access, store); err != nil {
		return err
	}

	alerts := webhook.Receiver{URL: settings.Nightly.Builds.Webhook, Secret: settings.Nightly.Builds.WebhookSecret}
	webhooks, err := webhook.Start(ctx, store, alerts, a.log)
	if err != nil {
		return err
	}
	a.onStop(webhooks.Close)

	if a.search, err = newSearchHost(settings.Search, embedded.Options{Dir: home.file("search"), Log: a.log}); err != nil {
		return err
	}
	a.onClose(a.search.stop)
	if role >= Building {
		a.search.start()
	}

	settings.ClickHouse.Gate = store.Fence
	db, err := a.openClickHouse(ctx, settings.ClickHouse, home.file("clickhouse"))
	if err != nil {
		return err
	}
	db.Lanes, db.QueryMemory = lanes.New(settings.Queries.Config), int64(settings.Queries.Memory)

	if err := nightly.CheckLayout(ctx, store, db); err != nil {
		return err
	}
	if err := a.keepCopies(ctx, store, db, role); err != nil {
		return err
	}

	governor := headroom.New(settings.Throttle, db, settings.ClickHouse.Embedded())
	a.db, a.copies.Headroom = db, governor
	a.live = live.New(live.Deps{Config: settings.Live, Store: store, DB: db, Log: a.log})
	a.onStop(a.live.Close)
	if role == Serving {
		if err := a.live.Start(); err != nil {
			return err
		}
	}

	a.streams, err = ingest.New(settings.Streams, ingest.Deps{
		Store: store, DB: db, Apply: a.live.Apply, Zone: settings.Timezone.Location, Log: a.log,
		Finder: locate.Finder{Base: settings.Base, S3: settings.Table.S3, Scratch: home.file("incoming")},
	})
	if err != nil {
		return err
	}

	engines := selection.Deps{Generations: store, DB: db}
	building := nightly.Deps{
		Headroom: governor, Brief: role != Serving,
		Store: store, DB: db, SearchConfig: settings.Search, Reload: options.readSources,
		Base: settings.Base, Scratch: home.file("scratch"), Zone: settings.Timezone.Location, Log: a.log,
	}
	if settings.Search.On() {
		building.Search = a.search.Client
	}
	// A command would be gone before its cache had paid for the filling.
	var cache *columns.Cache
	if role == Serving && settings.Cache.Size > 0 {
		cache = columns.New(settings.Cache.Config, db)
		cache.Headroom = governor
		a.onStop(cache.Close)
		engines.Cache, building.OnPublish = cache, cache.Warm
	}

	a.readLive(&engines, cache, role, settings.Search.On())

	reader := selection.NewReader(db, engines.Cache)
	reader.UseLiveTable(engines.LiveTable)
	engines.Reader = reader
	if cache != nil {
		startWarming(ctx, cache, reader, store)
	}
	snapshots := snapshot.New(snapshot.Deps{Meta: store, DB: db, Reader: reader, Scratch: building.Scratch})
	building.Snapshots = snapshots
	proposed := proposals.Source{Store: store, Reader: reader}
	a.pools, err = pool.New(settings.Pools, pool.Deps{
		Proposals: proposed,
		Store:     store, Reader: reader, Snapshots: snapshots, Live: a.live, Require: settings.Require, Reload: options.readRequire, Log: a.log,
	})
	if err != nil {
		return err
	}
	engines.Pools, building.Pools = a.pools, a.pools

	rollups := a.openRollups(ctx, settings.Rollups, role, &building)
	if a.builder, err = nightly.New(settings.Nightly, building); err != nil {
		return err
	}
	a.onStop(a.builder.Close)
	if port != nil {
		a.joinFleet(options, settings, port, building.OnPublish)
		engines.Recall = a.fleet.Recall
	}
	if store.Leading() {
		if err := a.takeUp(ctx); err != nil {
			return err
		}
	}

	shared, err := a.shareAnswers(settings.Cache.SharedConfig, store, options.Version)
	if err != nil {
		return err
	}
	a.olap = olap.New(engines, olap.WithProvider(a.streams, settings.Timezone.Location), olap.WithRollups(rollups), olap.WithSharedAnswers(shared))
	a.olap.Headroom = governor

	a.selection = selection.New(engines)
	a.handler = api.New(api.Deps{
		Fleet:    a.fleet,
		Headroom: governor, Breakers: db.Breakers(),
		Backup: &backup.Source{Store: store, DB: db, PauseStreams: a.streams.Pause, Version: options.Version},
		Doctor: options.subject(&doctor.Running{
			Settings: settings, Store: store, DB: db, Search: a.search.Client, Live: a.live, Upkeep: a.upkeep, Streams: a.streams, Fleet: a.fleet,
		}),
		Streams:   a.streams,
		Upkeep:    a.upkeep,
		Proposals: &proposals.Service{Source: proposed, Pools: a.pools, Now: time.Now},
		Store:     store, Builder: a.builder, Selection: a.selection, Olap: a.olap,
		Advisor: &advisor.Advisor{DB: db, Generations: store, Rollups: a.olap.Rollups, Search: settings.Search}, Lanes: db.Lanes,
		Pools: a.pools, Snapshots: snapshots, Cache: cache, Webhooks: webhooks, Live: a.live, People: a.people, Ready: a.readiness(db), Version: options.Version, Log: a.log,
	})
	return a.admitCommands(home, owner{Role: role, PID: os.Getpid(), Config: filepath.Join(settings.Base, filepath.Base(options.Config))})
}

func (a *App) onClose(stop func() error) { a.stops = append(a.stops, stop) }

func (a *App) onStop(stop func()) { a.onClose(func() error { stop(); return nil }) }

// Close stops everything in the reverse order of its start, and gives up the folder.
func (a *App) Close() (err error) {
	for _, stop := range slices.Backward(a.stops) {
		err = errors.Join(err, stop())
	}
	a.stops = nil
	return err
}
