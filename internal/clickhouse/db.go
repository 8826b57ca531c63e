// Package clickhouse is the connection to ClickHouse: statements, bulk reads
// and writes by whole columns, and the layout of a cluster. It knows nothing
// of assort's tables.
package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/chpool"
	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/internal/sqltext"
)

const (
	maxConnections = 32
	dialTimeout    = 5 * time.Second
	// A merge may be silent for long; callers bound the time through their context.
	readTimeout = 6 * time.Hour
)

// ColumnsPerAggregation is how many columns one query should sum up. The time
// that ClickHouse takes to plan it grows as their square.
const ColumnsPerAggregation = 500

// Settings are ClickHouse settings by name.
type Settings = map[string]any

// baseSettings make room for statements over hundreds of tags and long lists, and keep answers whole.
var baseSettings = Settings{
	"max_query_size":            256 << 20,
	"max_ast_elements":          5_000_000,
	"max_expanded_ast_elements": 5_000_000,
	"async_insert":              0,
	// It turns a test of a dictionary's value into one of its keys, which keys that it lacks never pass.
	"optimize_inverse_dictionary_lookup": 0,

	// A server's profile may have any of these give part of an answer in place of an error.
	"skip_unavailable_shards": 0, "fallback_to_stale_replicas_for_distributed_queries": 0, "max_replica_delay_for_distributed_queries": 300,
	"distributed_group_by_no_merge": 0, "enable_parallel_replicas": 0, "use_query_cache": 0, "limit": 0, "offset": 0,
	"read_overflow_mode": "throw", "read_overflow_mode_leaf": "throw", "timeout_overflow_mode": "throw", "timeout_overflow_mode_leaf": "throw",
	"result_overflow_mode": "throw", "group_by_overflow_mode": "throw", "sort_overflow_mode": "throw", "distinct_overflow_mode": "throw",
	"set_overflow_mode": "throw", "join_overflow_mode": "throw", "transfer_overflow_mode": "throw",
}

// DB is a pool of connections to one database.
type DB struct {
	// The limits of users' queries, for those who run them. They are set before the first.
	Lanes       *lanes.Lanes // nil for no bound
	QueryMemory int64        // bytes; 0 for the default

	// Home is what package copies has attached. A Node's DB has none.
	Home any

	config  Config
	rows    driver.Conn
	blocks  *chpool.Pool
	known   map[string]bool // the server's settings; nil until Open has asked
	servers *servers
	fleet   *fleet
	pinned  bool // to one server, as a Node's is
}

func (db *DB) connect(ctx context.Context) error {
	err := db.ensureDatabase(ctx)
	if err == nil {
		db.known, err = db.settingNames(ctx)
	}
	if err != nil {
		return fmt.Errorf("connect to ClickHouse at %s: %w", db.Address(), err)
	}
	return nil
}

// dial prepares the pools of one cluster, or of one server.
func dial(ctx context.Context, config Config) (*DB, error) {
	secure, err := config.tlsConfig()
	if err != nil {
		return nil, err
	}
	rows, err := chgo.Open(&chgo.Options{
		Addr: config.Addresses, TLS: secure, Settings: baseSettings,
		Auth:         chgo.Auth{Database: config.Database, Username: config.User, Password: config.Password},
		MaxOpenConns: maxConnections, MaxIdleConns: maxConnections, DialTimeout: dialTimeout, ReadTimeout: readTimeout,
	})
	if err != nil {
		return nil, fmt.Errorf("prepare the ClickHouse client: %w", err)
	}
	blocks, err := chpool.New(context.WithoutCancel(ctx), chpool.Options{MaxConns: maxConnections, ClientOptions: ch.Options{
		Address: config.Addresses[0], Dialer: firstToAnswer{config.Addresses, secure},
		Database: config.Database, User: config.User, Password: config.Password,
	}})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the ClickHouse client: %w", err), rows.Close())
	}
	db := &DB{config: config, rows: rows, blocks: blocks}
	db.servers = &servers{any: db}
	return db, nil
}

func (db *DB) ensureDatabase(ctx context.Context) error {
	if err := db.Exec(ctx, "SELECT 1"); Code(err) != UnknownDatabase {
		return err
	}
	outside := db.config
	outside.Database = "system"
	admin, err := dial(ctx, outside)
	if err != nil {
		return err
	}
	defer admin.closePools()
	return admin.Exec(ctx, "CREATE DATABASE IF NOT EXISTS "+sqltext.Name(db.config.Database)+" ENGINE = Atomic")
}

func (db *DB) settingNames(ctx context.Context) (map[string]bool, error) {
	var name string
	names := map[string]bool{}
	return names, db.Each(ctx, "SELECT name FROM system.settings", func() error {
		names[name] = true
		return nil
	}, &name)
}

func (db *DB) closePools() {
	db.blocks.Close()
	_ = db.rows.Close() // nothing is left to lose
}

// SharesFiles reports whether the server can read this machine's files.
func (db *DB) SharesFiles() bool { return db.config.SharesFiles }

// Exec runs a statement that has no result.
func (db *DB) Exec(ctx context.Context, sql string) error {
	if err := db.config.pass(ctx); err != nil {
		return err
	}
	if err := db.checkRoom(sql); err != nil {
		return err
	}
	var check writeCheck
	if err := db.rows.Exec(chgo.Context(db.queryContext(ctx), check.ofRows()), sql); err != nil {
		return classify(ctx, err)
	}
	return check.err()
}

// Row scans a query's only row into dest.
func (db *DB) Row(ctx context.Context, sql string, dest ...any) error {
	return classify(ctx, db.rows.QueryRow(db.queryContext(ctx), sql).Scan(dest...))
}

// Each scans every row of a query into dest, and calls visit after each.
func (db *DB) Each(ctx context.Context, sql string, visit func() error, dest ...any) error {
	rows, err := db.rows.Query(db.queryContext(ctx), sql)
	if err != nil {
		return classify(ctx, err)
	}
	defer func() { _ = rows.Close() }() // Err reports the same failure
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return classify(ctx, rows.Err())
}

type settingsKey struct{}

// WithSettings returns a context whose statements run with these settings too.
func WithSettings(ctx context.Context, settings Settings) context.Context {
	merged := maps.Clone(settingsOf(ctx))
	maps.Copy(merged, settings)
	return context.WithValue(ctx, settingsKey{}, merged)
}

func settingsOf(ctx context.Context) Settings {
	if settings, ok := ctx.Value(settingsKey{}).(Settings); ok {
		return settings
	}
	return baseSettings
}

// queryContext leaves out the settings that the server lacks, which the driver
// would insist on. They tune or turn off features that came with them.
func (db *DB) queryContext(ctx context.Context) context.Context {
	settings := maps.Clone(settingsOf(ctx))
	maps.DeleteFunc(settings, func(name string, _ any) bool { return db.known != nil && !db.known[name] })
	return chgo.Context(ctx, chgo.WithSettings(settings))
}

// UnknownDatabase is the Code of a connection to a database that is not there.
const UnknownDatabase = 81

// Code returns the server's code for an error, or 0 if it is not the server's.
func Code(err error) int {
	code, _ := exception(err)
	return code
}

// Message returns the server's own words for an error, or "" if it is not the server's.
func Message(err error) string {
	_, message := exception(err)
	return strings.TrimPrefix(message, "DB::Exception: ")
}

func exception(err error) (code int, message string) {
	if e, ok := errors.AsType[*chgo.Exception](err); ok {
		return int(e.Code), e.Message
	}
	if e, ok := ch.AsException(err); ok {
		return int(e.Code), e.Message
	}
	return 0, ""
}

var errNoAnswer = errors.New("ClickHouse does not answer")

// Caused reports whether an error came from ClickHouse or the way to it, for work that uses another engine too.
func Caused(err error) bool { return Code(err) != 0 || errors.Is(err, errNoAnswer) }

// classify marks a lost connection as an outage.
func classify(ctx context.Context, err error) error {
	var broken *net.OpError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &broken), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.Unavailable("%w: %w", errNoAnswer, err)
	case lacksRoom(err):
		return fault.NoRoom("ClickHouse", err)
	}
	return err
}
