package clickhouse

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/vector"
)

// Read runs a query whose columns are all unsigned numbers, strings or arrays
// of those, and passes each block of rows to visit. The vectors are reused
// once visit returns.
func (db *DB) Read(ctx context.Context, sql string, visit func(block []vector.Vector) error) error {
	return db.ReadWith(ctx, sql, nil, visit)
}

// Sent is the name by which a query knows the rows that came with it.
const Sent = "sent"

// ReadWith is Read for a query that brings rows along, as the table Sent. An INSERT is sent only once.
func (db *DB) ReadWith(ctx context.Context, sql string, sent proto.Input, visit func(block []vector.Vector) error) error {
	var (
		results  blockResult
		visited  bool
		visitErr error
	)
	query := ch.Query{Body: sql, Result: &results, ExternalData: sent, ExternalTable: Sent, Settings: blockSettings(ctx)}
	query.OnResult = func(_ context.Context, block proto.Block) error {
		if block.Rows > 0 {
			visited, visitErr = true, visit(results.vectors)
		}
		return visitErr
	}
	if isInsert(sql) {
		if err := db.clearDead(ctx); err != nil {
			return err
		}
		return classify(ctx, db.do(ctx, query))
	}
	err := classify(ctx, db.do(ctx, query))
	// Connections that idled through a restart of the server fail once each.
	for tries := db.blocks.Stat().IdleResources() + 1; tries > 0 && !visited && errors.Is(err, fault.ErrUnavailable); tries-- {
		err = classify(ctx, db.do(ctx, query))
	}
	if visitErr != nil {
		return visitErr
	}
	return err
}

func isInsert(sql string) bool { return strings.HasPrefix(sql, "INSERT") }

// clearDead rids the pool of dead connections ahead of an insert, which is not
// safe to repeat: one that fails may have stored some of its rows, or all.
func (db *DB) clearDead(ctx context.Context) error {
	return db.Read(ctx, "SELECT 1", func([]vector.Vector) error { return nil })
}

// Write inserts rows into a table. produce appends them to columns, and calls
// send whenever those hold enough for a block; what it leaves there is sent last.
func (db *DB) Write(ctx context.Context, table string, columns proto.Input, produce func(send func() error) error) error {
	if err := db.clearDead(ctx); err != nil {
		return err
	}
	var produceErr error
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		produceErr = produce(func() error {
			if !yield(struct{}{}) {
				return errAbandoned
			}
			return nil
		})
	})
	defer stop()
	query := ch.Query{Body: columns.Into(table), Input: columns, Settings: blockSettings(ctx)}
	query.OnInput = func(context.Context) error {
		columns.Reset()
		// The library drops the rows of a first block that comes with io.EOF.
		if _, more := next(); more || produceErr == nil && columns[0].Data.Rows() > 0 {
			return nil
		}
		return cmp.Or(produceErr, io.EOF)
	}
	err := db.do(ctx, query)
	if produceErr != nil {
		return produceErr
	}
	return classify(ctx, err)
}

// do closes the connection of a query that broke off. The library may put it
// back with the rest of the answer unread, for the next query to take as its own.
func (db *DB) do(ctx context.Context, query ch.Query) error {
	conn, err := db.blocks.Acquire(ctx)
	if err != nil {
		return err
	}
	var check writeCheck
	if isInsert(query.Body) {
		if err := db.config.pass(ctx); err != nil {
			conn.Release()
			return err
		}
		query.OnProfileEvents = check.ofBlocks
	}
	if err := conn.Do(ctx, query); err != nil {
		_ = conn.Close() // it is broken already
		return err
	}
	conn.Release()
	return check.err()
}

var errAbandoned = errors.New("the insert was abandoned")

func blockSettings(ctx context.Context) []ch.Setting {
	var settings []ch.Setting
	for name, value := range settingsOf(ctx) {
		settings = append(settings, ch.Setting{Key: name, Value: fmt.Sprint(value)})
	}
	return settings
}

// firstToAnswer dials addresses in order.
type firstToAnswer struct {
	addresses []string
	secure    *tls.Config
}

func (f firstToAnswer) DialContext(ctx context.Context, network, _ string) (conn net.Conn, err error) {
	plain := &net.Dialer{Timeout: dialTimeout}
	dial := plain.DialContext
	if f.secure != nil {
		dial = (&tls.Dialer{NetDialer: plain, Config: f.secure}).DialContext
	}
	for _, address := range f.addresses {
		if conn, err = dial(ctx, network, address); err == nil {
			break
		}
	}
	return conn, err
}
