package clickhouse

import (
	"context"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/vector"
)

// Insert sends rows that are all at hand, as one block.
func (db *DB) Insert(ctx context.Context, table string, rows proto.Input) error {
	// An insert is not safe to repeat, so clear away dead connections first.
	if err := db.Read(ctx, "SELECT 1", func([]vector.Vector) error { return nil }); err != nil {
		return err
	}
	return classify(ctx, db.do(ctx, ch.Query{Body: rows.Into(table), Input: rows, Settings: blockSettings(ctx)}))
}
