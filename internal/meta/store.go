// Package meta is the metadata store: builds and their reports, generations
// and which of them is served, and the build lease.
//
// It keeps those records consistent, also between processes, and touches no
// engine. Deciding when to build, hold or sweep is the job of package nightly.
package meta

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/assort-dev/assort/migrations"
)

// Store is an open metadata store. It is safe for concurrent use.
type Store struct {
	db       *gorm.DB
	pool     *sql.DB
	instance string
	setback  func(*gorm.DB, *Build) error

	changing sync.Mutex // so that views replace each other in the order of their commits
	view     atomic.Pointer[view]
}

type instanceRow struct {
	ID   int
	Name string
}

func (instanceRow) TableName() string { return "instances" }

// Open opens the SQLite file at path, creating it and bringing its schema up
// to date as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	s, err := connect(path)
	if err == nil {
		if err = s.prepare(ctx); err != nil {
			s.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open metadata store %s: %w", path, err)
	}
	return s, nil
}

func connect(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite would let everyone read a new file. Its side files copy this one's mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	options := url.Values{
		"_pragma": {"busy_timeout(15000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(1)"},
		// What a transaction has read then stays true until it commits.
		"_txlock": {"immediate"},
	}
	source := url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}
	db, err := gorm.Open(sqlite.Open(source.String()), &gorm.Config{Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	pool, err := db.DB()
	if err != nil {
		return nil, err
	}
	const connections = 8
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	s := &Store{db: db, pool: pool}
	s.view.Store(&view{})
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
	if err := migrate(ctx, s.pool); err != nil {
		return err
	}
	return s.change(ctx, func(tx *gorm.DB) error {
		row := instanceRow{ID: 1, Name: strings.ToLower(rand.Text()[:8])}
		if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error; err != nil {
			return err
		}
		return tx.Model(&instanceRow{}).Pluck("name", &s.instance).Error
	})
}

func migrate(ctx context.Context, pool *sql.DB) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, migrations.Files, goose.WithTableName("schema_versions"))
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("a newer assort wrote it (schema %d, and this one knows up to %d); upgrade assort, or use another data folder", found, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Instance returns the random name that sets this store's tables and indices
// apart from those of other stores on the same engines.
func (s *Store) Instance() string { return s.instance }

// Close closes the store.
func (s *Store) Close() error { return s.pool.Close() }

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
	return s.db.WithContext(context.WithoutCancel(ctx)).Transaction(edit)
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
