package selection

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/internal/vector"
)

func ignoreRow([]vector.Vector, int) {}

func TestAScanDelaysNoCountAndEndsInTheEngineWhenItsCallerLeaves(t *testing.T) {
	db := buildtest.Open(t)
	db.Lanes = lanes.New(lanes.Config{Light: 1, Heavy: 1})
	table := DayTable{DB: db}
	// Were it not killed, it would run until the engine's own limit.
	await := func(want uint64) {
		t.Helper()
		for deadline := time.Now().Add(MaxTime * 2 / 3); ; time.Sleep(10 * time.Millisecond) {
			var running uint64
			err := db.Row(t.Context(), "SELECT count() FROM system.processes WHERE current_database = currentDatabase() AND startsWith(query, 'SELECT sum(')", &running)
			if err == nil && running == want {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("%d scans are running, want %d; error %v", running, want, err)
			}
		}
	}
	heavy, leave := context.WithCancel(lanes.With(t.Context(), lanes.Heavy))
	ended := make(chan error)
	go func() {
		ended <- table.Read(heavy, nil, "SELECT sum(sleep(0.05)) FROM system.numbers SETTINGS max_block_size = 1", ignoreRow)
	}()
	await(1)
	if err := table.Read(heavy, nil, "SELECT 1", ignoreRow); !errors.Is(err, fault.ErrTooMany) {
		t.Errorf("a second scan gave %v", err)
	}
	light, cancel := WithTimeLimit(t.Context())
	defer cancel()
	if err := table.Read(light, nil, "SELECT 1", ignoreRow); err != nil {
		t.Errorf("a count gave %v", err)
	}
	if leave(); !errors.Is(<-ended, context.Canceled) {
		t.Error("the scan did not end as cancelled")
	}
	await(0)
}

func TestAQueryPastItsMemoryIsToldTheLimit(t *testing.T) {
	db := buildtest.Open(t)
	db.QueryMemory = 32 << 20
	err := DayTable{DB: db}.Read(t.Context(), nil, "SELECT uniqExact(number) FROM numbers(100000000)", ignoreRow)
	if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "limit of 32 MiB") {
		t.Errorf("got %v", err)
	}
}
