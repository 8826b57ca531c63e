package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/tags"
)

// subjectsPerEvent is how many keys or groups one webhook names.
const subjectsPerEvent = 500

// firing is an alert that stands for one subject.
type firing struct {
	Stream, Alert, Subject string
	SinceMs                int64
}

func (firing) TableName() string { return "stream_alerts" }

// subject is a key or group as a webhook tells of it.
type subject struct {
	Subject string     `json:"subject"`
	Value   *float64   `json:"value,omitempty"`
	Last    *time.Time `json:"last_row,omitempty"`
	fires   bool
}

func (s *stream) raiseAlerts(ctx context.Context, events *generation.Events, watched, now time.Time) (all error) {
	for _, name := range slices.Sorted(maps.Keys(s.Alerts)) {
		subjects, err := s.judge(ctx, s.Alerts[name], events, watched, now)
		if err == nil {
			err = s.announce(ctx, name, subjects, now)
		}
		if err != nil {
			all = errors.Join(all, fmt.Errorf("alert %s: %w", name, err))
		}
	}
	return all
}

// judge finds how each subject that has had rows lately stands.
func (s *stream) judge(ctx context.Context, alert Alert, events *generation.Events, watched, now time.Time) (subjects []subject, err error) {
	group, per := "''", alert.Per
	if alert.Silent > 0 {
		per = cmp.Or(per, s.Key)
	}
	if per != "" {
		tag, err := events.Columns.Find(per)
		if err != nil {
			return nil, fmt.Errorf("per: no row has had this column: %w", err)
		}
		if tag.Type != tags.String && tag.Type != tags.Int {
			return nil, fmt.Errorf("per: %s is a %s; use a string or an int", tag.Name, tag.Type)
		}
		group = "ifNull(toString(" + tag.Storage.Column + "), '')"
	}
	if alert.Silent > 0 {
		where, err := s.condition(alert.Where, events.Columns)
		if err != nil {
			return nil, fmt.Errorf("where: %w", err)
		}
		// The extra day finds a key whose last rows came late.
		silent := time.Duration(alert.Silent)
		err = s.grouped(ctx, events, group, "toUInt64(maxIf(time, "+where+"))", watched.Add(-silent-fullDay), now, func(block []vector.Vector, row int) {
			if last := time.UnixMicro(int64(block[1].U64[row])).In(s.zone); block[1].U64[row] > 0 {
				subjects = append(subjects, subject{Subject: string(block[0].Text(row)), Last: &last, fires: now.Sub(last) > silent})
			}
		})
		return subjects, err
	}
	figure, err := s.measureSQL(alert.Measure, events.Columns, now)
	if err != nil {
		return nil, err
	}
	err = s.grouped(ctx, events, group, figure, alert.Window.start(watched, s.zone), now, func(block []vector.Vector, row int) {
		found := subject{Subject: string(block[0].Text(row))}
		if value, err := strconv.ParseFloat(string(block[1].Text(row)), 64); err == nil {
			found.Value, found.fires = &value, alert.Above != nil && value > *alert.Above || alert.Below != nil && value < *alert.Below
		}
		subjects = append(subjects, found)
	})
	return subjects, err
}

// announce records the subjects that have begun or ceased to fire, and queues their webhooks with that.
func (s *stream) announce(ctx context.Context, alert string, subjects []subject, now time.Time) error {
	own := func(db *gorm.DB) *gorm.DB {
		return db.Model(&firing{}).Where("stream = ? AND alert = ?", tags.Key(s.Name), alert)
	}
	var standing []string
	if err := own(s.store.DB(ctx)).Pluck("subject", &standing).Error; err != nil {
		return err
	}
	slices.Sort(standing)
	slices.SortFunc(subjects, func(a, b subject) int { return cmp.Compare(a.Subject, b.Subject) })
	turned := map[bool][]subject{}
	for _, found := range subjects {
		if _, fired := slices.BinarySearch(standing, found.Subject); fired != found.fires {
			turned[found.fires] = append(turned[found.fires], found)
		}
	}
	for fires, all := range turned {
		for part := range slices.Chunk(all, subjectsPerEvent) {
			rows, names := make([]firing, len(part)), make([]string, len(part))
			for i, found := range part {
				rows[i], names[i] = firing{tags.Key(s.Name), alert, found.Subject, now.UnixMilli()}, found.Subject
			}
			err := s.store.Write(ctx, func(tx *gorm.DB) error {
				if fires {
					return errors.Join(tx.Create(rows).Error, webhook.Enqueue(tx, s.event(webhook.StreamAlert, "fires", alert, part)))
				}
				return errors.Join(own(tx).Where("subject IN ?", names).Delete(&firing{}).Error, webhook.Enqueue(tx, s.event(webhook.StreamRecovered, "has cleared", alert, part)))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stream) event(kind webhook.Type, verb, alert string, subjects []subject) webhook.Event {
	text := fmt.Sprintf("assort: alert %q of stream %q %s", alert, s.Name, verb)
	if first := subjects[0].Subject; first != "" {
		text += fmt.Sprintf(" for %.80q", first)
	}
	if len(subjects) > 1 {
		text += fmt.Sprintf(" and %d more", len(subjects)-1)
	}
	return webhook.Event{Type: kind, Text: text, Data: map[string]any{"stream": s.Name, "alert": alert, "subjects": subjects}}
}
