package meta

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/assort-dev/assort/internal/fault"
)

const (
	// DefaultTerm is how long a process keeps its place on a PostgreSQL store without renewing it.
	DefaultTerm = 5 * time.Second
	// Beat is how often it does.
	Beat = time.Second
	// Settling is how long one that seems silent has to speak, as all do after an outage of PostgreSQL.
	Settling = 3 * Beat

	// databaseNow is the one clock by which all servers judge each other.
	databaseNow = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
)

// ErrReplaced means that this process was silent for its term, and has lost its place.
// It can write nothing more, and what it remembers may be wrong.
var ErrReplaced = errors.New("another assort process has taken over the metadata database")

var errReplaced = fault.Unavailable("%w", ErrReplaced)

// claim is a process's row among the servers. Others delete that only once it is a
// term old, so for a term after asking to renew it, the process knows that it is there.
type claim struct {
	server  *pgx.ConnConfig
	id      string
	term    time.Duration
	self    atomic.Pointer[Server]
	lost    context.Context
	end     context.CancelCauseFunc
	trusted atomic.Pointer[time.Time] // until then
	leads   chan struct{}             // closed once it leads
	abrupt  atomic.Bool               // a leader before it did not leave in order, and has not been cleared up after

	mu   sync.Mutex
	conn *pgx.Conn // its own, so that no load on the pool delays it; nil while it has none
}

func newClaim(server *pgx.ConnConfig, self Server) *claim {
	c := &claim{server: server.Copy(), id: self.ID, term: self.term(), leads: make(chan struct{})}
	// A process that freezes while it takes the lead must not keep others from it.
	c.server.RuntimeParams["idle_in_transaction_session_timeout"] = strconv.FormatInt(c.term.Milliseconds(), 10)
	c.lost, c.end = context.WithCancelCause(context.Background())
	c.trusted.Store(new(time.Time))
	c.self.Store(&self)
	return c
}

func (c *claim) lose(cause error) error {
	c.end(cause)
	return cause
}

// using runs work on the claim's connection, and replaces one that fails.
func (c *claim) using(ctx context.Context, work func(*pgx.Conn) error) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil {
		if c.conn, err = pgx.ConnectConfig(ctx, c.server); err != nil {
			return err
		}
	}
	if err = work(c.conn); err != nil {
		_ = c.conn.Close(ctx) // its locks go however it ends
		c.conn = nil
	}
	return err
}

// fresh asks the wall clock too, as the monotonic one stands still while a machine is suspended.
func (c *claim) fresh() bool {
	now, until := time.Now(), *c.trusted.Load()
	return now.Before(until) && now.Round(0).Before(until)
}

func (c *claim) confirm(ctx context.Context) error {
	if c.lost.Err() != nil || c.fresh() {
		return context.Cause(c.lost)
	}
	return c.renew(ctx, c.fresh)
}

// renew does nothing if that has become needless by the time that it has the connection.
func (c *claim) renew(ctx context.Context, needless func() bool) error {
	// The time includes the wait for others who ask.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.term)
	defer cancel()
	beat := func(conn *pgx.Conn) error {
		if c.lost.Err() != nil || needless() {
			return nil
		}
		asked, self := time.Now(), c.self.Load()
		tag, err := conn.Exec(ctx, "UPDATE servers SET seen_ms = "+databaseNow+", skew_ms = $2 - "+databaseNow+", draining = $3, settings = $4 WHERE id = $1",
			c.id, asked.UnixMilli(), self.Draining, self.Settings.String())
		if err == nil && tag.RowsAffected() == 0 {
			c.end(errReplaced)
		} else if err == nil {
			c.trusted.Store(new(asked.Add(c.term)))
		}
		return err
	}
	err := c.using(ctx, beat)
	if err != nil { // the connection may only be old
		err = c.using(ctx, beat)
	}
	if err != nil && c.lost.Err() == nil {
		return fault.Unavailable("PostgreSQL does not answer: %w", err)
	}
	return context.Cause(c.lost)
}

func never() bool { return false }

func (c *claim) keep() {
	for {
		select {
		case <-c.lost.Done():
			return
		case <-time.After(Beat):
			_ = c.renew(c.lost, never) // requests report an outage
		}
	}
}

// release lets another take the lead at once. If it fails, that takes a term.
// An owner without a row tells the next leader to clear up.
func (c *claim) release() {
	c.end(fault.Unavailable("the metadata store is closed"))
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_ = c.using(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "WITH gone AS (DELETE FROM servers WHERE id = $1) UPDATE instances SET owner = '' WHERE owner = $1 AND NOT $2", c.id, c.abrupt.Load())
		return errors.Join(err, context.Cause(c.lost)) // which closes the connection
	})
}

// Confirm returns nil if no other process can have taken this one's place. For the
// leader, what it remembers of the store is then still true. It seldom has to ask.
func (s *Store) Confirm(ctx context.Context) error {
	if s.claim == nil {
		return nil
	}
	return s.claim.confirm(ctx)
}

// Term returns how long this process, which has joined a PostgreSQL store, may be silent.
func (s *Store) Term() time.Duration { return s.claim.term }

// Claimed returns a context that ends, with the reason, once this process must stop using the store.
func (s *Store) Claimed() context.Context {
	if s.claim == nil {
		return context.Background()
	}
	return s.claim.lost
}
