// Package webhook tells other systems of events, in the manner of the Standard
// Webhooks specification: it keeps the targets, an outbox and a delivery log.
//
// Each target gets its events in order and at least once, across restarts. Many
// services put a secret in the URL, so no error, log line or audit entry repeats
// one. What is an event is the business of whoever calls Enqueue.
package webhook

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// configTarget is the name of the target that the config file sets.
const configTarget = "config"

// Store is the way into the metadata.
type Store interface {
	DB(ctx context.Context) *gorm.DB
	Write(ctx context.Context, edit func(tx *gorm.DB) error) error
	Leads() <-chan struct{}
	Leading() bool
	Fence(ctx context.Context) error
}

// Receiver is where events go. Without a secret they are not signed.
type Receiver struct{ URL, Secret string }

type pace struct {
	poll    time.Duration   // between looks at the outbox
	timeout time.Duration   // of one attempt
	pauses  []time.Duration // after each failure in a row; the last repeats
	giveUp  time.Duration   // the age from which a delivery may be given up
	grace   time.Duration   // that Close waits
}

var defaultPace = pace{
	poll: 250 * time.Millisecond, timeout: 15 * time.Second, giveUp: 24 * time.Hour, grace: 5 * time.Second,
	pauses: []time.Duration{time.Second, 2 * time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute},
}

// Service manages the targets and works through the outbox. Of several on one
// store, only the leading server's sends.
type Service struct {
	store      Store
	configured Receiver
	log        *slog.Logger
	client     *http.Client
	pace       pace

	closing chan struct{}
	abandon context.CancelFunc
	work    sync.WaitGroup
	busy    sync.Map // the names of the targets that a goroutine is sending to
}

// Start begins sending, from where the last process left off. configured is the
// config's receiver of held and failed builds, or the zero value.
func Start(ctx context.Context, store Store, configured Receiver, log *slog.Logger) (*Service, error) {
	return start(ctx, store, configured, log, defaultPace)
}

func start(ctx context.Context, store Store, configured Receiver, log *slog.Logger, pace pace) (*Service, error) {
	s := &Service{store: store, configured: configured, log: log, client: newClient(), pace: pace, closing: make(chan struct{})}
	adopted := store.Leading()
	if adopted {
		if err := store.Write(ctx, s.adoptConfig); err != nil {
			return nil, fmt.Errorf("record the config's webhook: %w", err)
		}
	}
	ctx, s.abandon = context.WithCancel(context.WithoutCancel(ctx))
	s.work.Go(func() {
		if !adopted {
			select {
			case <-store.Leads():
				s.report(ctx, store.Write(ctx, s.adoptConfig))
			case <-s.closing:
				return
			}
		}
		s.dispatch(ctx)
	})
	return s, nil
}

func (s *Service) adoptConfig(tx *gorm.DB) error {
	row := targetRow{Name: configTarget, Filter: Filter{Events: []Type{BuildHeld, BuildFailed}}, CreatedMs: time.Now().UnixMilli()}
	if s.configured.URL == "" {
		return tx.Delete(&row).Error
	}
	return tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error
}

// Close spends a few seconds at most on what is due, and leaves the rest to the
// next process. Call it once, after the last Enqueue and before the store is closed.
func (s *Service) Close() {
	close(s.closing)
	defer s.abandon()
	defer time.AfterFunc(s.pace.grace, s.abandon).Stop()
	s.work.Wait()
	s.client.CloseIdleConnections()
}
