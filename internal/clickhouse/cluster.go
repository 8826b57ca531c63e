package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
)

// reachTimeout is how long a server has to answer before it counts as down.
const reachTimeout = 10 * time.Second

// Topology is a cluster as it stood at one moment. A single server is one group of one node.
type Topology struct {
	Groups []Group
	own    string // the address of the Node's DB that it came from, if it did
}

// Group is a shard and its replicas.
type Group struct {
	Number uint32 // from 1, in the order of remote_servers
	Nodes  []Node
}

// Node is one server of a cluster. Its DB sends statements to that server alone,
// yet knows the whole cluster. It is closed with the DB that was opened.
type Node struct {
	*DB
	Address        string
	Shard, Replica uint32 // from 1
	// Replicated says that the group's servers copy rows among themselves,
	// through Keeper. Otherwise each copy must be written.
	Replicated bool
	// Down says why the server cannot be used, and is nil if it can.
	Down error

	cramped bool // another of its group has clearly more room on its disks
}

// Cluster returns the name of the cluster, or "" for a single server.
func (db *DB) Cluster() string { return db.config.Cluster }

// Database returns the name of the database.
func (db *DB) Database() string { return db.config.Database }

// Address returns the server that is asked first, which for a Node's DB is the only one.
func (db *DB) Address() string { return db.config.Addresses[0] }

// Topology asks how the cluster is laid out now, and which of its servers
// answer. It creates the database on those that lack it.
func (db *DB) Topology(ctx context.Context) (*Topology, error) {
	nodes, err := db.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	if !db.Lone() {
		var reaching sync.WaitGroup
		for i := range nodes {
			reaching.Go(func() { nodes[i].Down = nodes[i].Reach(ctx) })
		}
		reaching.Wait()
	}
	topology := &Topology{}
	if db.pinned {
		topology.own = db.Address()
	}
	for _, node := range nodes {
		if node.Replica == 1 {
			topology.Groups = append(topology.Groups, Group{Number: node.Shard})
		}
		group := &topology.Groups[len(topology.Groups)-1]
		group.Nodes = append(group.Nodes, node)
	}
	var measuring sync.WaitGroup
	for _, group := range topology.Groups {
		measuring.Go(func() { group.markCramped(ctx) })
	}
	measuring.Wait()
	return topology, context.Cause(ctx)
}

// Reach checks that the server answers now, and creates the database if it lacks it.
func (n Node) Reach(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, reachTimeout, fault.Unavailable("it gave no answer in %v", reachTimeout))
	defer cancel()
	if err := n.ensureDatabase(ctx); err != nil {
		return fmt.Errorf("connect to ClickHouse at %s: %w", n.Address, err)
	}
	return nil
}

// Nodes lists the servers group by group, as the first address that answers has them. It does not find out which are down.
func (db *DB) Nodes(ctx context.Context) ([]Node, error) { return db.nodesAs(ctx, db.servers.any) }

func (db *DB) nodesAs(ctx context.Context, asked *DB) (nodes []Node, err error) {
	if nodes = []Node{{DB: db, Address: db.Address(), Shard: 1, Replica: 1}}; db.Lone() {
		return nodes, nil
	}
	if db.config.Cluster != "" {
		nodes, err = asked.listNodes(ctx)
	}
	for i := 0; i < len(nodes) && err == nil; i++ {
		nodes[i].DB, err = db.at(ctx, nodes[i].Address)
	}
	return nodes, err
}

func (db *DB) listNodes(ctx context.Context) ([]Node, error) {
	var (
		nodes []Node
		node  Node
		host  string
		port  uint16
	)
	query := "SELECT shard_num, replica_num, host_name, port, toBool(internal_replication) FROM system.clusters WHERE cluster = " +
		sqltext.String(db.config.Cluster) + " ORDER BY shard_num, replica_num"
	list := func() error {
		nodes = nil
		return db.Each(ctx, query, func() error {
			node.Address = net.JoinHostPort(host, strconv.Itoa(int(port)))
			nodes = append(nodes, node)
			return nil
		}, &node.Shard, &node.Replica, &host, &port, &node.Replicated)
	}
	err := list()
	if Code(err) == UnknownDatabase { // the server has come back empty
		if err = db.ensureDatabase(ctx); err == nil {
			err = list()
		}
	}
	if err == nil && len(nodes) == 0 {
		return nil, fault.Invalid("clickhouse.cluster: the server's remote_servers has no cluster %q", db.config.Cluster)
	}
	return nodes, err
}

// Nodes returns every server, up or down, group by group.
func (t *Topology) Nodes() (nodes []Node) {
	for _, group := range t.Groups {
		nodes = append(nodes, group.Nodes...)
	}
	return nodes
}

// Up returns the group's servers that answered, those with the most room first.
func (g Group) Up() []Node {
	var roomy, cramped []Node
	for _, node := range g.Nodes {
		if node.cramped {
			cramped = append(cramped, node)
		} else if node.Down == nil {
			roomy = append(roomy, node)
		}
	}
	return append(roomy, cramped...)
}

// Writers returns a server that answered for each group: a Node's own, or else the first of Up. It fails if a group has none.
func (t *Topology) Writers() ([]Node, error) {
	writers := make([]Node, len(t.Groups))
	for i, group := range t.Groups {
		if len(group.Up()) == 0 {
			return nil, fault.Unavailable("no server of ClickHouse's shard %d can be used: %w", group.Number, group.Nodes[0].Down)
		}
		writers[i] = t.writerOf(group)
	}
	return writers, nil
}

func (t *Topology) writerOf(group Group) Node {
	up := group.Up()
	return up[max(0, slices.IndexFunc(up, func(node Node) bool { return node.Address == t.own }))]
}

// EachNode visits every server that answers, in turn. The error names each
// one that is down or whose visit failed.
func (db *DB) EachNode(ctx context.Context, visit func(Node) error) error {
	topology, err := db.Topology(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, node := range topology.Nodes() {
		if node.Down != nil {
			failures = append(failures, node.Down)
		} else {
			failures = append(failures, node.Wrap(visit(node)))
		}
	}
	return errors.Join(failures...)
}

// Wrap adds the server's address to an error, if it is one of a cluster.
func (n Node) Wrap(err error) error {
	if err == nil || n.Cluster() == "" && n.config.name == "" {
		return err
	}
	return fmt.Errorf("on %s: %w", n.Address, err)
}

// servers holds the connections to the single servers of a cluster.
type servers struct {
	any  *DB      // the one that was opened, which owns the others
	open sync.Map // of *DB, by address
}

// at returns db with its statements going to one server.
func (db *DB) at(ctx context.Context, address string) (*DB, error) {
	pools, found := db.servers.open.Load(address)
	if !found {
		config := db.config
		config.Addresses = []string{address}
		dialled, err := dial(ctx, config)
		if err != nil {
			return nil, err
		}
		if pools, found = db.servers.open.LoadOrStore(address, dialled); found {
			dialled.closePools()
		}
	}
	pinned := *pools.(*DB)
	pinned.Lanes, pinned.QueryMemory, pinned.known, pinned.servers = db.Lanes, db.QueryMemory, db.known, db.servers
	pinned.fleet, pinned.pinned = db.fleet, true
	return &pinned, nil
}

func (s *servers) close() {
	for _, db := range s.open.Range {
		db.(*DB).closePools()
	}
}
