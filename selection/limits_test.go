package selection_test

import (
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
)

func TestQueriesRunWithinLimitsThatExplainThemselves(t *testing.T) {
	table := selection.DayTable{DB: selectiontest.Load(t, selectiontest.Grocer()).Deps.DB}
	var seconds, bytes uint64
	err := table.Read(t.Context(), nil, "SELECT toUInt64(getSetting('max_execution_time')), toUInt64(getSetting('max_memory_usage'))",
		func(block []vector.Vector, row int) { seconds, bytes = block[0].Uint(row), block[1].Uint(row) })
	if err != nil || seconds != 30 || bytes != selection.MaxMemory {
		t.Errorf("the limits are %d seconds and %d bytes (%v)", seconds, bytes, err)
	}

	// Lower limits than the real ones give the same failures sooner.
	ignore := func([]vector.Vector, int) {}
	err = table.Read(t.Context(), nil, "SELECT uniqExact(number) FROM numbers(10000000) SETTINGS max_memory_usage = 5000000", ignore)
	checkFault(t, err, fault.ErrInvalid, "2 GiB of memory")
	err = table.Read(t.Context(), nil, "SELECT sum(sleepEachRow(0.02)) FROM numbers(100) SETTINGS max_block_size = 1, max_execution_time = 0.05", ignore)
	checkFault(t, err, fault.ErrUnavailable, "limit of 30s")
}
