package nightly

import (
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
)

func TestCatchingAClusterUpGivesWayToTheBusyOneThatItReads(t *testing.T) {
	s, config, west := newShop(t), enginetest.ClickHouse(t), enginetest.Shards(t, 1)
	s.deps.Headroom = headroom.Pressed(config.Addresses[0])
	config.Clusters, config.Addresses = []clickhouse.ClusterConfig{
		{Name: "east", Addresses: config.Addresses}, {Name: "west", Addresses: west.Addresses, User: west.User, Password: west.Password},
	}, nil
	s.deps.DB = must(clickhouse.Open(t.Context(), config))
	t.Cleanup(s.deps.DB.Close)
	s.open().build(Request{}, meta.Published)
	served := must(s.deps.Store.Current(t.Context()))
	check(t, s.deps.DB.Clusters()[1].Exec(t.Context(), "DROP TABLE "+served.Table()))
	check(t, s.spreadKept(t.Context(), served))
	same(t, "copied", s.logged("has been given a table"), true)
	same(t, "paused", s.deps.Headroom.Stats().Seconds["repair"] > 0, true)
}
