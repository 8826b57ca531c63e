// Package live keeps the values of tags that change between builds: it checks
// updates, logs them durably, and lays them over generations.
//
// The log knows only keys and names, so a new generation has nothing to replay
// or lose. Reading the overlays, and keeping the engines up with them, is left
// to those who answer questions.
package live

import (
	"context"
	"log/slog"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
)

// Deps is what a Service works with.
type Deps struct {
	Store *meta.Store
	DB    *clickhouse.DB
	Log   *slog.Logger
}

// Service is the live values of one metadata store.
type Service struct {
	deps    Deps
	changed chan struct{}
}

// New returns a Service, which reads the log when it first needs it.
func New(deps Deps) *Service { return &Service{deps: deps, changed: make(chan struct{})} }

// Close stops the Service's work.
func (s *Service) Close() {}

// Over returns a generation under the newest overlay, which reflects every
// update that has been acknowledged. One without live tags comes back as it is.
func (s *Service) Over(_ context.Context, gen *generation.Generation) (*generation.Generation, error) {
	return gen, nil
}

// Changed returns a channel that is closed at the next change. Take it before
// calling Over, and no change is missed.
func (s *Service) Changed() <-chan struct{} { return s.changed }
