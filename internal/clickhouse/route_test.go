package clickhouse_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/vector"
)

const routedRows = 101

// routed is a table of the numbers below routedRows, on two shards of two copies.
type routed struct {
	enginetest.Cluster
	db    *clickhouse.DB
	nodes []clickhouse.Node
	need  clickhouse.Need
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openRouted(t *testing.T, cluster enginetest.Cluster, others ...clickhouse.ClusterConfig) *routed {
	config := cluster.Config()
	if others != nil {
		config.Clusters = append([]clickhouse.ClusterConfig{{Name: "east", Addresses: config.Addresses, Cluster: config.Cluster}}, others...)
		config.Addresses, config.Cluster = nil, ""
	}
	db, err := clickhouse.Open(t.Context(), config)
	succeed(t, err)
	t.Cleanup(db.Close)
	topology, err := db.Topology(t.Context())
	succeed(t, err)
	r := &routed{Cluster: cluster, db: db, nodes: topology.Nodes(), need: clickhouse.Need{Table: "t", Rows: routedRows}}
	for i, node := range r.nodes {
		r.exec(t, "CREATE TABLE t_shard (n UInt64) ENGINE = MergeTree ORDER BY n", i)
		r.exec(t, fmt.Sprintf("CREATE TABLE t AS t_shard ENGINE = Distributed(%s, %s, t_shard)", node.Cluster(), node.Database()), i)
		r.exec(t, fmt.Sprintf("INSERT INTO t_shard SELECT * FROM numbers(%d) WHERE number %% 2 = %d", routedRows, node.Shard-1), i)
	}
	return r
}

func (r *routed) exec(t *testing.T, sql string, nodes ...int) {
	t.Helper()
	for _, i := range nodes {
		succeed(t, r.nodes[i].Exec(t.Context(), sql))
	}
}

// count fails the test on a wrong answer, and returns an error as it is.
func (r *routed) count(t *testing.T, db *clickhouse.DB) error {
	t.Helper()
	var got uint64
	err := db.Holding(r.need).Read(t.Context(), "SELECT count() FROM t", func(block []vector.Vector) error {
		got += block[0].Uint(0)
		return nil
	})
	if err == nil && got != routedRows {
		t.Errorf("the count is %d; want %d or an error", got, routedRows)
	}
	return err
}

func (r *routed) wantOutage(t *testing.T, words string) {
	t.Helper()
	if err := r.count(t, r.db); !errors.Is(err, fault.ErrUnavailable) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want an outage that says %q", err, words)
	}
}

func (r *routed) kill(address string) (restart func(*testing.T)) {
	i := slices.IndexFunc(r.nodes, func(node clickhouse.Node) bool { return node.Address == address })
	r.Kill(i/2, i%2)
	return func(t *testing.T) { r.Restart(t, i/2, i%2) }
}

func TestReadsOfACluster(t *testing.T) {
	t.Parallel()
	cluster := enginetest.StartCluster(t, 2, 2)
	// Each case damages the table once it has been seen whole, so that only the read itself can find out.
	run := func(name string, test func(*testing.T, *routed)) {
		t.Run(name, func(t *testing.T) {
			r := openRouted(t, cluster)
			succeed(t, r.count(t, r.db))
			test(t, r)
		})
	}
	for name, damage := range map[string]string{
		"is empty":        "TRUNCATE TABLE t_shard",
		"has a stray row": "INSERT INTO t_shard VALUES (1000)",
		"lacks the table": "DROP TABLE t_shard SYNC",
	} {
		run("a replica that "+name+" is not counted, whichever server is asked", func(t *testing.T, r *routed) {
			r.exec(t, damage, 0, 3)
			for _, node := range r.nodes[1:3] {
				succeed(t, r.count(t, node.DB))
			}
			succeed(t, r.count(t, r.db))
		})
	}
	run("a server whose own copy is empty reads its sibling's", func(t *testing.T, r *routed) {
		r.exec(t, "TRUNCATE TABLE t_shard", 0)
		succeed(t, r.count(t, r.nodes[0].DB))
	})
	run("a shard with no whole copy is an outage", func(t *testing.T, r *routed) {
		r.exec(t, "TRUNCATE TABLE t_shard", 2, 3)
		r.wantOutage(t, "have 51 of the 101 rows")
	})
	run("a dead shard is an outage, though the profile says to skip it, and only while it lasts", func(t *testing.T, r *routed) {
		r.Kill(1, 0)
		r.Kill(1, 1)
		var rows uint64
		if err := r.db.Row(t.Context(), "SELECT count() FROM t", &rows); err == nil {
			t.Errorf("a statement that is not routed counted %d rows", rows)
		}
		r.wantOutage(t, "no server of shard 2 answers")
		r.Restart(t, 1, 1)
		succeed(t, r.count(t, r.db))
		r.Restart(t, 1, 0)
	})

	// breakOff kills the first server that is asked, once it has sent so many blocks of a MiB.
	breakOff := func(t *testing.T, r *routed, blocks int) (rows, tries int, err error) {
		const sql = "SELECT repeat(repeat(toString(number % 10), 1024), 1024) FROM numbers(64) SETTINGS max_block_size = 1"
		var restart func(*testing.T)
		err = r.db.Holding(r.need).ReadBy(t.Context(), func(ctx context.Context, on *clickhouse.DB, visit clickhouse.Visitor) error {
			tries++
			return on.Read(ctx, sql, func(block []vector.Vector) error {
				if blocks--; blocks == 0 {
					restart = r.kill(on.Address())
				}
				return visit(block)
			})
		}, func(block []vector.Vector) error {
			rows += block[0].Rows()
			return nil
		})
		restart(t)
		return rows, tries, err
	}
	run("a read that breaks off after rows have reached the caller is an outage", func(t *testing.T, r *routed) {
		if rows, tries, err := breakOff(t, r, 12); !errors.Is(err, fault.ErrUnavailable) || tries != 1 || rows < 11 {
			t.Errorf("got %d rows in %d tries, and %v", rows, tries, err)
		}
	})
	run("a read that breaks off before then begins again, and no row comes twice", func(t *testing.T, r *routed) {
		var rows, tries int
		var restart func(*testing.T)
		err := r.db.Holding(r.need).ReadBy(t.Context(), func(ctx context.Context, on *clickhouse.DB, visit clickhouse.Visitor) error {
			err := on.Read(ctx, "SELECT n FROM t", visit)
			if tries++; tries == 1 {
				restart = r.kill(on.Address())
				return on.Read(ctx, "SELECT n FROM t", visit)
			}
			return err
		}, func(block []vector.Vector) error {
			rows += block[0].Rows()
			return nil
		})
		if restart(t); err != nil || tries < 2 || rows != routedRows {
			t.Errorf("got %d rows in %d tries, and %v", rows, tries, err)
		}
	})
	run("a read leaves a server that has stopped answering", func(t *testing.T, r *routed) {
		var stopped string
		err := r.db.Holding(r.need).Do(t.Context(), func(ctx context.Context, on *clickhouse.DB) error {
			if stopped == "" {
				i := slices.IndexFunc(r.nodes, func(node clickhouse.Node) bool { return node.Address == on.Address() })
				pid := r.Groups[i/2][i%2].PID()
				stopped = on.Address()
				succeed(t, syscall.Kill(pid, syscall.SIGSTOP))
				t.Cleanup(func() { succeed(t, syscall.Kill(pid, syscall.SIGCONT)) })
			}
			return on.Read(ctx, "SELECT count() FROM t", func([]vector.Vector) error { return nil })
		})
		succeed(t, err)
	})
	run("mistakes and cancellations trip no breaker, and are not tried again", func(t *testing.T, r *routed) {
		tries := 0
		for range 10 {
			ctx, cancel := context.WithCancel(t.Context())
			for _, sql := range []string{"SELECT nothing FROM t", "SELECT n FROM t"} {
				if r.db.Holding(r.need).Do(ctx, func(ctx context.Context, on *clickhouse.DB) error {
					if tries++; tries%2 == 0 {
						cancel()
					}
					return on.Exec(ctx, sql)
				}) == nil {
					t.Errorf("%s succeeded", sql)
				}
			}
			cancel()
		}
		if stats := r.db.Breakers()[0].Stats(); stats.Trips != 0 || tries != 20 {
			t.Errorf("after %d tries the breaker has %+v", tries, stats)
		}
	})

	t.Run("of two clusters, only one that has the table is asked, and one that keeps failing is passed over", func(t *testing.T) {
		shared := enginetest.ClickHouse(t)
		r := openRouted(t, cluster, clickhouse.ClusterConfig{Name: "west", Addresses: shared.Addresses, User: shared.User, Password: shared.Password})
		west := r.db.Clusters()[1]
		t.Cleanup(func() { succeed(t, west.Exec(context.Background(), "DROP DATABASE "+west.Database())) })
		// ask returns the clusters that a read tried, while one of them fails it.
		ask := func(failing string) (asked []string) {
			t.Helper()
			prefer := func(address string) bool { return address == west.Address() }
			succeed(t, r.db.Holding(clickhouse.Need{Table: "t", Rows: routedRows, Prefer: prefer}).Do(t.Context(), func(_ context.Context, on *clickhouse.DB) error {
				if asked = append(asked, on.Name()); on.Name() == failing {
					return fault.Unavailable("overloaded")
				}
				return nil
			}))
			return asked
		}
		succeed(t, west.Exec(t.Context(), "CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n"))
		if asked := ask(""); !slices.Equal(asked, []string{"east"}) {
			t.Errorf("while west's table is empty, %v were asked", asked)
		}
		succeed(t, west.Exec(t.Context(), fmt.Sprintf("INSERT INTO t SELECT * FROM numbers(%d)", routedRows)))
		if health := r.db.Holding(r.need).Examine(t.Context()); !health.Clusters[1].Whole {
			t.Fatalf("once it is filled: %+v", health.Clusters[1])
		}
		for deadline := time.Now().Add(time.Minute); slices.Contains(ask("west"), "west"); {
			if time.Now().After(deadline) {
				t.Fatal("west is still asked first")
			}
		}
		if east, west := r.db.Breakers()[0].Stats(), r.db.Breakers()[1].Stats(); east.Trips != 0 || west.Trips != 1 {
			t.Errorf("the breakers have %+v and %+v", east, west)
		}
		r.exec(t, "DROP TABLE t_shard SYNC", 0, 1)
		succeed(t, r.count(t, r.db)) // west is the last resort
	})
}
