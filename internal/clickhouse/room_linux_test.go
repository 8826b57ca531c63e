package clickhouse_test

import (
	"errors"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
)

func TestNoDefinitionIsWrittenToAFullDisk(t *testing.T) {
	config := enginetest.ClickHouse(t)
	roomy, err := clickhouse.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer roomy.Close()
	config.Folder = "/proc" // which never has a free block
	full, err := clickhouse.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	for sql, refused := range map[string]bool{
		"CREATE TABLE b (x UInt8) ENGINE = MergeTree ORDER BY x": true, "ALTER TABLE a ADD COLUMN y UInt8": true, "DROP TABLE IF EXISTS b": false,
	} {
		if err := full.Exec(t.Context(), sql); errors.Is(err, fault.ErrNoRoom) != refused {
			t.Errorf("%s gives %v", sql, err)
		}
	}
}
