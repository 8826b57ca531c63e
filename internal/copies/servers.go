package copies

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
)

const (
	// patience is how long a server may take to give its token.
	patience = 10 * time.Second
	// checkPace is how often a server is asked for it while a statement runs there.
	checkPace = 2 * time.Second
)

// server is a node of any cluster, as it was last seen.
type server struct {
	clickhouse.Node
	token string // "" if it has none, or is down
}

// wanted reports whether the server should hold a copy.
func (s server) wanted() bool { return s.Shard == 1 }

// sighting is the last look at the servers.
type sighting struct {
	servers atomic.Pointer[[]server]
	// unlisted counts the clusters that have given no list since this process started.
	unlisted atomic.Int64
}

func (s *Set) servers(ctx context.Context) []server {
	if known := s.seen.servers.Load(); known != nil {
		return *known
	}
	return s.survey(ctx)
}

// survey asks every server for its token. A cluster that gives no list keeps the one that it had.
func (s *Set) survey(ctx context.Context) []server {
	clusters := s.db.Clusters()
	found, before := make([][]server, len(clusters)), cmp.Or(s.seen.servers.Load(), new([]server))
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		asking.Go(func() {
			listing, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			nodes, err := cluster.Nodes(listing)
			for _, known := range *before {
				if err != nil && known.Name() == cluster.Name() {
					nodes = append(nodes, known.Node)
				}
			}
			found[i] = make([]server, len(nodes))
			for j, node := range nodes {
				asking.Go(func() {
					found[i][j].Node = node
					found[i][j].token, found[i][j].Down = s.tokenOf(ctx, node.DB)
				})
			}
		})
	}
	asking.Wait()
	servers := slices.Concat(found...)
	if ctx.Err() == nil && len(servers) > 0 {
		s.seen.servers.Store(&servers)
		s.seen.unlisted.Store(int64(len(clusters) - len(slices.DeleteFunc(found, func(listed []server) bool { return len(listed) == 0 }))))
	}
	return servers
}

// marker names the table whose comment is a server's token. A server that has lost its disk has lost that too.
func (s *Set) marker() string { return "copy_" + s.store.Instance() }

func (s *Set) tokenOf(ctx context.Context, db *clickhouse.DB) (token string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fault.Unavailable("it gave no answer in %v", patience))
	defer cancel()
	err = db.Row(ctx, "SELECT any(comment) FROM system.tables WHERE database = currentDatabase() AND name = "+sqltext.String(s.marker()), &token)
	if clickhouse.Code(err) == clickhouse.UnknownDatabase {
		return "", nil
	}
	return token, err
}

// mark gives a server a token, unless it has one, and returns it as a copy.
func (s *Set) mark(ctx context.Context, node clickhouse.Node) (c Copy, err error) {
	if err := node.Reach(ctx); err != nil {
		return c, err
	}
	if err := node.Exec(ctx, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (unused UInt8) ENGINE = Null COMMENT '%s'", s.marker(), rand.Text())); err != nil {
		return c, err
	}
	c.Node = node
	c.Token, err = s.tokenOf(ctx, node.DB)
	return c, err
}

// check finds out whether a copy answers, and still has its disk.
func (s *Set) check(ctx context.Context, c Copy) error {
	if s.store == nil {
		return nil
	}
	if c.DB == nil {
		return fault.Unavailable("no cluster that answers has a server at %s", c.Address)
	}
	token, err := s.tokenOf(ctx, c.DB)
	if err == nil && token != c.Token {
		err = errors.New("it has lost its tables")
	}
	if err != nil {
		return fault.Unavailable("ClickHouse at %s: %w", c.Address, err)
	}
	return nil
}

// watched runs a task, and cancels it if one of the copies that it uses falls silent.
func (s *Set) watched(ctx context.Context, task func(context.Context) error, used ...Copy) error {
	if s.store == nil {
		return task(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(checkPace, func() {
		for ctx.Err() == nil {
			for _, c := range used {
				if err := s.check(ctx, c); err != nil {
					cancel(err)
				}
			}
			rest(ctx, checkPace)
		}
	}).Stop()
	return task(ctx)
}

func rest(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// adopt makes the first list. It has the server with the tables, as after a restore or a
// time as a lone server, or in a new installation all the wanted ones that answer.
func (s *Set) adopt(ctx context.Context) (entries []entry, err error) {
	if !s.store.Leading() {
		return nil, fault.Unavailable("the leading assort server has yet to choose the ClickHouse servers for events and streams; ask again")
	}
	var (
		holder, fresh []clickhouse.Node
		most          int
		unseen        error
	)
	for _, found := range s.survey(ctx) {
		var tables map[string]table
		if found.Down == nil {
			if found.Down = found.Reach(ctx); found.Down == nil {
				tables, found.Down = s.inventory(ctx, found.DB, All)
			}
		}
		switch {
		case found.Down != nil:
			unseen = found.Wrap(found.Down)
		case len(tables) > most:
			holder, most = []clickhouse.Node{found.Node}, len(tables)
		case found.wanted():
			fresh = append(fresh, found.Node)
		}
	}
	if holder == nil {
		var held int64
		if err := s.store.DB(ctx).Raw("SELECT (SELECT count(*) FROM generations) + (SELECT count(*) FROM streams WHERE revision > 0)").Scan(&held).Error; err != nil {
			return nil, err
		}
		if holder = fresh; fresh == nil || held > 0 && (unseen != nil || s.seen.unlisted.Load() > 0) {
			return nil, fault.Unavailable("no ClickHouse server that answers has the product numbers, events and streams: %w", cmp.Or(unseen, errors.New("a cluster is down")))
		}
	}
	var adopted []entry
	for i, node := range holder {
		c, err := s.mark(ctx, node)
		if err != nil {
			return nil, node.Wrap(err)
		}
		adopted = append(adopted, entry{Token: c.Token, Address: c.Address, Place: int64(i)})
	}
	err = s.store.Write(ctx, func(tx *gorm.DB) error {
		if entries, err = listEntries(tx); err != nil || len(entries) > 0 { // another caller was first
			return err
		}
		entries = adopted
		return tx.Create(&adopted).Error
	})
	return entries, err
}
