package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Health is the state of every cluster.
type Health struct {
	Clusters []ClusterHealth `json:"clusters" doc:"In the order of the config."`
	Unserved uint64          `json:"unserved" doc:"Reads that no cluster could answer, since the server started."`
}

// ClusterHealth is the state of one cluster.
type ClusterHealth struct {
	Name        string       `json:"name" doc:"As in the config; default where that names no clusters."`
	Up          bool         `json:"up" doc:"Every shard has a server that answers."`
	Whole       bool         `json:"whole" doc:"It can read all of the served build, and so may be asked."`
	Problem     string       `json:"problem,omitempty" doc:"Why it is not up, or not whole."`
	BreakerOpen bool         `json:"breaker_open" doc:"It has been failing, and is asked only if no other cluster can answer."`
	Reads       uint64       `json:"reads" doc:"Reads that it has answered since the server started."`
	Failovers   uint64       `json:"failovers" doc:"Reads that failed on one of its servers, and were free to try another."`
	Nodes       []NodeHealth `json:"nodes" doc:"Its servers, shard by shard. Empty until one of them has answered."`
}

// NodeHealth is the state of one server.
type NodeHealth struct {
	Node      Node    `json:"-"`
	Address   string  `json:"address" doc:"Its host and native port."`
	Shard     uint32  `json:"shard" doc:"From 1."`
	Replica   uint32  `json:"replica" doc:"From 1."`
	Up        bool    `json:"up" doc:"It answered its last probe."`
	Problem   string  `json:"problem,omitempty" doc:"Why it is not up."`
	Present   bool    `json:"present" doc:"It has a table for its shard of the served build."`
	Rows      uint64  `json:"rows" doc:"The rows in that table."`
	Whole     bool    `json:"whole" doc:"Those are all that its shard should have. That is known only while the cluster is whole."`
	Entry     bool    `json:"entry" doc:"It has the table that reads all shards, so queries can be sent to it."`
	Running   int     `json:"running" doc:"The queries that it is running, for anyone."`
	LatencyMs float64 `json:"latency_ms" doc:"A moving mean of the time that its probes take."`
}

// Health says how the servers stand, and what they have of the needed table, if
// one is named. It waits for none that was down at its last probe.
func (h Holders) Health(ctx context.Context) Health {
	return h.health(ctx, sight{since: time.Now().Add(-probePace), table: h.need.Table})
}

// Recount is Health with nothing taken from before.
func (h Holders) Recount(ctx context.Context) Health {
	return h.health(ctx, sight{since: time.Now(), table: h.need.Table})
}

// Examine is Health after asking every server afresh.
func (h Holders) Examine(ctx context.Context) Health {
	return h.health(ctx, sight{since: time.Now(), table: h.need.Table, all: true})
}

func (h Holders) health(ctx context.Context, want sight) Health {
	f := h.db.fleet
	f.look(ctx, want)
	health := Health{Unserved: f.unserved.Load()}
	for _, c := range f.clusters {
		v := c.view(want.table)
		of := ClusterHealth{Name: c.db.Name(), BreakerOpen: c.breaker.Stats().Open, Reads: c.answered.Load(), Failovers: c.failed.Load(), Nodes: []NodeHealth{}}
		problem := v.outage()
		var shares []uint64
		if of.Up = problem == nil; want.table != "" {
			shares, problem = v.shares(h.need.Rows)
		}
		if shares != nil && !slices.ContainsFunc(slices.Concat(v.groups...), member.entry) {
			problem = fmt.Errorf("no server that answers has table %s", v.table)
		}
		if of.Whole = shares != nil && problem == nil; problem != nil {
			of.Problem = problem.Error()
		}
		for i, group := range v.groups {
			for _, m := range group {
				node := NodeHealth{Node: m.Node, Address: m.Address, Shard: m.Shard, Replica: m.Replica, Up: m.down == nil}
				if node.Up {
					node.Present, node.Rows, node.Whole, node.Entry = m.present, m.rows, shares != nil && m.holds(shares[i]), m.front
					node.Running, node.LatencyMs = int(m.reading.Load())+m.others, float64(m.latency.Microseconds())/1000
				} else {
					node.Problem = m.down.Error()
				}
				of.Nodes = append(of.Nodes, node)
			}
		}
		health.Clusters = append(health.Clusters, of)
	}
	return health
}
