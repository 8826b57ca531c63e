package clickhouse_test

import (
	"errors"
	"testing"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/vector"
)

func TestAnInsertThatBreaksOffIsNotSentAgain(t *testing.T) {
	db := buildtest.Open(t)
	succeed(t, db.Exec(t.Context(), "CREATE TABLE once (n UInt64) ENGINE = MergeTree ORDER BY n"))
	ctx := clickhouse.WithSettings(t.Context(), clickhouse.Settings{
		"allow_custom_error_code_in_throwif": 1, "max_threads": 1, "max_block_size": 1, "min_insert_block_size_rows": 1, "min_insert_block_size_bytes": 1,
	})
	const insert = "INSERT INTO once SELECT number FROM numbers(20) WHERE NOT throwIf(number = 19, 'the disk is full', toInt32(243))"
	if err := db.ReadWith(ctx, insert, nil, func([]vector.Vector) error { return nil }); !errors.Is(err, fault.ErrUnavailable) {
		t.Fatalf("got %v; want an outage", err)
	}
	var rows, different uint64
	succeed(t, db.Row(t.Context(), "SELECT count(), uniqExact(n) FROM once", &rows, &different))
	if rows == 0 || rows != different {
		t.Errorf("the table has %d rows, of which %d differ", rows, different)
	}
}
