package discard

import (
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
)

func TestLargeThingsAreDetachedNowAndDroppedLater(t *testing.T) {
	usual := policy
	t.Cleanup(func() { policy = usual })
	policy.large, policy.leastFree = 100_000, 0
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	// A user whose profile guards against drops, as a server does by default past 50 GB.
	ctx := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"max_table_size_to_drop": 1, "max_partition_size_to_drop": 1})
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	create := func(name, rows string) {
		must(db.Exec(ctx, "CREATE TABLE "+name+" ENGINE = MergeTree PARTITION BY day ORDER BY day AS SELECT least(number, 3) AS day, rand64() AS noise FROM numbers("+rows+")"))
	}
	want := func(state string) {
		t.Helper()
		var got string
		must(db.Row(ctx, `SELECT concat(
			(SELECT groupArray(name) FROM system.tables WHERE database = currentDatabase()), ' ', (SELECT arraySort(groupUniqArray(day)) FROM days), ' ',
			(SELECT count() FROM system.detached_tables WHERE database = currentDatabase()), ' ',
			(SELECT count() FROM system.detached_parts WHERE database = currentDatabase()))`, &got))
		if got != state {
			t.Fatalf("tables, days, detached tables and detached parts are %s, want %s", got, state)
		}
	}
	create("small", "2")
	create("large", "50000")
	create("days", "50000")
	if db.Exec(ctx, "DROP TABLE small") == nil {
		t.Fatal("the guard against drops is off")
	}
	must(db.Exec(t.Context(), "ALTER TABLE days DETACH PARTITION ID '0'")) // by a person

	must(Tables(ctx, db, "small", "large", "absent"))
	must(Partitions(ctx, db, "days", []string{"2", "3"}))
	must(Purge(ctx, db, false))
	want("['days'] [1] 2 1")

	policy.delay = 0
	must(Purge(ctx, db, false))
	want("['days'] [1] 0 1")

	// Nothing waits once a disk is filling up.
	policy.delay = time.Hour
	create("large", "50000")
	must(Tables(ctx, db, "large"))
	want("['days'] [1] 1 1")
	policy.leastFree = 1
	create("large", "50000")
	must(Tables(ctx, db, "large"))
	want("['days'] [1] 1 1")
	must(Purge(ctx, db, false))
	want("['days'] [1] 0 1")
}
