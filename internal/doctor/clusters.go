package doctor

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// Clusters says how each ClickHouse server stands, and what it has of the served build.
func (r *Running) Clusters(ctx context.Context) clickhouse.Health {
	var need clickhouse.Need
	if gen, err := r.Store.Current(ctx); err == nil {
		need = gen.Need()
	}
	return r.DB.Holding(need).Health(ctx)
}

// clusters examines every server of every cluster, and reports whether queries can be answered.
// What another copy stands in for is only a warning.
func (e *exam) clusters(ctx context.Context, n *notes, db *clickhouse.DB) (serving bool) {
	var need clickhouse.Need
	gen := e.served(ctx)
	if gen != nil {
		need = gen.Need()
	}
	all := db.Holding(need).Examine(ctx).Clusters
	serving = slices.ContainsFunc(all, func(c clickhouse.ClusterHealth) bool { return c.Problem == "" })
	for _, cluster := range all {
		const start = "start its servers, or mend its addresses (the native port, usually 9000), user and password"
		switch {
		case cluster.Problem == "" && cluster.BreakerOpen:
			n.add(Warning, "read the logs of its servers", "cluster %s answers, but has been failing reads", cluster.Name)
		case cluster.Problem == "":
			n.well("cluster %s can answer", cluster.Name)
		case !serving && cluster.Up:
			n.add(Failure, "start any server that is down, or else build again with `assort build --force`", "cluster %s cannot answer: %s", cluster.Name, cluster.Problem)
		case !serving:
			n.add(Failure, start, "cluster %s cannot answer: %s", cluster.Name, cluster.Problem)
		case cluster.Up:
			n.add(Warning, "`assort serve` copies it from another cluster; if this lasts, read its log", "cluster %s lacks build %d: %s", cluster.Name, gen.Names.Build, cluster.Problem)
		default:
			n.add(Warning, start, "cluster %s cannot answer, and another stands in: %s", cluster.Name, cluster.Problem)
		}
		for _, node := range cluster.Nodes {
			examineMember(ctx, n, cluster, node)
		}
	}
	return serving
}

func examineMember(ctx context.Context, n *notes, cluster clickhouse.ClusterHealth, node clickhouse.NodeHealth) {
	problem := node.Problem
	if node.Up {
		if err := examineNode(ctx, n, node.Node); err != nil {
			problem = err.Error()
		}
	}
	switch {
	case problem != "":
		n.add(Warning, "start it; it is then given what it has missed", "%s (cluster %s, shard %d, replica %d) does not answer: %s",
			node.Address, cluster.Name, node.Shard, node.Replica, problem)
	case cluster.Whole && !node.Whole:
		n.add(Warning, "`assort serve` copies it from another replica; if this lasts, read its log",
			"%s (cluster %s, shard %d, replica %d) lacks a whole copy of the served build, and is not read", node.Address, cluster.Name, node.Shard, node.Replica)
	}
}
