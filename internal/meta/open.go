package meta

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/assort-dev/assort/migrations"
)

const versionsTable = "schema_versions"

type instanceRow struct {
	ID      int
	Name    string
	History string
	Owner   string
}

func (instanceRow) TableName() string { return "instances" }

// Open opens the store at a location, which is the path of a SQLite file or the
// URL of a PostgreSQL database. It creates the schema, or brings it up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	return opening(location, func(s *Store) error { return s.prepare(ctx) })
}

// Peek opens a store to look at it, whoever has it, and changes nothing. Unless its
// Schema is the known one, that is all it can tell. A missing file is fs.ErrNotExist.
func Peek(ctx context.Context, location string) (*Store, error) {
	if !isURL(location) {
		if _, err := os.Stat(location); err != nil {
			return nil, err
		}
	}
	return opening(location, func(s *Store) error {
		found, known, err := s.Schema(ctx)
		if err != nil || found != known {
			return err
		}
		now, err := loadView(s.DB(ctx), s.view.Load())
		s.view.Store(now)
		return errors.Join(err, s.DB(ctx).Take(&s.self).Error)
	})
}

func opening(location string, prepare func(*Store) error) (*Store, error) {
	s, err := connect(location)
	if err == nil {
		if err = prepare(s); err != nil {
			s.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open metadata store %s: %w", Describe(location), err)
	}
	return s, nil
}

func connect(location string) (s *Store, err error) {
	s = &Store{}
	var dialect gorm.Dialector
	if !isURL(location) {
		dialect, err = newSQLiteDialect(location)
	} else if s.server, err = parseURL(location); err == nil {
		dialect = newPostgresDialect(s.server)
	}
	if err != nil {
		return nil, err
	}
	if s.db, err = gorm.Open(dialect, &gorm.Config{Logger: logger.Discard, TranslateError: s.server != nil}); err != nil {
		return nil, err
	}
	if s.pool, err = s.db.DB(); err != nil {
		return nil, err
	}
	const connections = 8
	s.pool.SetMaxOpenConns(connections)
	s.pool.SetMaxIdleConns(connections)
	s.view.Store(&view{})
	return s, nil
}

func newSQLiteDialect(path string) (gorm.Dialector, error) {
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
	return sqlite.Open(source.String()), nil
}

func (s *Store) prepare(ctx context.Context) error {
	found, known, err := s.Schema(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("a newer assort wrote it (schema %d, and this one knows up to %d); upgrade assort, or use another data folder", found, known)
	}
	provider, err := s.migrator()
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	// A follower can write nothing, and need not.
	if found := s.DB(ctx).Limit(1).Find(&s.self); found.Error != nil || found.RowsAffected > 0 {
		return cmp.Or(found.Error, s.Refresh(ctx))
	}
	return s.change(ctx, func(tx *gorm.DB) error {
		row := instanceRow{ID: 1, Name: strings.ToLower(rand.Text()[:8])}
		if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error; err != nil {
			return err
		}
		return tx.Take(&s.self).Error
	})
}

func (s *Store) migrator() (*goose.Provider, error) {
	dialect, files := goose.DialectSQLite3, fs.FS(migrations.Files)
	if s.server != nil {
		dialect, files = goose.DialectPostgres, migrations.ForPostgres()
	}
	return goose.NewProvider(dialect, s.pool, files, goose.WithTableName(versionsTable))
}

// Schema returns the version of the store's schema, 0 if it has none, and the newest that this program knows.
func (s *Store) Schema(ctx context.Context) (found, known int64, err error) {
	provider, err := s.migrator()
	if err != nil {
		return 0, 0, err
	}
	sources := provider.ListSources()
	known = sources[len(sources)-1].Version
	query, exists := "SELECT COUNT(*) FROM sqlite_master WHERE name = ?", 0
	if s.server != nil {
		query = "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?"
	}
	if err = s.DB(ctx).Raw(query, versionsTable).Scan(&exists).Error; exists > 0 {
		err = s.DB(ctx).Table(versionsTable).Select("COALESCE(MAX(version_id), 0)").Scan(&found).Error
	}
	return found, known, err
}

// Engine names the database program and its version.
func (s *Store) Engine(ctx context.Context) (name string, err error) {
	query := "SELECT 'SQLite ' || sqlite_version()"
	if s.server != nil {
		query = "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)"
	}
	err = s.DB(ctx).Raw(query).Scan(&name).Error
	return name, err
}
