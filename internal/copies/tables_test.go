package copies

import (
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
)

func TestADefinitionIsReplicatedWhereItsServerIsAndHoldsAnywhere(t *testing.T) {
	db, err := clickhouse.Dial(t.Context(), clickhouse.Config{Addresses: []string{"127.0.0.1:1"}, Cluster: "c", Database: "d", StoragePolicy: "hot"})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	node := clickhouse.Node{DB: db, Address: "a:9000", Shard: 1, Replicated: true}
	const rest = " ORDER BY n SETTINGS "
	for name, engine := range map[string][2]string{
		"stream_i_s": {"ReplacingMergeTree(revision)", "ReplicatedReplacingMergeTree('/assort/c/d/stream_i_s/1', 'a:9000', revision)" + rest + "storage_policy = 'hot', "},
		"rows_i_1_1": {"MergeTree", "ReplicatedMergeTree('/assort/c/d/rows_i_1_1/1', 'a:9000')" + rest + "storage_policy = 'hot', "},
		"numbers_i":  {"MergeTree", "MergeTree" + rest},
	} {
		definition := Definition("(n UInt8) ENGINE = " + engine[0] + rest + "x = 1")
		there := " (n UInt8) ENGINE = " + engine[1] + "x = 1"
		if got := definition.createSQL(node, name, name); got != "CREATE TABLE IF NOT EXISTS "+name+there {
			t.Errorf("%s is made by %s", name, got)
		}
		if got := Define(name, "CREATE TABLE d."+name+there); got != definition {
			t.Errorf("%s is read back as %s", name, got)
		}
	}
}
