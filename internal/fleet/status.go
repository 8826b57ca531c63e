package fleet

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/meta"
)

// Server is one of the servers that share the metadata.
type Server struct {
	Name     string    `json:"name" doc:"Its machine's name, and the port of its API."`
	Leader   bool      `json:"leader" doc:"Whether it runs the jobs and makes the changes."`
	Self     bool      `json:"self" doc:"Whether it gave this answer."`
	State    string    `json:"state" enum:"serving,draining,silent" doc:"A draining one is about to stop. A silent one has died, or is cut off from the metadata."`
	Version  string    `json:"version" doc:"Of assort."`
	Started  time.Time `json:"started" doc:"When it joined."`
	Address  string    `json:"address,omitempty" doc:"Where the other servers reach it."`
	Skew     float64   `json:"clock_skew_seconds" doc:"How far its clock is ahead of PostgreSQL's."`
	Revision int       `json:"revision" doc:"The servers.revision of its config."`
	Differs  []string  `json:"differs,omitempty" doc:"The sections in which its config is not the leader's."`
}

// The states of a server.
const (
	Serving  = "serving"
	Draining = "draining"
	Silent   = "silent"
)

// List describes a store's servers, oldest first. A SQLite store keeps no list.
func List(ctx context.Context, store *meta.Store) ([]Server, error) {
	rows, err := store.Servers(ctx)
	leader := slices.IndexFunc(rows, func(row meta.Server) bool { return row.Leader })
	servers := make([]Server, len(rows))
	for i, row := range rows {
		servers[i] = Server{
			Name: row.Name, Leader: row.Leader, Self: row.ID == store.ServerID(), State: Serving, Version: row.Version,
			Started: time.UnixMilli(row.StartedMs).UTC(), Address: row.Address, Skew: float64(row.SkewMs) / 1000, Revision: row.Revision,
		}
		if row.Silent() {
			servers[i].State = Silent
		} else if row.Draining {
			servers[i].State = Draining
		}
		if leader >= 0 {
			servers[i].Differs = row.Settings.Differences(rows[leader].Settings)
		}
	}
	return servers, err
}

// Lag returns how far this server's memory may be behind the store.
func (m *Member) Lag() time.Duration {
	if m == nil || m.deps.Store.Leading() || m.last.Load().copied.IsZero() {
		return 0
	}
	return time.Since(m.last.Load().copied)
}

// Check returns why a follower cannot keep up with the store, or cannot reach the leader.
func (m *Member) Check(ctx context.Context) (behind, cutOff error) {
	if m.Leading() {
		return nil, nil
	}
	if m.CatchUp(ctx) != nil {
		return m.last.Load().err, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://leader/healthz", nil)
	if err != nil {
		return nil, err
	}
	answer, err := m.try(request, nil)
	if err != nil {
		return nil, err
	}
	return nil, answer.Body.Close()
}
