package meta

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/assort-dev/assort/internal/fault"
)

// claimTerm is how long a process trusts its claim without asking again. One that
// follows an owner who did not leave in order waits as long, so no two answer at once.
const claimTerm = 3 * time.Second

var (
	errClaimed = fault.Conflict("another assort process is using this database, and only one can at a time; " +
		"run commands on that process's machine with its --data folder, or call its API, or stop it")
	errSuperseded = fault.Unavailable("another assort process has taken over the metadata database")
)

// claim is the sole right to answer from a PostgreSQL store. A process keeps
// much of the store in memory, and would not hear of another's changes.
type claim struct {
	server *pgx.ConnConfig
	owner  string

	lost    context.Context
	end     context.CancelCauseFunc
	trusted atomic.Pointer[time.Time] // until then

	mu   sync.Mutex
	conn *pgx.Conn // holds an advisory lock; nil while it has none
}

func newClaim(server *pgx.ConnConfig) *claim {
	c := &claim{server: server, owner: rand.Text()}
	c.lost, c.end = context.WithCancelCause(context.Background())
	c.trusted.Store(new(time.Time))
	return c
}

func (c *claim) lose(cause error) error {
	c.end(cause)
	return cause
}

// lock waits a moment, since the server is slow to notice that a process has ended.
func (c *claim) lock(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, c.server)
	if err != nil {
		return err
	}
	for tries := 20; tries > 0 && err == nil; tries-- {
		var locked bool
		if err = conn.QueryRow(ctx, "SELECT pg_try_advisory_lock(hashtext('assort'), hashtext(COALESCE(current_schema(), '')))").Scan(&locked); locked {
			c.conn = conn
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	_ = conn.Close(ctx) // it holds nothing
	if err != nil {
		return err
	}
	return errClaimed
}

// takeOver signs the store, which stops the writes of any earlier owner.
func (c *claim) takeOver(ctx context.Context) error {
	var earlier string
	err := c.conn.QueryRow(ctx, "UPDATE instances SET owner = $1 FROM instances AS before RETURNING before.owner", c.owner).Scan(&earlier)
	if err == nil && earlier != "" {
		time.Sleep(claimTerm)
	}
	return err
}

func (c *claim) confirm(ctx context.Context) error {
	fresh := func() bool { return time.Now().Before(*c.trusted.Load()) }
	if c.lost.Err() != nil || fresh() {
		return context.Cause(c.lost)
	}
	// The time includes the wait for others who ask.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lost.Err() != nil || fresh() {
		return context.Cause(c.lost)
	}
	err := ctx.Err()
	if err == nil {
		if err = c.renew(ctx); err != nil { // the connection may only be old
			err = c.renew(ctx)
		}
	}
	if err != nil && !errors.Is(err, errSuperseded) {
		return fault.Unavailable("PostgreSQL does not answer: %w", err)
	}
	return err
}

func (c *claim) renew(ctx context.Context) error {
	asked := time.Now()
	if c.conn == nil {
		conn, err := pgx.ConnectConfig(ctx, c.server)
		if err != nil {
			return err
		}
		c.conn = conn
	}
	// The signature decides. The lock is taken again, after a restart of the server, to turn newcomers away.
	var owner string
	err := c.conn.QueryRow(ctx, `SELECT owner, CASE WHEN owner = $1 AND NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
		THEN pg_try_advisory_lock(hashtext('assort'), hashtext(COALESCE(current_schema(), ''))) END FROM instances`, c.owner).Scan(&owner, nil)
	if err != nil {
		c.unlock(ctx)
		return err
	}
	if owner != c.owner {
		return c.lose(errSuperseded)
	}
	c.trusted.Store(new(asked.Add(claimTerm)))
	return nil
}

func (c *claim) unlock(ctx context.Context) {
	if c.conn != nil {
		_ = c.conn.Close(ctx) // the lock goes however it ends
		c.conn = nil
	}
}

// keep confirms the claim while no request does.
func (c *claim) keep() {
	for {
		select {
		case <-c.lost.Done():
			return
		case <-time.After(claimTerm / 3):
			_ = c.confirm(c.lost) // requests report an outage
		}
	}
}

func (c *claim) release() {
	c.end(fault.Unavailable("the metadata store is closed"))
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		_, _ = c.conn.Exec(ctx, "UPDATE instances SET owner = '' WHERE owner = $1", c.owner) // else the next one waits a term
	}
	c.unlock(ctx)
}

// Confirm returns nil if what this process remembers of the store is still true:
// that is, if no other can have taken it over. It seldom has to ask.
func (s *Store) Confirm(ctx context.Context) error {
	if s.claim == nil {
		return nil
	}
	return s.claim.confirm(ctx)
}

// Claimed returns a context that ends, with the reason, once this process must stop using the store.
func (s *Store) Claimed() context.Context {
	if s.claim == nil {
		return context.Background()
	}
	return s.claim.lost
}
