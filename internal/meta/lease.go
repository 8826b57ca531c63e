package meta

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

const buildLease = "build"

// ErrLeaseLost means that another process took the lease, and that the build
// which held it can record nothing more.
var ErrLeaseLost = errors.New("another process took over the build lease")

type leaseRow struct {
	Name      string `gorm:"primaryKey"`
	Holder    string
	BuildID   int64
	ExpiresMs int64
}

func (leaseRow) TableName() string { return "leases" }

// Lease is the sole right to change the instance's tables and indices. Once
// its term has run out unrenewed, anyone may take it.
type Lease struct {
	Build int64                  // 0 for a sweep
	Base  *generation.Generation // what was being served when the build began; nil if nothing was

	store  *Store
	holder string
	term   time.Duration
}

// liveLease returns the zero row if the lease is free.
func liveLease(tx *gorm.DB) (row leaseRow, err error) {
	err = tx.Where("name = ? AND expires_ms > ?", buildLease, time.Now().UnixMilli()).Find(&row).Error
	return row, err
}

// take also takes the lease from a sweep, which is harmless to a build that
// begins after it: see Kept.
func (l *Lease) take(tx *gorm.DB) error {
	live, err := liveLease(tx)
	if err != nil {
		return err
	}
	if live.BuildID != 0 {
		return fault.Conflict("build %d is still running; wait for it to end", live.BuildID)
	}
	l.holder = rand.Text()
	return tx.Save(&leaseRow{Name: buildLease, Holder: l.holder, BuildID: l.Build, ExpiresMs: after(l.term)}).Error
}

func after(d time.Duration) int64 { return time.Now().Add(d).UnixMilli() }

// Begin records a new running build and gives it the lease. If a build has the
// lease already, the error is a conflict that names it.
func (s *Store) Begin(ctx context.Context, day tags.Date, report Report, term time.Duration) (*Lease, error) {
	lease := &Lease{store: s, term: term}
	err := s.change(ctx, func(tx *gorm.DB) error {
		newest, err := newestBuild(tx)
		if err != nil {
			return err
		}
		lease.Build = newest + 1
		if err := lease.take(tx); err != nil {
			return err
		}
		now, err := loadView(tx, s.view.Load())
		if err != nil {
			return err
		}
		row := buildRow{ID: lease.Build, State: Running, Day: day.String(), StartedMs: time.Now().UnixMilli(), Report: report}
		if lease.Base = now.current; lease.Base != nil {
			row.BaseID = lease.Base.Names.Build
		}
		if err := tx.Create(&row).Error; err != nil {
			return err
		}
		return auditBuild(ctx, tx, "start", row.ID, row.startNote())
	})
	if err != nil {
		return nil, err
	}
	return lease, nil
}

func newestBuild(tx *gorm.DB) (id int64, err error) {
	err = tx.Model(&buildRow{}).Select("COALESCE(MAX(id), 0)").Scan(&id).Error
	return id, err
}

// BeginSweep takes the lease for a sweep. If a build has it, the error is a conflict.
func (s *Store) BeginSweep(ctx context.Context, term time.Duration) (*Lease, error) {
	lease := &Lease{store: s, term: term}
	if err := s.change(ctx, lease.take); err != nil {
		return nil, err
	}
	return lease, nil
}

func (l *Lease) own(tx *gorm.DB) *gorm.DB {
	return tx.Model(&leaseRow{}).Where("name = ? AND holder = ?", buildLease, l.holder)
}

func stillHeld(result *gorm.DB) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return ErrLeaseLost
	}
	return result.Error
}

func (l *Lease) extend(tx *gorm.DB) error {
	return stillHeld(l.own(tx).Update("expires_ms", after(l.term)))
}

func (l *Lease) giveUp(tx *gorm.DB) error { return stillHeld(l.own(tx).Delete(&leaseRow{})) }

// Renew starts a new term, and records the build's report so far.
func (l *Lease) Renew(ctx context.Context, report Report) error {
	return l.store.change(ctx, func(tx *gorm.DB) error {
		if err := l.extend(tx); err != nil {
			return err
		}
		return tx.Select("report").Updates(&buildRow{ID: l.Build, Report: report}).Error
	})
}

// EndSweep gives up a sweep's lease.
func (l *Lease) EndSweep(ctx context.Context) error { return l.store.change(ctx, l.giveUp) }

// FailInterrupted marks as failed, and returns, the running builds that have no
// live lease. A caller that knows itself to be alone on the store need not wait
// for the lease to run out.
func (s *Store) FailInterrupted(ctx context.Context, alone bool) (ids []int64, err error) {
	err = s.change(ctx, func(tx *gorm.DB) error {
		if err := tx.Where("name = ? AND (? OR expires_ms <= ?)", buildLease, alone, time.Now().UnixMilli()).Delete(&leaseRow{}).Error; err != nil {
			return err
		}
		var rows []*buildRow
		if err := tx.Where("state = ? AND id NOT IN (SELECT build_id FROM leases)", Running).Find(&rows).Error; err != nil {
			return err
		}
		for _, row := range rows {
			row.finish(Failed)
			row.Report.Interrupted = true
			row.Report.Error = "interrupted: the process that ran the build stopped before it ended; build again"
			if err := s.saveEnded(tx, row); err != nil {
				return err
			}
			ids = append(ids, row.ID)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look for interrupted builds: %w", err)
	}
	return ids, nil
}
