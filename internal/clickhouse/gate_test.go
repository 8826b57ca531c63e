package clickhouse_test

import (
	"context"
	"errors"
	"testing"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
)

func TestAClosedGateStopsEveryWriteAndNoRead(t *testing.T) {
	var closed error
	ctx, config := t.Context(), enginetest.ClickHouse(t)
	config.Gate = func(context.Context) error { return closed }
	db, err := clickhouse.Open(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE gated (n UInt8) ENGINE = Memory"); err != nil {
		t.Fatal(err)
	}
	closed = errors.New("deposed")
	rows := proto.Input{{Name: "n", Data: &proto.ColUInt8{1}}}
	for name, err := range map[string]error{
		"Exec":     db.Exec(ctx, "INSERT INTO gated VALUES (1)"),
		"Insert":   db.Insert(ctx, "gated", rows),
		"ReadWith": db.ReadWith(ctx, "INSERT INTO gated SELECT n FROM "+clickhouse.Sent, rows, nil),
		"Write":    db.Write(ctx, "gated", rows, func(func() error) error { return nil }),
	} {
		if !errors.Is(err, closed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	var count uint64
	if err := db.Row(ctx, "SELECT count() FROM gated", &count); err != nil || count != 0 {
		t.Errorf("got %d rows, %v", count, err)
	}
}
