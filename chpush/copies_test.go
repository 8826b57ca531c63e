package chpush_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copiesOf returns the rows of each server's local table: -1 if it has none or is down.
func copiesOf(t *testing.T, db *clickhouse.DB, table string) (rows []int64) {
	t.Helper()
	for _, node := range nodesOf(t, db) {
		count := int64(-1)
		_ = node.Row(t.Context(), "SELECT toInt64(count()) FROM "+db.Local(table), &count) // which then stays
		rows = append(rows, count)
	}
	return rows
}

func nodesOf(t *testing.T, db *clickhouse.DB) []clickhouse.Node {
	t.Helper()
	nodes, err := db.Nodes(t.Context())
	must(t, err)
	return nodes
}

func wantCopies(t *testing.T, db *clickhouse.DB, table string, want ...int64) {
	t.Helper()
	if got := copiesOf(t, db, table); !slices.Equal(got, want) {
		t.Fatalf("the servers have %v rows of %s, want %v", got, table, want)
	}
}

// wantWhole reads the table by way of each server, with none of the router's checks, preferring each replica in turn.
func wantWhole(t *testing.T, db *clickhouse.DB, table string, want uint64) {
	t.Helper()
	for _, node := range nodesOf(t, db) {
		for replica := range 2 {
			var rows, keys uint64
			ctx := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"load_balancing": "first_or_random", "load_balancing_first_offset": replica})
			if err := node.Row(ctx, "SELECT count(), uniqExact(key) FROM "+table, &rows, &keys); err != nil || rows != want || keys != want {
				t.Fatalf("%s reads %d rows and %d keys of %s (%v), want %d", node.Address, rows, keys, table, err, want)
			}
		}
	}
}

func mend(t *testing.T, db *clickhouse.DB, gen *generation.Generation) error {
	return chpush.Mend(t.Context(), db, gen.Names.Instance, func(build int64, _ string) bool { return build == gen.Names.Build }, func(string, string) {})
}

func TestTwoShardsOfTwoCopies(t *testing.T) {
	cluster := enginetest.StartCluster(t, 2, 2)
	config := cluster.Config()
	config.StoragePolicy = embedded.TwoDisks
	db := buildtest.Connect(t, config)
	merge := load(t, db)
	gen, table := merge.Generation, merge.Generation.Table()
	shares := copiesOf(t, db, table)
	a, b := shares[0], shares[2]
	if a+b != products || min(a, b) < products/3 {
		t.Fatalf("the servers have %v rows, want about half each", shares)
	}
	wantCopies(t, db, table, a, a, b, b)
	all, err := chpush.Numbers(t.Context(), db, gen)
	must(t, err)
	const archived = 40
	must(t, chpush.Archive(t.Context(), db, gen, members.SetOf(all.Bitmap().ToArray()[:archived]...)))
	whole, archive := buildtest.Rows(t, db, gen), gen.Archive().Table()
	kept := copiesOf(t, db, archive)
	last := nodesOf(t, db)[3]
	spoil := func(t *testing.T, statement string) {
		ctx := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"mutations_sync": 1})
		must(t, last.Exec(ctx, fmt.Sprintf(statement, db.Local(table))))
	}

	t.Run("each shard stages only its own keys, on one of its servers", func(t *testing.T) {
		var staged string
		must(t, db.Row(t.Context(), "SELECT name FROM system.tables WHERE database = currentDatabase() AND match(name, '_rows[0-9]+$')", &staged))
		wantCopies(t, db, staged, a, -1, b, -1)
	})

	t.Run("the password shows in no definition or error", func(t *testing.T) {
		var shown string
		must(t, db.Row(t.Context(), "SELECT arrayStringConcat(groupArray(create_table_query || engine_full)) FROM system.tables WHERE database = currentDatabase()", &shown))
		for table, columns := range map[string]string{"absent": "*", db.Local(table): "absent"} {
			shown += fmt.Sprint(db.Exec(t.Context(), "SELECT "+columns+" FROM "+db.Remote([]clickhouse.Node{last}, table, "")))
		}
		if strings.Contains(shown, config.Password) || !strings.Contains(shown, "remote(") || !strings.Contains(shown, "absent") {
			t.Error(shown)
		}
	})

	t.Run("rows are stored by the policy", func(t *testing.T) {
		for _, node := range nodesOf(t, db) {
			var policies []string
			must(t, node.Row(t.Context(), "SELECT groupUniqArray(storage_policy) FROM system.tables WHERE database = currentDatabase() AND endsWith(name, '_shard')", &policies))
			if !slices.Equal(policies, []string{embedded.TwoDisks}) {
				t.Errorf("the tables of %s have the policies %q", node.Address, policies)
			}
		}
	})

	t.Run("reconciling finds a replica with an altered value, and copies it again", func(t *testing.T) {
		spoil(t, "ALTER TABLE %s UPDATE t2 = 0 WHERE leaf = 1")
		result, err := chpush.Reconcile(t.Context(), db, gen, merge)
		must(t, err)
		if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], last.Address+" had a damaged copy") {
			t.Errorf("got warnings %q", result.Warnings)
		}
		if diff := cmp.Diff(whole, buildtest.Rows(t, last.DB, gen)); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("a replica that loses rows later is copied again", func(t *testing.T) {
		spoil(t, "DELETE FROM %s WHERE leaf = 1")
		must(t, mend(t, db, gen))
		wantCopies(t, db, table, a, a, b, b)
	})

	t.Run("a replica that loses its disk gets day tables and archives back", func(t *testing.T) {
		cluster.RestartEmpty(t, 1, 1)
		must(t, mend(t, db, gen))
		wantCopies(t, db, table, a, a, b, b)
		wantCopies(t, db, archive, kept...)
		var definitions [2]string
		for i, node := range nodesOf(t, db)[2:] {
			must(t, node.Row(t.Context(), "SHOW CREATE TABLE "+db.Local(table), &definitions[i]))
		}
		if diff := cmp.Diff(definitions[0], definitions[1]); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("a load goes on without a replica, which is not read until it is filled", func(t *testing.T) {
		cluster.Kill(1, 0)
		merge, err := buildtest.Prepare(t, db, shop())
		must(t, err)
		gen := merge.Generation
		must(t, chpush.Begin(t.Context(), db, gen, merge))
		must(t, chpush.Load(t.Context(), gen, merge))
		result, err := chpush.Reconcile(t.Context(), db, gen, merge)
		must(t, err)
		if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], cluster.Groups[1][0].Address+" has no copy of shard 2") {
			t.Errorf("got warnings %q", result.Warnings)
		}
		cluster.Restart(t, 1, 0)
		must(t, db.Widen(t.Context()))
		wantCopies(t, db, gen.Table(), a, a, -1, b)
		wantWhole(t, db, gen.Table(), products)
		must(t, mend(t, db, gen))
		wantCopies(t, db, gen.Table(), a, a, b, b)
	})

	t.Run("a writer that is killed in mid-load carries on if it comes back with all its rows", func(t *testing.T) {
		for _, loses := range []string{"nothing", "staged rows", "its disk"} {
			merge, err := buildtest.Prepare(t, db, shop())
			must(t, err)
			gen, writer := merge.Generation, nodesOf(t, db)[2]
			loaded := startLoad(t, db, merge, 2)
			if loses == "staged rows" { // as in a power cut
				var parts []string
				must(t, writer.Row(t.Context(), "SELECT groupArray(path) FROM system.parts WHERE database = currentDatabase() AND startsWith(table, '"+gen.Names.Table("rows")+"')", &parts))
				cluster.Kill(1, 0)
				must(t, os.RemoveAll(parts[0]))
			}
			if loses == "its disk" {
				must(t, cluster.Groups[1][0].Wipe())
			}
			cluster.Restart(t, 1, 0)
			if err := <-loaded; loses != "nothing" {
				if !clickhouse.Lost(err) || !strings.Contains(err.Error(), "without all the rows") {
					t.Errorf("with a writer that has lost %s, the load gives %v", loses, err)
				}
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			if result, err := chpush.Reconcile(t.Context(), db, gen, merge); err != nil || len(result.Repairs) > 0 {
				t.Errorf("got repairs %+v and error %v", result.Repairs, err)
			}
			wantCopies(t, db, gen.Table(), a, a, b, b)
		}
		must(t, mend(t, db, gen))
	})

	t.Run("a replica stands in for a writer whose disk is full", func(t *testing.T) {
		full := cluster.Groups[1][0]
		reserve := filepath.Join(full.Dir(), "config.d", "reserve.xml")
		must(t, os.MkdirAll(filepath.Dir(reserve), 0o700))
		must(t, os.WriteFile(reserve, fmt.Appendf(nil, "<clickhouse><storage_configuration><disks><first>%s</first><second>%[1]s</second></disks></storage_configuration></clickhouse>",
			"<keep_free_space_ratio>1</keep_free_space_ratio>"), 0o600))
		cluster.Restart(t, 1, 0)
		next := load(t, db).Generation
		wantCopies(t, db, next.Table(), a, a, -1, b)
		must(t, chpush.Archive(t.Context(), db, gen, all))
		wantCopies(t, db, archive, a, a, -1, b)
		must(t, os.Remove(reserve))
		cluster.Restart(t, 1, 0)
		must(t, errors.Join(mend(t, db, next), mend(t, db, gen)))
		wantCopies(t, db, next.Table(), a, a, b, b)
		must(t, chpush.Archive(t.Context(), db, gen, members.SetOf(all.Bitmap().ToArray()[:archived]...)))
	})

	t.Run("a server with no room for a definition stops a load only if it is a writer", func(t *testing.T) {
		own := config
		own.Addresses, own.Folder = []string{last.Address}, "/proc" // which never has a free block
		for replica, refused := range []bool{true, false} {
			topology, err := db.Topology(t.Context())
			must(t, err)
			topology.Groups[1].Nodes[replica].DB = buildtest.Connect(t, own)
			if err := topology.Distribute(t.Context(), chpush.Table(gen), 2); errors.Is(err, fault.ErrNoRoom) != refused && runtime.GOOS == "linux" {
				t.Errorf("with replica %d full, got %v", replica+1, err)
			}
		}
	})

	t.Run("a new group leaves old tables readable, and takes its share of the next", func(t *testing.T) {
		cluster.AddGroup(t, 1)
		for _, need := range []clickhouse.Need{{Table: table, Rows: products}, {Table: archive, Rows: archived}} {
			var rows uint64
			ctx, on, err := db.Holding(need).Pick(t.Context())
			must(t, err)
			if err := on.Row(ctx, "SELECT count() FROM "+need.Table, &rows); err != nil || rows != need.Rows {
				t.Fatalf("the first read of %s gives %d rows (%v)", need.Table, rows, err)
			}
			wantWhole(t, db, need.Table, need.Rows)
		}
		must(t, chpush.Archive(t.Context(), db, gen, all))
		wantCopies(t, db, archive, a, a, b, b, 0)
		next := load(t, db).Generation.Table()
		if shares := copiesOf(t, db, next); shares[4] < products/5 {
			t.Errorf("the servers have %v rows of the next build", shares)
		}
		wantWhole(t, db, next, products)
	})

	t.Run("a shard that has lost every copy is never taken for a new one", func(t *testing.T) {
		spoil(t, "TRUNCATE TABLE %s")
		must(t, nodesOf(t, db)[2].Exec(t.Context(), "DROP TABLE "+db.Local(table)))
		if err := mend(t, db, gen); err == nil || !strings.Contains(err.Error(), "no server of shard 2") {
			t.Errorf("got %v", err)
		}
		must(t, db.Widen(t.Context()))
		var rows uint64
		if err := db.Row(t.Context(), "SELECT count() FROM "+table, &rows); err == nil {
			t.Errorf("%d rows were counted", rows)
		}
	})

	t.Run("a build is refused while a whole shard is down", func(t *testing.T) {
		cluster.Kill(2, 0)
		if _, err := buildtest.Prepare(t, db, shop()); !errors.Is(err, fault.ErrUnavailable) || !strings.Contains(err.Error(), "shard 3") {
			t.Errorf("got %v", err)
		}
	})
}
