package live

import (
	"context"
	"encoding/json"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// Request is a batch of updates.
type Request struct {
	Updates []Update `json:"updates" doc:"Applied in order. One that is rejected does not hold up the others."`
}

// Update gives new values to some of one product's live tags.
type Update struct {
	Key  string         `json:"key" doc:"The product. One that no build has brought yet keeps its values until one does."`
	Tags map[string]any `json:"tags" doc:"The new values, by tag. null makes a tag missing."`
	Time time.Time      `json:"time,omitzero" required:"false" doc:"As of when the values hold; by default, their arrival. The newest time wins."`
}

// Result accounts for every update of a batch.
type Result struct {
	Applied  int         `json:"applied" doc:"Updates that were newest for at least one tag."`
	Stale    int         `json:"stale" doc:"Updates whose tags all had newer values."`
	Rejected []Rejection `json:"rejected" nullable:"false" doc:"Updates of which nothing was kept."`
}

// Rejection is an update that could not be taken.
type Rejection struct {
	Index  int    `json:"index" doc:"Its place in the batch, from 0."`
	Reason string `json:"reason" doc:"What is wrong with it."`
}

// Apply checks updates and, once those that pass are on disk and in every
// overlay, says what became of each. Values are a tags.Value or as in JSON.
func (s *Service) Apply(ctx context.Context, updates []Update) (Result, error) {
	plain := make([]Update, len(updates))
	for i, update := range updates {
		plain[i] = Update{Key: update.Key, Time: update.Time, Tags: make(map[string]any, len(update.Tags))}
		for name, v := range update.Tags {
			plain[i].Tags[name] = tags.JSON(v, time.UTC)
		}
	}
	body, err := json.Marshal(Request{plain})
	if err != nil {
		return Result{}, fault.Invalid("updates: %w", err)
	}
	return s.ApplyJSON(ctx, body)
}

// ApplyJSON is Apply for a Request in JSON.
func (s *Service) ApplyJSON(ctx context.Context, body []byte) (Result, error) {
	in, err := s.newIntake(ctx, len(body))
	if err != nil {
		return Result{}, err
	}
	if err := in.readBatch(body, in.arrival); err != nil {
		return Result{}, err
	}
	return s.finish(ctx, in)
}

// finish commits what an intake has accepted.
func (s *Service) finish(ctx context.Context, in *intake) (Result, error) {
	r := in.request
	if r.updates > 0 {
		if err := s.commit(ctx, r); err != nil {
			return Result{}, err
		}
	}
	result := Result{Applied: r.applied, Stale: r.updates - r.applied, Rejected: in.rejected}
	s.tally.add(s.now(), result)
	return result, nil
}

// arrive returns the time, in microseconds. It never goes back, as a clock may, or as it
// would if the last updates were taken by a server whose clock is ahead of this one's.
func (s *Service) arrive(ctx context.Context) (int64, error) {
	now := s.now().UnixMicro()
	if s.arrival.Load() == 0 {
		head, err := s.head(ctx)
		if err != nil {
			return 0, err
		}
		// A clock that was far out must not date updates for good.
		if head.Arrival <= now+time.Duration(s.config.MaxAhead).Microseconds() {
			now = max(now, head.Arrival)
		}
	}
	for {
		if last := s.arrival.Load(); last >= now || s.arrival.CompareAndSwap(last, now) {
			return max(last, now), nil
		}
	}
}
