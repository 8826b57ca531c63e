package clickhouse

import (
	"context"
	"fmt"
	"time"

	"github.com/assort-dev/assort/internal/sqltext"
)

// CreateReplica runs the statement that makes the node's copy of a table. If Keeper still
// lists the server from before it lost its disk, it has Keeper forget it first.
func (n Node) CreateReplica(ctx context.Context, table, statement string) error {
	const replicaExists = 253
	err := n.Exec(ctx, statement)
	if Code(err) != replicaExists {
		return err
	}
	if err := n.Exec(ctx, fmt.Sprintf("SYSTEM DROP REPLICA %s FROM ZKPATH %s", sqltext.String(n.Address), sqltext.String(n.KeeperPath(table)))); err != nil {
		return err
	}
	return n.Exec(ctx, statement)
}

// Backlog is the part of its queue that a replica is to work off.
type Backlog string

// The backlogs of all replicas' doing.
const (
	Everything Backlog = "" // merges and mutations too
	NewParts   Backlog = " LIGHTWEIGHT"
)

// NewPartsFrom is NewParts of one other replica.
func NewPartsFrom(other Node) Backlog {
	return NewParts + Backlog(" FROM "+sqltext.String(other.Address))
}

// SyncReplica waits until the node's copy of a replicated table has worked off a backlog.
func (n Node) SyncReplica(ctx context.Context, table string, backlog Backlog, patience time.Duration) error {
	return n.Exec(WithSettings(ctx, Settings{"receive_timeout": int(patience.Seconds())}), "SYSTEM SYNC REPLICA "+table+string(backlog))
}
