package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/tags"
)

// maxFiringShown is how many subjects of one alert a Stream names.
const maxFiringShown = 100

// Stream is how a stream is doing.
type Stream struct {
	Name     string        `json:"name" doc:"Its name, which is also its source in a query."`
	Rows     uint64        `json:"rows" doc:"Rows that are stored."`
	Rejected uint64        `json:"rejected" doc:"Rows that were rejected in the last 30 days."`
	Latest   *time.Time    `json:"latest,omitempty" doc:"The time of its newest row."`
	Features []string      `json:"features,omitempty" doc:"The live tags that it keeps."`
	Alerts   []AlertState  `json:"alerts,omitempty" doc:"Its alerts, by name."`
	Kafka    *kafka.Status `json:"kafka,omitempty" doc:"How this server reads its topic."`
	Error    string        `json:"error,omitempty" doc:"What has kept its features, alerts or lookups from being up to date in the last minute."`
}

// AlertState is what an alert is firing for.
type AlertState struct {
	Name     string   `json:"name" doc:"The alert's name."`
	Firing   int64    `json:"firing" doc:"For how many keys or groups."`
	Subjects []string `json:"subjects,omitempty" doc:"The latest 100 of them."`
}

// List says how each stream is doing.
func (v *Service) List(ctx context.Context) ([]Stream, error) {
	list := make([]Stream, len(v.streams))
	for i, s := range v.streams {
		var err error
		if list[i], err = s.status(ctx); err != nil {
			return nil, fmt.Errorf("stream %s: %w", s.Name, err)
		}
	}
	return list, nil
}

func (s *stream) status(ctx context.Context) (Stream, error) {
	status := Stream{Name: s.Name, Features: slices.Sorted(maps.Keys(s.Features))}
	if s.consumer != nil {
		status.Kafka = new(s.consumer.Status())
	}
	events, err := s.events(ctx)
	if err != nil {
		status.Error = err.Error()
		return status, nil // one stream's fault must not hide the others
	}
	if last := s.problem.Load(); last.stands() {
		status.Error = last.text
	}
	var latest int64
	sql := fmt.Sprintf("SELECT count(), max(time), assumeNotNull((SELECT count() FROM %s FINAL)) FROM %s", s.rejectsTable(), events.From)
	err = s.home.Read(ctx, func(ctx context.Context, on copies.Copy) error {
		return on.Row(ctx, sql, &status.Rows, &latest, &status.Rejected)
	})
	if err != nil {
		return status, err
	}
	if status.Rows > 0 {
		status.Latest = new(time.UnixMicro(latest).In(s.zone))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Alerts)) {
		state := AlertState{Name: name}
		err := s.store.DB(ctx).Model(&firing{}).Where("stream = ? AND alert = ?", tags.Key(s.Name), name).
			Count(&state.Firing).Order("since_ms DESC, subject").Limit(maxFiringShown).Pluck("subject", &state.Subjects).Error
		if err != nil {
			return status, err
		}
		status.Alerts = append(status.Alerts, state)
	}
	return status, nil
}
