package enginetest

import (
	"errors"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/fault"
)

func TestAClusterLosesAndGainsServers(t *testing.T) {
	cluster, ctx := StartCluster(t, 1, 2), t.Context()
	config := cluster.Config()
	config.StoragePolicy = embedded.TwoDisks
	db := open(t, config)
	table := clickhouse.Table{Name: "t", Columns: []string{"id UInt8"}, Engine: "MergeTree", Keys: "ORDER BY id", ShardBy: "id"}
	must(t, db.EachNode(ctx, func(node clickhouse.Node) error {
		return errors.Join(node.Exec(ctx, node.LocalSQL(table, db.Local("t"))), node.Exec(ctx, node.DistributedSQL(table, 1)))
	}))
	must(t, db.Exec(ctx, "INSERT INTO t SETTINGS distributed_foreground_insert = 1 SELECT 1"))

	cluster.Kill(0, 0)
	topology, err := db.Topology(ctx)
	must(t, err)
	if writers, err := topology.Writers(); err != nil || writers[0].Replica != 2 || !errors.Is(topology.Nodes()[0].Down, fault.ErrUnavailable) {
		t.Fatalf("with the first copy killed, the writers are %+v (%v) of %+v", writers, err, topology)
	}

	cluster.RestartEmpty(t, 0, 0)
	cluster.AddGroup(t, 1)
	var rows []uint64
	must(t, db.EachNode(ctx, func(node clickhouse.Node) error {
		rows = append(rows, 0)
		return node.Row(ctx, "SELECT sum(rows) FROM system.parts WHERE database = currentDatabase() AND disk_name IN ('first', 'second')", &rows[len(rows)-1])
	}))
	if len(rows) != 3 || rows[0] != 0 || rows[1] != 1 || rows[2] != 0 {
		t.Errorf("the emptied, the restarted and the new server have %v rows", rows)
	}
}
