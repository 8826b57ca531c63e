package chpush_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// No one engine at hand both knows today's SQL and replicates, so each shows its half.
func TestReplicatedTables(t *testing.T) {
	keeper := enginetest.ZooKeeper(t)
	cluster := enginetest.StartClusterOn(t, keeper, 2, 2)
	db := buildtest.Connect(t, cluster.Config())
	key := &tags.Tag{Name: "sku", Type: tags.String, Storage: tags.Storage{Column: generation.KeyColumn, Form: tags.Text}}
	gen := &generation.Generation{Names: generation.Names{Instance: "x", Build: 7}, Catalogue: tags.NewCatalogue(key)}
	nodes, first, second := nodesOf(t, db), enginetest.StartOldClickHouse(t, keeper), enginetest.StartOldClickHouse(t, keeper)

	t.Run("today's engine takes the statements, and Keeper lists each shard's own replicas", func(t *testing.T) {
		must(t, chpush.Create(t.Context(), db, gen))
		for group := range slices.Chunk(nodes, 2) {
			var engines []string
			must(t, group[0].Row(t.Context(), "SELECT arraySort(groupArray(engine)) FROM system.tables WHERE database = currentDatabase()", &engines))
			replicas := first.Run(t, "SELECT name FROM system.zookeeper WHERE path = '"+group[0].KeeperPath(gen.Table())+"/replicas' ORDER BY name")
			want := []string{"Distributed", "ReplicatedReplacingMergeTree", min(group[0].Address, group[1].Address), max(group[0].Address, group[1].Address)}
			if diff := cmp.Diff(want, append(engines, strings.Fields(replicas)...)); diff != "" {
				t.Errorf("the engines and replicas of shard %d (-want +got):\n%s", group[0].Shard, diff)
			}
		}
	})

	t.Run("a server that has lost its disk takes its old place in Keeper", func(t *testing.T) {
		cluster.RestartEmpty(t, 1, 1)
		must(t, nodes[3].Reach(t.Context()))
		statement := nodes[3].LocalSQL(chpush.Table(gen), "draft")
		if err := nodes[3].Exec(t.Context(), statement); err == nil {
			t.Fatal("Keeper had forgotten the server")
		}
		must(t, nodes[3].CreateReplica(t.Context(), gen.Table(), statement))
	})

	t.Run("an old engine replicates them, to a copy that joins late under another name", func(t *testing.T) {
		// It has no codecs, and not all of the settings.
		table := chpush.Table(gen.Archive())
		table.Settings = nil
		for i, column := range table.Columns {
			table.Columns[i] = strings.Join(strings.Fields(column)[:2], " ")
		}
		local := db.Local(table.Name)
		fill := func(server enginetest.OldClickHouse, table string, rows int) {
			server.Run(t, fmt.Sprintf("INSERT INTO %s SELECT toUInt32(number), 0, number, toString(number) FROM numbers(%d)", table, rows))
		}
		wantRows := func(server enginetest.OldClickHouse, table, want string) {
			t.Helper()
			server.Run(t, "SYSTEM SYNC REPLICA "+table)
			if got := server.Run(t, "SELECT count(), uniqExact(key) FROM "+table+" FORMAT CSV"); got != want {
				t.Errorf("%s has %s rows and keys, want %s", table, got, want)
			}
		}
		first.Run(t, nodes[0].LocalSQL(table, local))
		fill(first, local, 1000)
		second.Run(t, nodes[2].LocalSQL(table, "other_shard"))
		fill(second, "other_shard", 5)

		second.Run(t, nodes[1].LocalSQL(table, "draft"))
		wantRows(second, "draft", "1000,1000")
		second.Run(t, "RENAME TABLE draft TO "+local)
		fill(second, local, 10)
		wantRows(first, local, "1010,1000")
		wantRows(second, "other_shard", "5,5")
	})
}
