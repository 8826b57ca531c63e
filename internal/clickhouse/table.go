package clickhouse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/sqltext"
)

// ShardSuffix names the table that holds a server's share of a cluster's table.
const ShardSuffix = "_shard"

// spreadComment marks a Distributed table with the number of groups that may hold its rows.
const spreadComment = "groups: %d"

// Table describes a table whose rows are shared among a cluster's groups. Its fields are SQL.
type Table struct {
	Name     string
	Columns  []string
	Engine   string   // of the MergeTree family, without "Replicated"
	Args     []string // the engine's own
	Keys     string   // PARTITION BY, ORDER BY and TTL
	Settings []string // each "name = value"
	ShardBy  string   // an integer over the columns
}

// Local returns the name of the table that holds a server's rows of a table.
func (db *DB) Local(table string) string {
	if db.config.Cluster == "" {
		return table
	}
	return table + ShardSuffix
}

// StorageSettings returns the table settings that apply the storage policy, if there is one.
func (db *DB) StorageSettings() []string {
	if db.config.StoragePolicy == "" {
		return nil
	}
	return []string{"storage_policy = " + sqltext.String(db.config.StoragePolicy)}
}

// LocalSQL returns the statement that makes the node's copy of its group's rows.
// The name is Local(t.Name), or another while the copy must not yet be read.
func (n Node) LocalSQL(t Table, name string) string {
	engine, args := t.Engine, t.Args
	if n.Replicated {
		engine, args = "Replicated"+engine, slices.Concat([]string{sqltext.String(n.KeeperPath(t.Name)), sqltext.String(n.Address)}, args)
	}
	statement := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s(%s) %s", name, strings.Join(t.Columns, ", "), engine, strings.Join(args, ", "), t.Keys)
	if settings := slices.Concat(t.Settings, n.StorageSettings()); len(settings) > 0 {
		statement += " SETTINGS " + strings.Join(settings, ", ")
	}
	return statement
}

// KeeperPath returns where the node's group coordinates its copies of a table. Each goes by its server's address there.
func (n Node) KeeperPath(table string) string {
	return fmt.Sprintf("/assort/%s/%s/%s/%d", n.Cluster(), n.Database(), table, n.Shard)
}

// DistributedSQL returns the statement that lets a server of a cluster read the
// whole table, whose rows are in the first so many groups.
//
// A read passes over a copy that lacks the local table, and fails if a whole group does.
func (n Node) DistributedSQL(t Table, groups int) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = Distributed(%s, %s, %s, %s) COMMENT '"+spreadComment+"'",
		t.Name, strings.Join(t.Columns, ", "), sqltext.String(n.Cluster()), sqltext.String(n.Database()), n.Local(t.Name), t.ShardBy, groups)
}

// Remote returns a table function over a table of each of the nodes, and of no
// replica of theirs. With an integer to shard by, it can be written to.
// It holds the password, which the server hides in its logs.
func (db *DB) Remote(nodes []Node, table, shardBy string) string {
	function, addresses := "remote", make([]string, len(nodes))
	if db.config.TLS || db.config.CAFile != "" {
		function = "remoteSecure"
	}
	for i, node := range nodes {
		addresses[i] = node.Address
	}
	args := sqltext.Strings([]string{strings.Join(addresses, ","), db.config.Database, table, db.config.User, db.config.Password})
	if shardBy != "" {
		args += ", " + shardBy
	}
	return function + "(" + args + ")"
}
