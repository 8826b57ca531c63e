package clickhouse_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/signal"
	"testing"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"golang.org/x/sys/unix"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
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

// A limit on the size of the server's files stands in for a quota, which its free space does not show.
func TestAWriteThatFailsIsRefusedAndLosesNoEarlierRow(t *testing.T) {
	enginetest.ClickHouse(t)
	signal.Ignore(unix.SIGXFSZ) // the server inherits this, and so outlives the write
	defer signal.Reset(unix.SIGXFSZ)
	dir := t.TempDir()
	server, err := embedded.StartClickHouse(t.Context(), embedded.Options{Dir: dir})
	must(t, err)
	defer func() { must(t, server.Stop()) }()
	db, err := clickhouse.Open(t.Context(), clickhouse.Config{Addresses: []string{server.Address}, User: server.User, Password: server.Password, Folder: dir})
	must(t, err)
	defer db.Close()

	const half, limit = 10_000, 100_000 // two halves of 8 bytes a row outgrow the limit
	insert := func(rows int) string { return fmt.Sprintf("INSERT INTO t SELECT rand64() FROM numbers(%d)", rows) }
	read := func() (sum uint64, err error) {
		err = db.Row(t.Context(), "SELECT sum(x) FROM t", &sum)
		return sum, err
	}
	must(t, db.Exec(t.Context(), "CREATE TABLE t (x UInt64) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_parts_to_merge_at_once = 9"))
	must(t, db.Exec(t.Context(), insert(half)))
	must(t, db.Exec(t.Context(), insert(half)))
	want, err := read()
	must(t, err)

	var block proto.ColUInt64
	for range 2 * half {
		block.Append(rand.Uint64())
	}
	for name, write := range map[string]func() error{
		"a statement": func() error { return db.Exec(t.Context(), insert(2*half)) },
		"a block":     func() error { return db.Insert(t.Context(), "t", proto.Input{{Name: "x", Data: &block}}) },
		"a merge":     func() error { return db.Exec(t.Context(), "OPTIMIZE TABLE t FINAL") },
	} {
		pid := server.PID()
		must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: limit}, nil))
		if err := write(); err == nil && name != "a merge" {
			t.Errorf("%s that was cut short was acknowledged", name)
		}
		for deadline := time.Now().Add(time.Minute); server.PID() == pid; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the server was not restarted after %s", name)
			}
		}
		must(t, server.Ready(t.Context()))
		if got, err := read(); err != nil || got != want {
			t.Errorf("after %s the rows add up to %d (%v); want %d", name, got, err, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
