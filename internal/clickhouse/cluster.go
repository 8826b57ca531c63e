package clickhouse

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Node is one server of a cluster.
type Node struct {
	*DB
	Address        string
	Shard, Replica uint32 // from 1
	// Replicated says that the shard's servers copy rows among themselves.
	// Otherwise a Distributed table writes to each.
	Replicated bool
}

// Cluster returns the name of the cluster, or "" for a single server.
func (db *DB) Cluster() string { return db.config.Cluster }

// Database returns the name of the database.
func (db *DB) Database() string { return db.config.Database }

// EachNode visits every server of the cluster, or the single server.
func (db *DB) EachNode(ctx context.Context, visit func(Node) error) error {
	if db.config.Cluster == "" {
		return visit(Node{DB: db, Address: db.config.Addresses[0], Shard: 1, Replica: 1})
	}
	nodes, err := db.nodes(ctx)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		config := db.config
		config.Addresses, config.Cluster = []string{node.Address}, ""
		if node.DB, err = Open(ctx, config); err != nil {
			return err
		}
		err = visit(node)
		node.Close()
		if err != nil {
			return fmt.Errorf("on %s: %w", node.Address, err)
		}
	}
	return nil
}

func (db *DB) nodes(ctx context.Context) ([]Node, error) {
	var (
		nodes []Node
		node  Node
		host  string
		port  uint16
	)
	query := "SELECT shard_num, replica_num, host_name, port, toBool(internal_replication) FROM system.clusters WHERE cluster = " +
		sqltext.String(db.config.Cluster) + " ORDER BY shard_num, replica_num"
	err := db.Each(ctx, query, func() error {
		node.Address = net.JoinHostPort(host, strconv.Itoa(int(port)))
		nodes = append(nodes, node)
		return nil
	}, &node.Shard, &node.Replica, &host, &port, &node.Replicated)
	if err == nil && len(nodes) == 0 {
		return nil, fault.Invalid("clickhouse.cluster: the server's remote_servers has no cluster %q", db.config.Cluster)
	}
	return nodes, err
}
