package copies_test

import (
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/enginetest"
)

// The engine at hand takes the statements of replicated tables, and cannot write to them.
func TestADefinitionIsReplicatedWhereThereIsAKeeperAndHoldsAnywhere(t *testing.T) {
	config := enginetest.StartClusterOn(t, enginetest.ZooKeeper(t), 1, 1).Config()
	config.StoragePolicy = embedded.TwoDisks
	db, err := clickhouse.Open(t.Context(), config)
	must(t, err)
	defer db.Close()
	nodes, err := db.Nodes(t.Context())
	must(t, err)
	for name, table := range map[string]struct{ engine, want string }{
		"stream_i_s": {"ReplacingMergeTree(n)", "ReplicatedReplacingMergeTree " + embedded.TwoDisks},
		"rows_i_1_1": {"MergeTree", "ReplicatedMergeTree " + embedded.TwoDisks},
		"numbers_i":  {"MergeTree", "MergeTree default"},
	} {
		definition := copies.Definition("(`n` UInt8) ENGINE = " + table.engine + " ORDER BY n SETTINGS index_granularity = 8192")
		must(t, copies.Create(t.Context(), nodes[0].DB, name, definition))
		var got, statement string
		must(t, db.Row(t.Context(), "SELECT concat(engine, ' ', storage_policy), create_table_query FROM system.tables WHERE database = currentDatabase() AND name = '"+name+"'", &got, &statement))
		if back := copies.Define(name, statement); got != table.want || back != definition {
			t.Errorf("%s is a %s, and is read back as %s", name, got, back)
		}
	}
}
