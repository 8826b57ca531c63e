package enginetest

import (
	"slices"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
)

// Cluster is a ClickHouse cluster that one test and its subtests have to
// themselves. Groups and copies are counted from 0. The methods that change it
// are for one goroutine at a time.
type Cluster struct {
	*embedded.Cluster
}

// StartCluster starts groups of so many copies each. There is no Keeper, so every copy is written.
func StartCluster(t testing.TB, groups, copies int) Cluster {
	t.Helper()
	return StartClusterOn(t, "", groups, copies)
}

// StartClusterOn is StartCluster for groups that register their tables with a ZooKeeper.
func StartClusterOn(t testing.TB, keeper string, groups, copies int) Cluster {
	t.Helper()
	Require(t, ClickHouseVariable, "run make test")
	c := Cluster{&embedded.Cluster{Options: embedded.Options{Dir: t.TempDir()}, Keeper: keeper}}
	t.Cleanup(c.Cluster.Kill)
	must(t, c.AddGroups(t.Context(), groups, copies))
	return c
}

// Shards returns the settings of a fresh database on n groups of one server each.
func Shards(t testing.TB, n int) clickhouse.Config {
	t.Helper()
	config := StartCluster(t, n, 1).Config()
	config.Addresses = config.Addresses[:1]
	return config
}

// Config returns the settings of a fresh database, with the address of every server.
func (c Cluster) Config() clickhouse.Config {
	config := clickhouse.Config{Database: freshName(), User: c.User(), Password: c.Password, Cluster: embedded.ClusterName}
	for _, member := range slices.Concat(c.Groups...) {
		config.Addresses = append(config.Addresses, member.Address)
	}
	return config
}

// Kill ends a server as kill -9 does. It stays down until it is restarted.
func (c Cluster) Kill(group, replica int) { c.Groups[group][replica].Kill() }

// Restart kills a server, if it is running, and brings it up with its data.
func (c Cluster) Restart(t testing.TB, group, replica int) {
	t.Helper()
	c.Kill(group, replica)
	must(t, c.Groups[group][replica].Start(t.Context()))
}

// RestartEmpty is Restart for a server that has lost its disk.
func (c Cluster) RestartEmpty(t testing.TB, group, replica int) {
	t.Helper()
	must(t, c.Groups[group][replica].Wipe())
	c.Restart(t, group, replica)
}

// AddGroup adds a last group, and restarts the running servers in turn so that they know of it.
func (c Cluster) AddGroup(t testing.TB, copies int) {
	t.Helper()
	must(t, c.AddGroups(t.Context(), 1, copies))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
