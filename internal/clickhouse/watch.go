package clickhouse

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
)

const (
	probePace = 2 * time.Second
	// probePatience is how long a server may be silent before reads go round it.
	probePatience = 5 * time.Second
	listPace      = 30 * time.Second
	// A count of a table's rows is taken again, in the background, after countAge.
	countAge = 5 * time.Second
	// One that no read has renewed is forgotten after countLife.
	countLife = 10 * time.Minute
)

var (
	errSilent   = fault.Unavailable("a ClickHouse server has not answered for %v", probePatience)
	errUnprobed = errors.New("it has not answered yet")
)

// server is what routing knows of one.
type server struct {
	Node
	looking sync.Mutex
	known   atomic.Pointer[serverState] // written under looking
	reading atomic.Int64                // this process's reads
}

// serverState never changes once it is stored.
type serverState struct {
	probed  time.Time
	down    error
	latency time.Duration // a moving mean of the probes
	others  int           // running queries that are not this process's reads
	copies  map[string]tableCopy

	// heard ends when the server falls silent. One that dies breaks its connections, and needs no telling.
	heard   context.Context
	silence context.CancelFunc
}

// tableCopy is what a server was found to have of a table.
type tableCopy struct {
	counted time.Time
	present bool // the table of its own rows
	rows    uint64
	front   bool // the table that reads all shards
}

func newServer(node Node) *server {
	s, state := &server{Node: node}, &serverState{down: errUnprobed}
	state.heard, state.silence = context.WithCancel(context.Background())
	s.known.Store(state)
	return s
}

func (s *server) state() *serverState { return s.known.Load() }

// sight says what is to be known. The zero value is content with any earlier probe.
type sight struct {
	since time.Time // nothing older will do
	table string    // whose rows are counted, if any
	all   bool      // even servers that are down are asked, and the cluster is listed again
}

func (s *server) needs(want sight) (probe, count bool) {
	state := s.state()
	if state.down != nil && !state.probed.IsZero() && !want.all {
		return false, false
	}
	return !state.probed.After(want.since), want.table != "" && !state.copies[want.table].counted.After(want.since)
}

// look finds out what is wanted, unless another caller has done so meanwhile.
func (s *server) look(life context.Context, want sight) {
	s.looking.Lock()
	defer s.looking.Unlock()
	probe, count := s.needs(want)
	if !probe && !count {
		return
	}
	ctx, cancel := context.WithTimeoutCause(life, probePatience, errSilent)
	defer cancel()
	was, began := s.state(), time.Now()
	now := *was
	now.copies = maps.Collect(maps.All(was.copies))
	maps.DeleteFunc(now.copies, func(_ string, held tableCopy) bool { return time.Since(held.counted) > countLife })
	if probe {
		now.probed, now.down = began, s.probe(ctx, &now)
	}
	if count && now.down == nil {
		now.copies[want.table], now.down = s.count(ctx, want.table)
	} else if count {
		now.copies[want.table] = tableCopy{counted: began}
	}
	if life.Err() != nil {
		return
	}
	if errors.Is(now.down, errSilent) {
		defer was.silence()
		now.heard, now.silence = context.WithCancel(context.Background())
	}
	s.known.Store(&now)
	switch {
	case s.Lone():
	case now.down != nil && (was.down == nil || was.probed.IsZero()):
		slog.Warn("a ClickHouse server does not answer, and reads go round it", "address", s.Address, "error", now.down)
	case now.down == nil && was.down != nil && !was.probed.IsZero():
		slog.Info("a ClickHouse server answers again", "address", s.Address)
	}
}

func (s *server) probe(ctx context.Context, state *serverState) error {
	began := time.Now()
	running, err := s.number(ctx, "SELECT toUInt64(sum(value)) FROM system.metrics WHERE metric = 'Query'")
	if err != nil && Code(err) != accessDenied {
		return err
	}
	if took := time.Since(began); state.down != nil {
		state.latency = took
	} else {
		state.latency += (took - state.latency) / 4
	}
	state.others = max(0, int(running)-1-int(s.reading.Load()))
	return nil
}

// count fails only if the server does not answer. A table that cannot be read is as good as missing.
func (s *server) count(ctx context.Context, table string) (tableCopy, error) {
	held := tableCopy{counted: time.Now()}
	rows, err := s.number(ctx, "SELECT count() FROM "+s.Local(table))
	held.rows, held.present, held.front = rows, err == nil, err == nil
	if s.Cluster() != "" && (err == nil || Code(err) != 0) {
		rows, err = s.number(ctx, "EXISTS TABLE "+sqltext.Name(table))
		held.front = rows == 1
	}
	if Code(err) != 0 {
		err = nil
	}
	return held, err
}

func (s *server) number(ctx context.Context, sql string) (n uint64, err error) {
	err = s.Read(ctx, sql, func(block []vector.Vector) error {
		n = block[0].Uint(0)
		return nil
	})
	return n, err
}

// errand is a task that many may want done, and one does.
type errand struct {
	mu    sync.Mutex
	began time.Time
}

func (e *errand) since(moment time.Time, task func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.began.After(moment) {
		e.began = time.Now()
		task()
	}
}

// relist keeps the list that it has if no server gives another.
func (c *cluster) relist(since time.Time) {
	c.listing.since(since, func() {
		ctx, cancel := context.WithTimeoutCause(c.db.fleet.life, reachTimeout, errSilent)
		defer cancel()
		old, asked := c.list(), c.db
		if i := slices.IndexFunc(old, func(s *server) bool { return s.state().down == nil }); i >= 0 {
			asked = old[i].DB // the first address may be the one that hangs
		}
		nodes, err := c.db.nodesAs(ctx, asked)
		if err != nil {
			c.unlisted.Store(&err)
			return
		}
		servers := make([]*server, len(nodes))
		for i, node := range nodes {
			if servers[i] = newServer(node); i < len(old) && old[i].Address == node.Address && old[i].Shard == node.Shard {
				servers[i] = old[i]
			}
		}
		c.servers.Store(&servers)
	})
}

// due reports whether look has anything to ask.
func (c *cluster) due(want sight) bool {
	return want.all || c.list() == nil && c.unlisted.Load() == nil || slices.ContainsFunc(c.list(), func(s *server) bool {
		probe, count := s.needs(want)
		return probe || count
	})
}

func (c *cluster) look(want sight) {
	ask := func() {
		var looking sync.WaitGroup
		for _, s := range c.list() {
			if probe, count := s.needs(want); probe || count {
				looking.Go(func() { s.look(c.db.fleet.life, want) })
			}
		}
		looking.Wait()
	}
	if ask(); want.all || c.list() == nil {
		c.relist(want.since)
		ask()
	}
}

// look brings up to date what is known of some clusters, or of all if none is
// named. The asking goes on for others if ctx ends.
func (f *fleet) look(ctx context.Context, want sight, clusters ...*cluster) {
	f.watch()
	if clusters == nil {
		clusters = f.clusters
	}
	done, pending := make(chan struct{}, len(clusters)), 0
	for _, c := range clusters {
		if c.due(want) {
			pending++
			go func() {
				c.look(want)
				done <- struct{}{}
			}()
		}
	}
	for range pending {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// watch starts the probing, which a process that reads no table can do without.
func (f *fleet) watch() {
	f.watching.Do(func() {
		for _, c := range f.clusters {
			f.watchers.Go(func() { c.watch(f.life) })
		}
	})
}

// watch tells the breaker what the probes find, so that it opens and closes even if no read comes this way.
func (c *cluster) watch(life context.Context) {
	for {
		select {
		case <-life.Done():
			return
		case <-time.After(probePace):
		}
		if c.list() == nil {
			c.relist(time.Now())
		} else {
			c.relist(time.Now().Add(-listPace))
		}
		var looking sync.WaitGroup
		for _, s := range c.list() {
			looking.Go(func() { s.look(life, sight{since: time.Now(), all: true}) })
		}
		looking.Wait()
		// A good probe is no news to a closed breaker, and would wipe out its count of failed reads.
		if err := c.view("").outage(); !c.breaker.Open() && (err != nil || c.breaker.Stats().Open) {
			_ = c.breaker.Do(life, func() error { return err }) // which logs what comes of it
		}
	}
}
