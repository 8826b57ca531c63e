package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

// Delivery is one event on its way to one target.
type Delivery struct {
	ID       int64           `json:"id"`
	Message  string          `json:"message" doc:"The webhook-id header."`
	Type     Type            `json:"type"`
	Pool     string          `json:"pool,omitempty"`
	State    State           `json:"state" enum:"pending,delivered,failed"`
	Created  time.Time       `json:"created"`
	Attempts []Attempt       `json:"attempts" nullable:"false" doc:"The latest 64, oldest first."`
	Body     json.RawMessage `json:"body"`
}

// DeliveryPage is part of a target's log, newest first.
type DeliveryPage struct {
	Deliveries []*Delivery `json:"deliveries" nullable:"false"`
	Next       int64       `json:"next,omitempty" doc:"Pass it as before for the next page. Absent on the last."`
}

func (d *deliveryRow) delivery() *Delivery {
	return &Delivery{
		ID: d.ID, Message: d.Message, Type: d.Type, Pool: d.Pool, State: d.State, Created: time.UnixMilli(d.CreatedMs).UTC(),
		Attempts: append([]Attempt{}, d.Attempts...), Body: json.RawMessage(d.Body),
	}
}

func findDelivery(db *gorm.DB, target string, id int64) (*deliveryRow, error) {
	var row deliveryRow
	found := db.Where("target = ? AND id = ?", target, id).Find(&row)
	if found.Error == nil && found.RowsAffected == 0 {
		return nil, fault.NotFound("the log of the webhook %q has no delivery %d", target, id)
	}
	return &row, found.Error
}

// Deliveries returns up to limit of a target's deliveries, limit being 1 or
// more. A state other than "" and an id other than 0 narrow them.
func (s *Service) Deliveries(ctx context.Context, target string, state State, before int64, limit int) (*DeliveryPage, error) {
	if _, err := findTarget(s.store.DB(ctx), target); err != nil {
		return nil, err
	}
	query := s.store.DB(ctx).Where(&deliveryRow{Target: target, State: state}).Order("id DESC").Limit(limit + 1)
	if before > 0 {
		query = query.Where("id < ?", before)
	}
	var rows []*deliveryRow
	if err := query.Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the log of the webhook %q: %w", target, err)
	}
	page := &DeliveryPage{Deliveries: []*Delivery{}}
	if len(rows) > limit {
		rows, page.Next = rows[:limit], rows[limit-1].ID
	}
	for _, row := range rows {
		page.Deliveries = append(page.Deliveries, row.delivery())
	}
	return page, nil
}

// Test sends a target a test event, once and ahead of whatever waits, and
// returns how that went. If it arrives, what waits is tried at once.
func (s *Service) Test(ctx context.Context, name string) (*Delivery, error) {
	target, err := findTarget(s.store.DB(ctx), name)
	if err != nil {
		return nil, err
	}
	row, err := Event{Type: testEvent, Text: "assort: a test of the webhook " + name}.delivery()
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // what was sent is logged, even if the caller leaves
	attempt, _ := s.post(ctx, target, row)
	row.State, row.Attempts = Failed, []Attempt{attempt}
	err = s.store.Write(ctx, func(tx *gorm.DB) error {
		if attempt.Error == "" {
			row.State = Delivered
			if err := resume(tx, name); err != nil {
				return err
			}
		}
		if err := row.appendTo(tx, name); err != nil {
			return err
		}
		return audit.Record(tx, auth.From(ctx), "webhook.test", name, string(row.State))
	})
	return row.delivery(), err
}

// Redeliver queues a delivery again, behind those that wait and under the same
// webhook-id, and ends the target's pause. One that still waits keeps its place.
func (s *Service) Redeliver(ctx context.Context, target string, id int64) (*Delivery, error) {
	return s.intervene(ctx, target, id, "webhook.redeliver", func(tx *gorm.DB, row *deliveryRow) error {
		if row.State == Pending {
			return nil
		}
		row.State, row.Attempts, row.CreatedMs = Pending, nil, time.Now().UnixMilli()
		return row.appendTo(tx, target)
	})
}

// Skip gives up a delivery that waits, so that those behind it can go.
func (s *Service) Skip(ctx context.Context, target string, id int64) (*Delivery, error) {
	return s.intervene(ctx, target, id, "webhook.skip", func(tx *gorm.DB, row *deliveryRow) error {
		if row.State != Pending {
			return fault.Conflict("delivery %d is %s, and only a pending one can be skipped", id, row.State)
		}
		row.State = Failed
		return tx.Select("state").Updates(row).Error
	})
}

func (s *Service) intervene(ctx context.Context, target string, id int64, action string, change func(*gorm.DB, *deliveryRow) error) (*Delivery, error) {
	var row *deliveryRow
	err := s.store.Write(ctx, func(tx *gorm.DB) (err error) {
		if row, err = findDelivery(tx, target, id); err != nil {
			return err
		}
		if err := change(tx, row); err != nil {
			return err
		}
		if err := resume(tx, target); err != nil {
			return err
		}
		return audit.Record(tx, auth.From(ctx), action, target, fmt.Sprintf("delivery %d, %s", id, row.Type))
	})
	if err != nil {
		return nil, err
	}
	return row.delivery(), nil
}

func resume(tx *gorm.DB, target string) error {
	return tx.Select("failures", "due_ms").Updates(&targetRow{Name: target}).Error
}
