package chpush_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
)

func TestTablesSpreadBetweenClustersOfDifferentShapes(t *testing.T) {
	t.Parallel()
	config, shards := enginetest.ClickHouse(t), enginetest.StartCluster(t, 2, 1)
	wide := shards.Config()
	config.Clusters, config.Addresses = []clickhouse.ClusterConfig{
		{Name: "one", Addresses: config.Addresses},
		{Name: "wide", Addresses: wide.Addresses, Cluster: wide.Cluster, User: wide.User, Password: wide.Password},
	}, nil
	db := buildtest.Connect(t, config)
	gen, clusters := load(t, db).Generation, db.Clusters()
	rows := buildtest.Rows(t, db, gen)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	spread := func(when string, gen *generation.Generation, want string) {
		t.Helper()
		got, deliveries := "", chpush.NewSpreader(t.Context(), db).Spread(t.Context(), gen)
		for i, d := range deliveries {
			got += fmt.Sprint(map[[2]bool]string{{false, false}: "has", {true, false}: "given", {false, true}: "lacks"}[[2]bool{d.Copied, d.Err != nil}], " ")
			if d.Err != nil {
				continue
			}
			held := buildtest.Rows(t, clusters[i], gen)
			if uint64(len(held)) != gen.Need().Rows || !gen.Archived && !cmp.Equal(rows, held) {
				t.Errorf("%s, %s has %d rows (-want +got):\n%s", when, d.Cluster, len(held), cmp.Diff(rows, held))
			}
		}
		if got != want+" " {
			t.Errorf("%s: got %+v; want %s", when, deliveries, want)
		}
	}

	spread("after the build", gen, "has given")
	spread("with nothing amiss", gen, "has has")
	damage(t, clusters[0], gen, []string{"DELETE FROM TABLE WHERE key = 'p1'"})
	spread("when the first has lost a row", gen, "given has")

	all, err := chpush.Numbers(t.Context(), db, gen)
	check(err)
	kept, archive := members.SetOf(all.Bitmap().ToArray()[:40]...), gen.Archive()
	archive.Kept = 40
	check(chpush.ArchiveEverywhere(t.Context(), db, gen, kept))
	spread("once it is archived", archive, "has has")

	shards.Kill(1, 0)
	spread("while a shard is down", gen, "has lacks")
	check(chpush.ArchiveEverywhere(t.Context(), db, gen, kept))
	shards.RestartEmpty(t, 1, 0)
	spread("when it comes back empty", archive, "has given")

	damage(t, clusters[0], gen, []string{"ALTER table TABLE UPDATE t2 = 1 WHERE 1"})
	rows = buildtest.Rows(t, db, gen)
	spread("when the only whole table has been altered", gen, "has lacks")
}
