package enginetest

import (
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
)

// Shards starts a ClickHouse cluster of n shards for this test alone, and
// returns the settings of a fresh database on it, through the first shard.
func Shards(t testing.TB, n int) clickhouse.Config {
	t.Helper()
	Require(t, ClickHouseVariable, "run make test")
	shards, err := embedded.StartShards(t.Context(), embedded.Options{Dir: t.TempDir()}, n)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, shard := range shards {
			if err := shard.Stop(); err != nil {
				t.Error(err)
			}
		}
	})
	return clickhouse.Config{
		Addresses: []string{shards[0].Address},
		Database:  freshName(),
		User:      shards[0].User,
		Password:  shards[0].Password,
		Cluster:   embedded.ShardsCluster,
	}
}
