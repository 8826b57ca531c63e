package meta

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
)

const (
	connectTimeout = 5 * time.Second
	// How long to ask whether a commit that got no answer has happened.
	doubtTimeout = 30 * time.Second
)

// Config says where the metadata is. The zero value is SQLite in the data folder.
type Config struct {
	URL string `yaml:"url"` // of a PostgreSQL database
}

// Validate reports a fault in the settings.
func (c Config) Validate() error {
	if c.URL == "" {
		return nil
	}
	_, err := parseURL(c.URL)
	return err
}

func isURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

func parseURL(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	// The library's error may hold the password. So may the host or database of a URL
	// whose password has a bare @ or /, which leaves an @ past the authority.
	_, rest, _ := strings.Cut(url, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	if err != nil || !isURL(url) || strings.Count(rest, "@") != min(1, strings.Count(authority, "@")) {
		return nil, fault.Setting("url", "needs a URL such as postgres://USER:PASSWORD@HOST:5432/DATABASE, "+
			"with signs such as @ and / in the password percent-encoded, and with any file that it names readable")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	for name, value := range map[string]string{
		"application_name": "assort", "synchronous_commit": "on",
		// A machine that vanishes gives up its locks within a minute.
		"tcp_keepalives_idle": "20", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3",
	} {
		config.RuntimeParams[name] = cmp.Or(config.RuntimeParams[name], value)
	}
	return config, nil
}

// Describe names a location without its password.
func Describe(location string) string {
	if !isURL(location) {
		return location
	}
	config, err := parseURL(location)
	if err != nil {
		return "in PostgreSQL"
	}
	return fmt.Sprintf("%s at %s", cmp.Or(config.Database, config.User), net.JoinHostPort(config.Host, fmt.Sprint(config.Port)))
}

// postgresDialect tells the caller's mistakes and outages from other errors.
type postgresDialect struct{ postgres.Dialector }

func newPostgresDialect(config *pgx.ConnConfig) gorm.Dialector {
	return postgresDialect{postgres.Dialector{Config: &postgres.Config{Conn: stdlib.OpenDB(*config)}}}
}

// Translate is called by gorm on every error.
func (postgresDialect) Translate(err error) error {
	const badCharacter, tooLong, shuttingDown = "22021", "54000", "57P"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	_, broken := errors.AsType[*net.OpError](err)
	_, unreached := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case errors.Is(err, fault.ErrUnavailable):
	case refused && refusal.Code == badCharacter:
		return fault.Invalid("PostgreSQL cannot hold text with a NUL character, or that is not UTF-8; leave such bytes out")
	case refused && refusal.Code == tooLong:
		return fault.Invalid("a name or key is too long for PostgreSQL to index; keep it under 2,000 bytes")
	case refused && strings.HasPrefix(refusal.Code, shuttingDown), broken, unreached, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, driver.ErrBadConn):
		return fault.Unavailable("PostgreSQL does not answer: %w", err)
	}
	return err
}

// transactOnPostgres makes writers take turns, as SQLite does, and shuts out all
// but the leader.
func (s *Store) transactOnPostgres(ctx context.Context, edit func(tx *gorm.DB) error) error {
	var (
		turn       struct{ Owner, ID string }
		committing bool
	)
	if !s.Leading() {
		return errFollowing
	}
	if err := context.Cause(s.Claimed()); err != nil {
		return err
	}
	err := s.DB(ctx).Transaction(func(tx *gorm.DB) error {
		if err := tx.Raw("UPDATE instances SET revision = revision + 1 RETURNING owner, pg_current_xact_id()::text AS id").Scan(&turn).Error; err != nil {
			return err
		}
		if s.claim != nil && turn.Owner != s.claim.id {
			return s.claim.lose(errReplaced)
		}
		err := edit(tx)
		committing = err == nil
		return err
	})
	if err == nil || !committing || turn.ID == "" {
		return err
	}
	// The connection may have broken after the commit and before its answer.
	ctx, cancel := context.WithTimeout(ctx, doubtTimeout)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		var status string
		_ = s.pool.QueryRowContext(ctx, "SELECT pg_xact_status($1::text::xid8)", turn.ID).Scan(&status) // it is asked again
		switch status {
		case "committed":
			return nil
		case "aborted":
			return err
		}
	}
	err = fault.Unavailable("PostgreSQL was lost during a commit, so what this process remembers may be wrong; start it again: %w", err)
	if s.claim != nil {
		return s.claim.lose(err)
	}
	return err
}
