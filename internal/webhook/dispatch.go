package webhook

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
)

const (
	// isPending is no bound value, or the partial index would not be used.
	isPending = "state = 'pending'"

	logLifetime = 30 * 24 * time.Hour
	logLength   = 100_000 // deliveries of one target
	prunePause  = time.Hour
	// keptAttempts holds a day of retries.
	keptAttempts = 64
)

// dispatch gives each target with something due a goroutine of its own, so that
// none waits for another.
func (s *Service) dispatch(ctx context.Context) {
	var pruned time.Time
	ticker := time.NewTicker(s.pace.poll)
	defer ticker.Stop()
	for {
		if time.Since(pruned) > prunePause {
			s.report(ctx, s.prune(ctx))
			pruned = time.Now()
		}
		s.startDue(ctx, time.Now())
		select {
		case <-ticker.C:
		case <-s.closing:
			for end := time.Now().Add(s.pace.grace); ctx.Err() == nil && s.startDue(ctx, end); {
				time.Sleep(s.pace.poll / 10)
			}
			return
		}
	}
}

// startDue reports whether any target has a delivery due by horizon.
func (s *Service) startDue(ctx context.Context, horizon time.Time) bool {
	var targets []targetRow
	err := s.store.DB(ctx).Select("name", "due_ms").Where("due_ms <= ?", horizon.UnixMilli()).
		Where("EXISTS (SELECT 1 FROM webhook_deliveries WHERE target = name AND " + isPending + ")").Find(&targets).Error
	s.report(ctx, err)
	for _, target := range targets {
		if target.DueMs > time.Now().UnixMilli() {
			continue
		}
		if _, taken := s.busy.LoadOrStore(target.Name, true); !taken {
			s.work.Go(func() {
				defer s.busy.Delete(target.Name)
				s.report(ctx, s.drain(ctx, target.Name))
			})
		}
	}
	return len(targets) > 0
}

func (s *Service) report(ctx context.Context, err error) {
	// A target may be deleted at any moment.
	if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrNotFound) {
		s.log.Error("could not work through the webhook outbox", "error", err)
	}
}

// drain sends a target's deliveries, oldest first, until none is due.
func (s *Service) drain(ctx context.Context, name string) error {
	for {
		target, err := findTarget(s.store.DB(ctx), name)
		if err != nil || target.DueMs > time.Now().UnixMilli() {
			return err
		}
		var next deliveryRow
		if found := s.store.DB(ctx).Where("target = ? AND "+isPending, name).Order("id").Limit(1).Find(&next); found.RowsAffected == 0 {
			return found.Error
		}
		if err := s.store.Fence(ctx); err != nil {
			return err
		}
		attempt, asked := s.post(ctx, target, &next)
		// An attempt that Close cut short counts too, or every command would wait for a silent receiver.
		err = s.store.Write(context.WithoutCancel(ctx), func(tx *gorm.DB) error { return s.settle(tx, &next, attempt, asked) })
		if err != nil {
			// Sending again at once would flood the receiver for as long as the disk is full.
			select {
			case <-time.After(s.pace.timeout):
			case <-ctx.Done():
			}
			return err
		}
	}
}

// settle records an attempt, and when the next is due. It reads both rows
// afresh, since an administrator may have changed them during the attempt.
func (s *Service) settle(tx *gorm.DB, sent *deliveryRow, attempt Attempt, asked time.Duration) error {
	target, err := findTarget(tx, sent.Target)
	if err != nil {
		return err
	}
	delivery, err := findDelivery(tx, sent.Target, sent.ID)
	if err != nil || delivery.Message != sent.Message {
		return err
	}
	delivery.Attempts = append(delivery.Attempts[max(0, len(delivery.Attempts)+1-keptAttempts):], attempt)
	log := s.log.With("webhook", target.Name, "delivery", delivery.ID, "error", attempt.Error)
	pauses := s.pace.pauses
	switch {
	case attempt.Error == "":
		delivery.State, target.Failures = Delivered, 0
	case delivery.State != Pending:
	// Age alone would give up what has merely waited while assort was down.
	case target.Failures >= len(pauses) && time.Since(time.UnixMilli(delivery.CreatedMs)) >= s.pace.giveUp:
		delivery.State = Failed
		log.Error("gave up on a webhook")
	default:
		pause := max(pauses[min(target.Failures, len(pauses)-1)], min(asked, pauses[len(pauses)-1]))
		target.DueMs = time.Now().Add(pause).UnixMilli()
		if target.Failures++; target.Failures == 1 {
			log.Warn("a webhook failed, and will be tried again")
		}
	}
	return errors.Join(tx.Select("state", "attempts").Updates(delivery).Error, tx.Select("failures", "due_ms").Updates(target).Error)
}

func (s *Service) prune(ctx context.Context) error {
	return s.store.Write(ctx, func(tx *gorm.DB) error {
		return tx.Where("state <> ? AND (created_ms < ? OR id <= (SELECT last_delivery FROM webhook_targets WHERE name = target) - ?)",
			Pending, time.Now().Add(-logLifetime).UnixMilli(), logLength).Delete(&deliveryRow{}).Error
	})
}
