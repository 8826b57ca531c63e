package meta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

// Rider is what else changes in the transaction that puts a build into
// service. What it adds to the build's report is kept, except in a rollback.
type Rider func(tx *gorm.DB, build int64, report *Report) error

// Publish ends the build and serves its generation, in one transaction, with
// any holds kept as warnings. The generation that it replaces stays readable
// for cursorLifetime. On ErrOvertaken the caller still has the lease.
func (l *Lease) Publish(ctx context.Context, outcome Outcome, cursorLifetime time.Duration, riders ...Rider) error {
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
		return publish(tx, build, build.BaseID, cursorLifetime, riders)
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
		return l.store.saveEnded(tx, build)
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
func publish(tx *gorm.DB, build *buildRow, replaced int64, cursorLifetime time.Duration, riders []Rider) error {
	build.State = Published
	build.Report.waiveHolds()
	if err := tx.Model(&generationRow{BuildID: build.ID}).Update("predecessor_id", replaced).Error; err != nil {
		return err
	}
	return serve(tx, build, cursorLifetime, riders)
}

func serve(tx *gorm.DB, build *buildRow, cursorLifetime time.Duration, riders []Rider) error {
	err := tx.Model(&generationRow{}).Where("state = ?", serving).
		Updates(generationRow{State: retired, ExpiresMs: after(cursorLifetime)}).Error
	if err != nil {
		return err
	}
	if err := tx.Model(&generationRow{BuildID: build.ID}).Update("state", serving).Error; err != nil {
		return err
	}
	for _, ride := range riders {
		if err := ride(tx, build.ID, &build.Report); err != nil {
			return err
		}
	}
	return nil
}

// Release publishes a held build. Without force it refuses if what is served
// has changed since that build began.
func (s *Store) Release(ctx context.Context, id int64, force bool, cursorLifetime time.Duration, riders ...Rider) error {
	return s.change(ctx, func(tx *gorm.DB) error {
		build, current, err := releasable(tx, id, force)
		if err != nil {
			return err
		}
		if err := auditBuild(ctx, tx, "release", id, fmt.Sprintf("day %s; in place of build %d", build.Day, current)); err != nil {
			return err
		}
		if err := publish(tx, build, current, cursorLifetime, riders); err != nil {
			return err
		}
		return tx.Save(build).Error
	})
}

// ToRelease returns the generation that Release would serve, or why it would refuse.
func (s *Store) ToRelease(ctx context.Context, id int64, force bool) (*generation.Generation, error) {
	if _, _, err := releasable(s.DB(ctx), id, force); err != nil {
		return nil, err
	}
	return readGeneration(s.DB(ctx), id)
}

func releasable(tx *gorm.DB, id int64, force bool) (build *buildRow, current int64, err error) {
	if build, err = findBuild(tx, id); err != nil {
		return nil, 0, err
	}
	if build.State != Held {
		return nil, 0, fault.Conflict("build %d is %s, and only a held build can be released", id, build.State)
	}
	generations, err := listGenerations(tx)
	if err != nil {
		return nil, 0, err
	}
	if held, kept := generations.find(id); !kept || held.expired(0) {
		return nil, 0, fault.Gone("held build %d has expired; build %s again, with force", id, build.Day)
	}
	if current = generations.serving().BuildID; current != build.BaseID && !force {
		return nil, 0, fault.Conflict("build %d has gone into service since build %d began; release with force to replace it", current, id)
	}
	return build, current, nil
}

// Rollback serves again the generation that the present one replaced, and
// returns its build. Each generation remembers its own predecessor, so a second
// rollback goes further back and never returns to the bad one.
func (s *Store) Rollback(ctx context.Context, cursorLifetime time.Duration, riders ...Rider) (id int64, err error) {
	err = s.change(ctx, func(tx *gorm.DB) error {
		bad, err := revocable(tx)
		if err != nil {
			return err
		}
		id = bad.PredecessorID
		if err := auditBuild(ctx, tx, "rollback", bad.BuildID, fmt.Sprintf("back to build %d", id)); err != nil {
			return err
		}
		if err := tx.Model(&buildRow{ID: bad.BuildID}).Update("rolled_back", true).Error; err != nil {
			return err
		}
		return serve(tx, &buildRow{ID: id}, cursorLifetime, riders)
	})
	return id, err
}

// ToRestore returns the generation that Rollback would serve, or why it would refuse.
func (s *Store) ToRestore(ctx context.Context) (*generation.Generation, error) {
	bad, err := revocable(s.DB(ctx))
	if err != nil {
		return nil, err
	}
	return readGeneration(s.DB(ctx), bad.PredecessorID)
}

// revocable returns the generation being served, if its predecessor is kept.
func revocable(tx *gorm.DB) (bad generationRow, err error) {
	generations, err := listGenerations(tx)
	if err != nil {
		return bad, err
	}
	bad = generations.serving()
	switch _, kept := generations.find(bad.PredecessorID); {
	case bad.BuildID == 0:
		err = fault.Conflict("no build has been published yet, so there is nothing to roll back")
	case bad.PredecessorID == 0:
		err = fault.Conflict("build %d replaced no other, so there is nothing to go back to", bad.BuildID)
	case !kept:
		err = fault.Conflict("build %d, which build %d replaced, is no longer kept; build its day again, with force", bad.PredecessorID, bad.BuildID)
	}
	return bad, err
}
