package chpush_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/widetable"
)

// trickling is a source that gives a few rows at a time, over half a minute, to a table that was empty.
type trickling struct {
	chpush.Source
	table string
	slow  string // the SQL that picks the server to which it does so
}

func (s trickling) Select(ctx context.Context, leaves []uint32) (context.Context, string) {
	ctx, query := s.Source.Select(ctx, leaves)
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"max_block_size": 2, "min_joined_block_size_rows": 0, "min_joined_block_size_bytes": 0,
		"min_insert_block_size_bytes": 1, "max_threads": 1, "query_plan_filter_push_down": 0,
	})
	return ctx, fmt.Sprintf(`SELECT merged.* FROM (SELECT toUInt32(number) AS paced FROM numbers(1, %d) WHERE NOT sleepEachRow(if(%s AND (SELECT count() FROM %s) = 0, 0.1, 0))) AS pace
		INNER JOIN (%s) AS merged ON merged.number = paced`, products, s.slow, s.table, query)
}

// startLoad returns once one of the servers is in mid-load.
func startLoad(t *testing.T, db *clickhouse.DB, merge *widetable.Merge, server int) <-chan error {
	t.Helper()
	gen, loaded := merge.Generation, make(chan error, 1)
	must(t, chpush.Begin(t.Context(), db, gen, merge))
	var id string
	must(t, nodesOf(t, db)[server].Row(t.Context(), "SELECT toString(tcpPort())", &id))
	source := trickling{merge, db.Local(gen.Table()), "tcpPort() = " + id}
	go func() { loaded <- chpush.Load(t.Context(), gen, source) }()
	for copiesOf(t, db, gen.Table())[server] <= 0 && len(loaded) == 0 {
		time.Sleep(20 * time.Millisecond)
	}
	if len(loaded) > 0 {
		t.Fatalf("the load ended before it could be broken: %v", <-loaded)
	}
	return loaded
}

// relay passes connections on to a server. cut breaks those that there are, and the server hears nothing of it.
func relay(t *testing.T, server string) (address string, cut func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	first, end := context.WithCancel(t.Context())
	var wasCut atomic.Bool
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", server)
			if err != nil {
				return
			}
			if !wasCut.Load() {
				context.AfterFunc(first, func() { _ = near.Close() })
			}
			context.AfterFunc(t.Context(), func() { _ = far.Close() })
			go func() { _, _ = io.Copy(far, near) }()
			go func() { _, _ = io.Copy(near, far) }()
		}
	}()
	return listener.Addr().String(), func() { wasCut.Store(true); end() }
}

func TestALoadThatBreaksOffIsCarriedOnAndDoublesNothing(t *testing.T) {
	config := enginetest.ClickHouse(t)
	direct := buildtest.Connect(t, config)
	address, cut := relay(t, config.Addresses[0])
	config.Addresses, config.Writers = []string{address}, 1
	db := buildtest.Connect(t, config)
	merge, err := buildtest.Prepare(t, db, shop())
	must(t, err)
	gen := merge.Generation
	loaded := startLoad(t, db, merge, 0)
	cut()
	must(t, <-loaded)

	var inserts uint64
	must(t, direct.Row(t.Context(), "SELECT count() FROM system.processes WHERE current_database = currentDatabase() AND query_kind = 'Insert'", &inserts))
	if inserts > 0 {
		t.Error("the broken insert still runs")
	}
	wantCopies(t, direct, gen.Table(), products)
	if result, err := chpush.Reconcile(t.Context(), db, gen, merge); err != nil || len(result.Repairs) > 0 {
		t.Errorf("got repairs %+v and error %v", result.Repairs, err)
	}
}
