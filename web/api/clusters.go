package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
)

func (s *server) routeClusters() {
	route(s, operation(auth.RunBuilds, http.MethodGet, "/clusters", "list-clusters", "See how each ClickHouse cluster and server is doing"),
		func(ctx context.Context, _ *struct{}) (clickhouse.Health, error) {
			return s.Doctor.Server.Clusters(ctx), nil
		})
}

// clusterFigures knows a server by its place, since anyone may read the metrics and addresses are not for them.
func (d Deps) clusterFigures(ctx context.Context, out sink) error {
	health := d.Doctor.Server.Clusters(ctx)
	out.counter("assort_clickhouse_unserved_total", "Reads that no cluster could answer.", float64(health.Unserved))
	for _, c := range health.Clusters {
		out.gauge("assort_clickhouse_cluster_ready", "1 if every shard answers, with all its rows of the served build.", oneIf(c.Problem == ""), "name", c.Name)
		out.counter("assort_clickhouse_reads_total", "Reads of day tables that the cluster answered.", float64(c.Reads), "name", c.Name)
		out.counter("assort_clickhouse_failovers_total", "Reads that failed on one of its servers, and were free to try another.", float64(c.Failovers), "name", c.Name)
		for _, node := range c.Nodes {
			labels := []string{"name", "shard", "replica", c.Name, strconv.Itoa(int(node.Shard)), strconv.Itoa(int(node.Replica))}
			out.gauge("assort_clickhouse_node_up", "1 if the server answered its last probe.", oneIf(node.Up), labels...)
			out.gauge("assort_clickhouse_node_behind", "1 if it is up, and its cluster has rows of the served build that it lacks.", oneIf(node.Up && c.Whole && !node.Whole), labels...)
			out.gauge("assort_clickhouse_node_queries", "Queries that it is running.", float64(node.Running), labels...)
		}
	}
	behind, err := copies.Of(d.Doctor.Server.DB).Behind(ctx)
	out.gauge("assort_clickhouse_copies_behind", "Servers that should have all product numbers, events and streams, and have missed some.", float64(behind))
	return err
}
