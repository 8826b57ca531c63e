// Package meta is the metadata store: builds and their reports, generations
// and which of them is served, the build lease, and which server leads, in SQLite or PostgreSQL.
//
// It keeps those records consistent, also between processes, and touches no
// engine. Deciding when to build, hold or sweep is the job of package nightly.
package meta

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"
)

// Store is an open metadata store. It is safe for concurrent use.
type Store struct {
	db      *gorm.DB
	pool    *sql.DB
	server  *pgx.ConnConfig // nil on SQLite
	claim   *claim          // nil unless it has joined a PostgreSQL database
	self    instanceRow
	pins    atomic.Int32
	setback func(*gorm.DB, *Build) error

	changing sync.Mutex // so that views replace each other in the order of their commits
	view     atomic.Pointer[view]
}

// Instance returns the random name that sets this store's tables and indices
// apart from those of other stores on the same engines.
func (s *Store) Instance() string { return s.self.Name }

// History changes when the store is restored, after which its numbers and positions come again.
func (s *Store) History() string { return s.self.History }

// Close closes the store.
func (s *Store) Close() error {
	if s.claim != nil {
		s.claim.release()
	}
	return s.pool.Close()
}

// DB returns a handle for reading the tables that another package owns.
func (s *Store) DB(ctx context.Context) *gorm.DB { return s.db.WithContext(ctx) }

// Read runs several reads that all see the store as of one moment. It holds up no writer.
func (s *Store) Read(ctx context.Context, read func(tx *gorm.DB) error) error {
	return s.DB(ctx).Transaction(read, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
}

// Write runs edit in one transaction, which has committed if and only if the
// result is nil. Writers take turns, so edit should be brief, and must not
// begin another.
func (s *Store) Write(ctx context.Context, edit func(tx *gorm.DB) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.transact(ctx, edit)
}

func (s *Store) transact(ctx context.Context, edit func(tx *gorm.DB) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A commit that is cancelled midway may or may not have happened.
	if ctx = context.WithoutCancel(ctx); s.server != nil {
		return markNoRoom(s.transactOnPostgres(ctx, edit))
	}
	return markNoRoom(s.DB(ctx).Transaction(edit))
}

// change runs edit in one transaction, and then answers from the generations
// as that transaction left them, the work of other processes included.
func (s *Store) change(ctx context.Context, edit func(tx *gorm.DB) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	var next *view
	err := s.transact(ctx, func(tx *gorm.DB) (err error) {
		if err = edit(tx); err == nil {
			next, err = loadView(tx, s.view.Load())
		}
		return err
	})
	if err == nil {
		s.view.Store(next)
	}
	return err
}
