package live

import (
	"context"
	"time"

	"github.com/assort-dev/assort/internal/kafka"
)

// Start begins a server's own work: keeping the served generation's overlay
// ready and, once it leads, reading from Kafka and compacting the log.
func (s *Service) Start() error {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	if s.config.Kafka.On() {
		consumer, err := kafka.New(s.config.Kafka, "assort-"+s.deps.Store.Instance()+"-live", s.consume, s.deps.Log)
		if err != nil {
			return err
		}
		if s.deps.Store.Leading() {
			s.consumer.Store(consumer)
		}
		s.work.Go(func() {
			select {
			case <-s.deps.Store.Leads():
				s.consumer.Store(consumer)
				consumer.Run(ctx)
			case <-ctx.Done():
			}
		})
	}
	s.work.Go(func() { s.tend(ctx) })
	return nil
}

// Close ends what Start began. Where only commands run, it is when the log is compacted.
func (s *Service) Close() {
	if s.stop != nil {
		s.stop()
		s.work.Wait()
	} else if s.loaded.Load() {
		if err := s.compactIfDue(context.Background()); err != nil {
			s.deps.Log.Warn("could not compact the live log", "error", err)
		}
	}
}

func (s *Service) tend(ctx context.Context) {
	const ticksToIdle = 120
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for tick, failing := 1, false; ; tick++ {
		err := s.maintain(ctx, tick%ticksToIdle == 0)
		if err != nil && !failing && ctx.Err() == nil {
			s.deps.Log.Warn("could not tend the live log; trying again", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (s *Service) maintain(ctx context.Context, tidy bool) error {
	gen, unbuilt := s.deps.Store.Current(ctx)
	if unbuilt != nil {
		return nil // before a first build there is nothing to tend
	}
	p, err := s.project(ctx, gen)
	if err == nil {
		// This also finds a commit that failed after it reached the disk.
		err = s.CatchUp(ctx)
	}
	if err == nil && tidy {
		s.dropIdle()
	}
	if err != nil || !s.deps.Store.Leading() {
		return err
	}
	if tidy {
		if err := s.forgetAbandoned(ctx, p); err != nil {
			return err
		}
	}
	return s.compactIfDue(ctx)
}
