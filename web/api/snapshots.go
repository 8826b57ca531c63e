package api

import "github.com/assort-dev/assort/snapshot"

// SnapshotList is a pool's snapshots, newest first.
type SnapshotList struct {
	Snapshots []snapshot.Info `json:"snapshots" nullable:"false"`
}
