package clickhouse

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/vector"
)

// Read runs a query whose columns are all unsigned numbers, strings or arrays
// of those, and passes each block of rows to visit. The vectors are reused
// once visit returns.
func (db *DB) Read(ctx context.Context, sql string, visit func(block []vector.Vector) error) error {
	var (
		results  blockResult
		visited  bool
		visitErr error
	)
	query := ch.Query{Body: sql, Result: &results, Settings: blockSettings(ctx)}
	query.OnResult = func(_ context.Context, block proto.Block) error {
		if block.Rows > 0 {
			visited, visitErr = true, visit(results.vectors)
		}
		return visitErr
	}
	err := classify(ctx, db.blocks.Do(ctx, query))
	// Connections that idled through a restart of the server fail once each.
	for tries := db.blocks.Stat().IdleResources() + 1; tries > 0 && !visited && errors.Is(err, fault.ErrUnavailable); tries-- {
		err = classify(ctx, db.blocks.Do(ctx, query))
	}
	if visitErr != nil {
		return visitErr
	}
	return err
}

// Write inserts blocks of rows into a table. It calls fill to put each block
// into columns, which it has emptied, until fill leaves them empty.
func (db *DB) Write(ctx context.Context, table string, columns proto.Input, fill func() error) error {
	// Inserts are not safe to repeat, so find a live connection first.
	if err := db.Read(ctx, "SELECT 1", func([]vector.Vector) error { return nil }); err != nil {
		return err
	}
	var fillErr error
	query := ch.Query{Body: columns.Into(table), Input: columns, Settings: blockSettings(ctx)}
	query.OnInput = func(context.Context) error {
		columns.Reset()
		if fillErr = fill(); fillErr == nil && columns[0].Data.Rows() == 0 {
			return io.EOF
		}
		return fillErr
	}
	columns.Reset()
	err := db.blocks.Do(ctx, query)
	if fillErr != nil {
		return fillErr
	}
	return classify(ctx, err)
}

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
