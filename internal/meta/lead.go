package meta

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
)

var errFollowing = fault.Unavailable("only the leading server can do this; ask again")

var always = func() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

// Leads returns a channel that is closed once this process may write. Only one that
// has joined other servers has to wait for that. A leader never goes back to following.
func (s *Store) Leads() <-chan struct{} {
	if s.claim == nil {
		return always
	}
	return s.claim.leads
}

// Leading reports whether Leads is closed.
func (s *Store) Leading() bool {
	select {
	case <-s.Leads():
		return true
	default:
		return false
	}
}

// Pulse is what a follower asks of the store, several times a second.
type Pulse struct {
	Revision, PeopleRevision int64
	// Of the leader, and empty if there is none:
	Name, Address, PublicKey string
	Silent                   bool // its term has run out
}

// Pulse reads the store's pulse.
func (s *Store) Pulse(ctx context.Context) (pulse Pulse, err error) {
	err = s.DB(ctx).Raw(`SELECT instances.revision, people_revision, COALESCE(servers.name, '') AS name, COALESCE(address, '') AS address,
		COALESCE(public_key, '') AS public_key, COALESCE(seen_ms < ` + databaseNow + ` - term_ms, false) AS silent
		FROM instances LEFT JOIN servers ON servers.id = owner`).Scan(&pulse).Error
	if err != nil {
		return pulse, fmt.Errorf("look for the leader's writes: %w", err)
	}
	return pulse, nil
}

// Refresh reads again which generations are served, as another process may have changed that.
func (s *Store) Refresh(ctx context.Context) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.refresh(s.DB(ctx))
}

// RefreshAndRead is Refresh and Read as of the same moment. served is nil before a first build.
func (s *Store) RefreshAndRead(ctx context.Context, read func(tx *gorm.DB, served *generation.Generation) error) error {
	s.changing.Lock()
	unlock := sync.OnceFunc(s.changing.Unlock)
	defer unlock()
	return s.Read(ctx, func(tx *gorm.DB) error {
		if err := s.refresh(tx); err != nil {
			return err
		}
		served := s.view.Load().current
		unlock()
		return read(tx, served)
	})
}

func (s *Store) refresh(tx *gorm.DB) error {
	next, err := loadView(tx, s.view.Load())
	if err == nil {
		s.view.Store(next)
	}
	return err
}

// TakeLead makes this process the leader, if there is none or that one is silent. It
// calls catchUp between the last write of the old leader and the first of the new.
func (s *Store) TakeLead(ctx context.Context, catchUp func(context.Context) error) (taken bool, err error) {
	c := s.claim
	asking, cancel := context.WithTimeout(ctx, s.Term())
	defer cancel()
	err = c.using(asking, func(conn *pgx.Conn) error {
		return pgx.BeginFunc(asking, conn, func(tx pgx.Tx) (err error) {
			taken, err = c.takeOver(asking, tx)
			return err
		})
	})
	if !taken {
		return false, err
	}
	if err == nil {
		err = catchUp(ctx)
	}
	// It may hold the lead now, and must not sit on it.
	if err != nil {
		return false, c.lose(fault.Unavailable("could not take the lead: %w", errors.Join(ErrReplaced, err)))
	}
	close(c.leads)
	return true, nil
}

func (c *claim) takeOver(ctx context.Context, tx pgx.Tx) (taken bool, err error) {
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext('assort lead'), hashtext(COALESCE(current_schema(), '')))"); err != nil {
		return false, err
	}
	// Either this or the leader's next beat gets the row, so the two cannot both think that they lead.
	if _, err := tx.Exec(ctx, "DELETE FROM servers WHERE id IN (SELECT owner FROM instances) AND seen_ms < "+databaseNow+" - term_ms"); err != nil {
		return false, err
	}
	var vacant, abrupt bool
	err = tx.QueryRow(ctx, "SELECT owner NOT IN (SELECT id FROM servers) AND $1 IN (SELECT id FROM servers), owner <> '' FROM instances", c.id).Scan(&vacant, &abrupt)
	if err != nil || !vacant {
		return false, err
	}
	c.abrupt.Store(abrupt)
	// A leader that froze within a write would keep its turn for ever.
	_, err = tx.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_locks WHERE $1 AND relation = 'instances'::regclass AND mode = 'RowExclusiveLock'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, abrupt)
	if err == nil {
		_, err = tx.Exec(ctx, "UPDATE instances SET owner = $1", c.id)
	}
	return err == nil, err
}

// ClearUp calls endOrphans if this process leads after one that did not leave in order, and whose
// statements the engines may still be running. Until that succeeds, the duty passes on with the lead.
func (s *Store) ClearUp(ctx context.Context, endOrphans func(context.Context) error) error {
	if s.claim == nil || !s.Leading() || !s.claim.abrupt.Load() {
		return nil
	}
	err := endOrphans(ctx)
	s.claim.abrupt.Store(err != nil)
	return err
}

// Fence is for a leader to ask just before it changes anything outside the store. It
// waits out an outage of up to doubtTimeout. A follower, which changes only what is its own, passes.
func (s *Store) Fence(ctx context.Context) error {
	if s.claim == nil || !s.Leading() {
		return nil
	}
	err := s.claim.confirm(ctx)
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, doubtTimeout)
	defer cancel()
	for err != nil && s.claim.lost.Err() == nil && ctx.Err() == nil {
		time.Sleep(Beat / 10)
		err = s.claim.confirm(ctx)
	}
	return err
}
