package live

import (
	"context"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/kafka"
)

// Status is how live updates are doing.
type Status struct {
	Position uint64   `json:"position" doc:"The last batch in the log."`
	Tags     []string `json:"tags" nullable:"false" doc:"The live tags of the served build."`
	Values   int      `json:"values" doc:"Pairs of key and tag that have an update."`
	Waiting  int64    `json:"waiting" doc:"Keys with updates that the served build has no product for."`

	Applied   uint64  `json:"applied" doc:"Updates that were newest, since this server started."`
	Stale     uint64  `json:"stale" doc:"Updates that were not."`
	Rejected  uint64  `json:"rejected" doc:"Updates that were rejected."`
	PerSecond float64 `json:"per_second" doc:"Updates accepted, over the last ten seconds."`

	LogEntries int64 `json:"log_entries" doc:"Values in the log, outdated ones included."`
	LogBytes   int64 `json:"log_bytes" doc:"The size of the log."`

	Kafka      *kafka.Status `json:"kafka,omitempty" doc:"Present while a server reads a topic."`
	BadRecords int64         `json:"bad_records" doc:"Updates from Kafka that were ever rejected."`
}

// Status reports on the log, and on what this server has taken.
func (s *Service) Status(ctx context.Context) (Status, error) {
	if gen, unbuilt := s.deps.Store.Current(ctx); unbuilt == nil {
		if _, err := s.Over(ctx, gen); err != nil {
			return Status{}, err
		}
	}
	return s.Figures(ctx)
}

// Figures is Status from what is at hand: it loads nothing, and needs no engine.
func (s *Service) Figures(ctx context.Context) (Status, error) {
	head, err := s.head(ctx)
	status := Status{Position: head.Position, Tags: []string{}, LogEntries: head.Entries, LogBytes: head.Bytes, BadRecords: head.Rejects}
	s.tally.read(s.now(), &status)
	s.locked(func() { status.Values = s.state.cells })
	if consumer := s.consumer.Load(); consumer != nil {
		status.Kafka = new(consumer.Status())
	}
	if gen, unbuilt := s.deps.Store.Current(ctx); unbuilt == nil {
		for _, tag := range gen.Catalogue.Tags {
			if tag.Live {
				status.Tags = append(status.Tags, tag.Name)
			}
		}
		if p := s.find(gen); p != nil {
			status.Waiting = p.waiting.Load()
		}
	}
	return status, err
}

const rateSeconds = 10

// tally counts what became of updates.
type tally struct {
	mu                       sync.Mutex
	applied, stale, rejected uint64
	recent                   [rateSeconds + 1]struct{ second, accepted int64 }
}

func (t *tally) add(now time.Time, result Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.applied, t.stale, t.rejected = t.applied+uint64(result.Applied), t.stale+uint64(result.Stale), t.rejected+uint64(len(result.Rejected))
	slot := &t.recent[now.Unix()%int64(len(t.recent))]
	if slot.second != now.Unix() {
		slot.second, slot.accepted = now.Unix(), 0
	}
	slot.accepted += int64(result.Applied + result.Stale)
}

func (t *tally) read(now time.Time, status *Status) {
	t.mu.Lock()
	defer t.mu.Unlock()
	status.Applied, status.Stale, status.Rejected = t.applied, t.stale, t.rejected
	for _, slot := range t.recent {
		if age := now.Unix() - slot.second; age >= 1 && age <= rateSeconds {
			status.PerSecond += float64(slot.accepted)
		}
	}
	status.PerSecond /= rateSeconds
}
