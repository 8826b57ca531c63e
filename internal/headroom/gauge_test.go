package headroom

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
)

func TestAServersFiguresAreReadAndItsOwnStatementsKnown(t *testing.T) {
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	g := &gauge{db: db, metrics: "figures"}
	if readings := g.read(t.Context()); len(readings) > 0 {
		t.Errorf("a server with no figures reads %v", readings)
	}
	// The embedded engine has no such table of its own.
	err = db.Exec(t.Context(), `CREATE VIEW figures AS SELECT * FROM values('metric String, value Float64',
		('OSIdleTimeCPU0', 0), ('OSIdleTimeCPU1', 0), ('OSIdleTime', 0), ('OSUserTimeNormalized', 0.5), ('OSSystemTimeNormalized', 0.25),
		('OSMemoryTotal', 8e9), ('OSMemoryAvailable', 6e9), ('CGroupMemoryTotal', 2e9), ('CGroupMemoryUsed', 1e9), ('LoadAverage1', 9), ('OSProcessesRunning', 4))`)
	if err != nil {
		t.Fatal(err)
	}
	working, stop := context.WithCancel(t.Context())
	ctx, end := New(DefaultConfig(), db, false).Begin(working, Build, nil)
	stopped := make(chan struct{})
	defer func() { stop(); <-stopped; end() }()
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			// As a warmed query is, it is logged with a comment of its own.
			_ = db.Exec(clickhouse.WithSettings(ctx, clickhouse.Settings{"log_comment": `{"by":"` + Mark(ctx) + `"}`}), "SELECT sleep(0.5)")
		}
	}()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		r, err := g.readNode(t.Context(), db)
		if want := (usage{cpu: 75, memory: 50, load: 150}); err != nil || r.all != want || time.Now().After(deadline) {
			t.Fatalf("got %+v, %v; want %v, and the processors counted as the build's", r, err, want)
		}
		if r.ownCPU == 75 {
			return
		}
	}
}

func TestThisProcessIsOnesOwnShareOfTheMachine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux gives readings")
	}
	var m machine
	for deadline := time.Now().Add(time.Minute); ; {
		r, err := m.read(0)
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("got %+v, %v", r, err)
		}
		if r.ownCPU > 0 && r.ownMemory > 0 && r.others(true)[cpu] < r.all[cpu] && r.others(true)[memory] < r.all[memory] {
			return
		}
	}
}
