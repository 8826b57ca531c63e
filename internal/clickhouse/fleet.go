package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/breaker"
	"github.com/assort-dev/assort/internal/fault"
)

const (
	// A cluster that fails so many reads or probes in a row is passed over for breakerRest.
	breakerFailures = 3
	breakerRest     = 5 * time.Second
)

// fleet is every cluster of an installation, which is often one of one server.
type fleet struct {
	root     *DB // the one that was opened
	clusters []*cluster
	unserved atomic.Uint64 // reads that no cluster could answer

	life     context.Context
	end      context.CancelFunc
	watching sync.Once
	watchers sync.WaitGroup
}

// cluster is what routing knows of one.
type cluster struct {
	db      *DB
	breaker *breaker.Breaker

	listing  errand
	widening errand
	servers  atomic.Pointer[[]*server] // group by group; nil until one has answered
	unlisted atomic.Pointer[error]     // why that is nil

	recounting       atomic.Bool
	answered, failed atomic.Uint64
}

// Dial prepares the pools of every cluster without connecting. Statements go to the first.
func Dial(ctx context.Context, config Config) (*DB, error) {
	f := &fleet{}
	f.life, f.end = context.WithCancel(context.WithoutCancel(ctx))
	for _, one := range config.each() {
		db, err := dial(ctx, one)
		if err != nil {
			f.close()
			return nil, err
		}
		name := "clickhouse"
		if one.name != "" {
			name += ":" + one.name
		}
		db.fleet = f
		f.clusters = append(f.clusters, &cluster{db: db, breaker: breaker.New(name, breakerFailures, breakerRest)})
	}
	f.root = f.clusters[0].db
	return f.root, nil
}

// Open connects, and creates the database if it is not there. Of several
// clusters, all but one may be down.
func Open(ctx context.Context, config Config) (*DB, error) {
	db, err := Dial(ctx, config.WithDefaults())
	if err != nil {
		return nil, err
	}
	clusters := db.fleet.clusters
	failures := make([]error, len(clusters))
	var connecting sync.WaitGroup
	for i, c := range clusters {
		connecting.Go(func() { failures[i] = c.db.connect(ctx) })
	}
	connecting.Wait()
	reached := slices.Index(failures, nil)
	if reached < 0 || slices.ContainsFunc(failures, func(err error) bool { return err != nil && !errors.Is(err, fault.ErrUnavailable) }) {
		db.Close()
		return nil, errors.Join(failures...)
	}
	for i, c := range clusters {
		if failures[i] != nil {
			slog.Warn("a ClickHouse cluster does not answer; the others stand in for it", "cluster", c.db.Name(), "error", failures[i])
			c.db.known = clusters[reached].db.known
		}
	}
	return db, nil
}

// Close ends all connections, unless the DB is a Node's or one of Clusters.
func (db *DB) Close() {
	if db.fleet.root == db {
		db.fleet.close()
	}
}

func (f *fleet) close() {
	f.end()
	f.watching.Do(func() {})
	f.watchers.Wait()
	for _, c := range f.clusters {
		c.db.servers.close()
		c.db.closePools()
	}
}

// Name returns the name of the cluster that statements go to, as people know it.
func (db *DB) Name() string { return cmp.Or(db.config.name, "default") }

// Clusters returns a DB for each cluster, in the order of the config.
func (db *DB) Clusters() []*DB {
	all := make([]*DB, len(db.fleet.clusters))
	for i, c := range db.fleet.clusters {
		all[i] = new(*c.db)
		all[i].Lanes, all[i].QueryMemory = db.Lanes, db.QueryMemory
	}
	return all
}

// Anywhere returns the DB that was opened, whose Holding is not bound to one server.
func (db *DB) Anywhere() *DB { return db.fleet.root }

// Breakers returns that of each cluster.
func (db *DB) Breakers() (all []*breaker.Breaker) {
	for _, c := range db.fleet.clusters {
		all = append(all, c.breaker)
	}
	return all
}

// Lone reports whether there is just one server, and so nothing to choose or to catch up.
func (db *DB) Lone() bool { return len(db.fleet.clusters) == 1 && db.config.Cluster == "" }

// Ping checks that a server answers: for the DB that was opened, one of any cluster.
func (db *DB) Ping(ctx context.Context) error {
	if db.Lone() || db.fleet.root != db {
		return classify(ctx, db.rows.Ping(ctx))
	}
	for _, look := range []sight{{}, {since: time.Now(), all: true}} {
		db.fleet.look(ctx, look)
		if len(db.fleet.up()) > 0 {
			return nil
		}
	}
	return fault.Unavailable("no ClickHouse server answers")
}

func (f *fleet) up() (up []*server) {
	for _, c := range f.clusters {
		for _, s := range c.list() {
			if s.state().down == nil {
				up = append(up, s)
			}
		}
	}
	return up
}

// EachUp visits, all at once, the servers of every cluster that answered their
// last probe. A visit's context ends if its server falls silent.
func (db *DB) EachUp(ctx context.Context, visit func(ctx context.Context, on *DB) error) error {
	if db.Lone() {
		return visit(ctx, db)
	}
	db.fleet.look(ctx, sight{})
	up := db.fleet.up()
	if len(up) == 0 {
		return fault.Unavailable("no ClickHouse server answers")
	}
	failures := make([]error, len(up))
	var visits sync.WaitGroup
	for i, s := range up {
		visits.Go(func() {
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			defer context.AfterFunc(s.state().heard, func() { cancel(errSilent) })()
			failures[i] = s.Wrap(visit(ctx, s.DB))
		})
	}
	visits.Wait()
	return errors.Join(failures...)
}

func (c *cluster) list() []*server {
	if servers := c.servers.Load(); servers != nil {
		return *servers
	}
	return nil
}
