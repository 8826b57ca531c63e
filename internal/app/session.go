package app

import (
	"context"
	"os"
	"sync"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/fault"
)

// Session is one command's way to the API: through the data folder's owner,
// or by becoming it.
type Session struct {
	options Options
	role    Role

	mu  sync.Mutex
	app *App // nil unless this process is the owner
}

// NewSession returns a session that has not yet looked at the data folder.
func NewSession(options Options, role Role) *Session { return &Session{options: options, role: role} }

// Locate returns where the API answers now, starting it if nobody else has.
func (s *Session) Locate(ctx context.Context) (client.Endpoint, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.app != nil {
		return s.app.Endpoint, nil
	}
	home, other, err := claim(ctx, s.options, s.role)
	if err != nil {
		return client.Endpoint{}, err
	}
	if other != nil {
		return localEndpoint(other.URL, other.Token), s.checkConfig(other)
	}
	if s.app, err = open(ctx, s.options, s.role, home); err != nil {
		return client.Endpoint{}, err
	}
	return s.app.Endpoint, nil
}

// checkConfig keeps a server from building its own sources in place of the ones asked for.
func (s *Session) checkConfig(other *owner) error {
	mine, missing := os.Stat(s.options.Config)
	theirs, _ := os.Stat(other.Config)
	if s.role == Building && missing == nil && !os.SameFile(mine, theirs) {
		return fault.Conflict("process %d serves this data folder from %s, not from %s; name that file with --config, or another folder with --data",
			other.PID, other.Config, s.options.Config)
	}
	return nil
}

// Close stops whatever the session started.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.app == nil {
		return nil
	}
	return s.app.Close()
}
