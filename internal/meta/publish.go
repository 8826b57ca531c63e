package meta

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
)

// ErrOvertaken means that a release or a rollback has changed what is served
// since the build began, so that it was judged against the wrong generation.
var ErrOvertaken = errors.New("the generation being served has changed since the build began")

// Outcome is what a build leaves in the store.
type Outcome struct {
	Report     Report
	Categories []Category
	Peaks      map[string]float64
	Generation *generation.Generation
}

// Publish ends the build and serves its generation, in one transaction, with
// any holds kept as warnings. The generation that it replaces stays readable
// for cursorLifetime. On ErrOvertaken the caller still has the lease.
func (l *Lease) Publish(ctx context.Context, outcome Outcome, cursorLifetime time.Duration) error {
	return l.end(ctx, Held, outcome, func(tx *gorm.DB, build *buildRow) error {
		generations, err := listGenerations(tx)
		if err != nil {
			return err
		}
		if generations.serving().BuildID != build.BaseID {
			return ErrOvertaken
		}
		if err := addGeneration(tx, build.ID, outcome.Generation, 0); err != nil {
			return err
		}
		return publish(tx, build, build.BaseID, cursorLifetime)
	})
}

// Hold ends the build and keeps its generation, for Release, for lifetime.
func (l *Lease) Hold(ctx context.Context, outcome Outcome, lifetime time.Duration) error {
	return l.end(ctx, Held, outcome, func(tx *gorm.DB, build *buildRow) error {
		return addGeneration(tx, build.ID, outcome.Generation, lifetime)
	})
}

// Fail ends the build with no generation.
func (l *Lease) Fail(ctx context.Context, report Report) error {
	return l.end(ctx, Failed, Outcome{Report: report}, func(*gorm.DB, *buildRow) error { return nil })
}

func (l *Lease) end(ctx context.Context, state State, outcome Outcome, also func(*gorm.DB, *buildRow) error) error {
	return l.store.change(ctx, func(tx *gorm.DB) error {
		if err := l.giveUp(tx); err != nil {
			return err
		}
		build, err := findBuild(tx, l.Build)
		if err != nil {
			return err
		}
		build.Report, build.Categories, build.Peaks = outcome.Report, outcome.Categories, outcome.Peaks
		build.finish(state)
		if err := also(tx, build); err != nil {
			return err
		}
		return tx.Save(build).Error
	})
}

func addGeneration(tx *gorm.DB, build int64, gen *generation.Generation, lifetime time.Duration) error {
	definition, err := json.Marshal(gen)
	if err != nil {
		return err
	}
	return tx.Create(&generationRow{BuildID: build, State: waiting, ExpiresMs: after(lifetime), Definition: string(definition)}).Error
}

// publish is the one way from held to served, so whatever has to change with
// the generation belongs in it. The caller saves build.
func publish(tx *gorm.DB, build *buildRow, replaced int64, cursorLifetime time.Duration) error {
	build.State = Published
	build.Report.waiveHolds()
	if err := tx.Model(&generationRow{BuildID: build.ID}).Update("predecessor_id", replaced).Error; err != nil {
		return err
	}
	return serve(tx, build.ID, cursorLifetime)
}

func serve(tx *gorm.DB, build int64, cursorLifetime time.Duration) error {
	err := tx.Model(&generationRow{}).Where("state = ?", serving).
		Updates(generationRow{State: retired, ExpiresMs: after(cursorLifetime)}).Error
	if err != nil {
		return err
	}
	return tx.Model(&generationRow{BuildID: build}).Update("state", serving).Error
}

// Release publishes a held build. Without force it refuses if what is served
// has changed since that build began.
func (s *Store) Release(ctx context.Context, id int64, force bool, cursorLifetime time.Duration) error {
	return s.change(ctx, func(tx *gorm.DB) error {
		build, err := findBuild(tx, id)
		if err != nil {
			return err
		}
		if build.State != Held {
			return fault.Conflict("build %d is %s, and only a held build can be released", id, build.State)
		}
		generations, err := listGenerations(tx)
		if err != nil {
			return err
		}
		if held, kept := generations.find(id); !kept || held.expired(0) {
			return fault.Gone("held build %d has expired; build %s again, with force", id, build.Day)
		}
		current := generations.serving().BuildID
		if current != build.BaseID && !force {
			return fault.Conflict("build %d has gone into service since build %d began; release with force to replace it", current, id)
		}
		if err := publish(tx, build, current, cursorLifetime); err != nil {
			return err
		}
		return tx.Save(build).Error
	})
}

// Rollback serves again the generation that the present one replaced, and
// returns its build. Each generation remembers its own predecessor, so a second
// rollback goes further back and never returns to the bad one.
func (s *Store) Rollback(ctx context.Context, cursorLifetime time.Duration) (id int64, err error) {
	err = s.change(ctx, func(tx *gorm.DB) error {
		generations, err := listGenerations(tx)
		if err != nil {
			return err
		}
		bad := generations.serving()
		id = bad.PredecessorID
		switch _, kept := generations.find(id); {
		case bad.BuildID == 0:
			return fault.Conflict("no build has been published yet, so there is nothing to roll back")
		case id == 0:
			return fault.Conflict("build %d replaced no other, so there is nothing to go back to", bad.BuildID)
		case !kept:
			return fault.Conflict("build %d, which build %d replaced, is no longer kept; build its day again, with force", id, bad.BuildID)
		}
		if err := tx.Model(&buildRow{ID: bad.BuildID}).Update("rolled_back", true).Error; err != nil {
			return err
		}
		return serve(tx, id, cursorLifetime)
	})
	return id, err
}
