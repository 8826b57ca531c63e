package meta

import (
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
)

// Kept says which builds still need what they made. Builds that begin later
// have ids above Newest, so a sweep that outlasts its lease can spare them.
type Kept struct {
	Generations map[int64]bool
	Archives    map[int64]bool
	Newest      int64 // of the builds that have ended

	// Due lists the Generations that stay only because they have snapshots
	// and no final archive, oldest first.
	Due []int64
}

// Prune forgets the generations that are no longer needed, after which nothing
// can serve them and their tables can go. It keeps the one being served, its
// predecessor, retired ones until grace after their cursors expire, and the
// newest maxHeld held ones that have not expired. One that has snapshots stays
// until its archive is final.
func (l *Lease) Prune(ctx context.Context, maxHeld int, grace time.Duration) (Kept, error) {
	kept := Kept{Generations: map[int64]bool{}, Archives: map[int64]bool{}, Newest: l.Build - 1}
	err := l.store.change(ctx, func(tx *gorm.DB) (err error) {
		if l.store.pins.Load() > 0 {
			return fault.Conflict("a backup is being taken")
		}
		if err := l.extend(tx); err != nil {
			return err
		}
		if l.Build == 0 {
			if kept.Newest, err = newestBuild(tx); err != nil {
				return err
			}
		}
		generations, err := listGenerations(tx)
		if err != nil {
			return err
		}
		unarchived, err := kept.readArchives(tx)
		if err != nil {
			return err
		}
		previous := generations.serving().PredecessorID
		for _, row := range generations {
			needed := true
			switch row.State {
			case retired:
				needed = row.BuildID == previous || !row.expired(grace)
			case waiting:
				needed = maxHeld > 0 && !row.expired(0)
				maxHeld--
			}
			if !needed && slices.Contains(unarchived, row.BuildID) {
				needed, kept.Due = true, slices.Insert(kept.Due, 0, row.BuildID)
			}
			if needed {
				kept.Generations[row.BuildID] = true
			} else if err := tx.Delete(&row).Error; err != nil {
				return err
			}
		}
		return nil
	})
	return kept, err
}

// readArchives fills in Archives, and returns the generations whose snapshots
// have no final one. Package snapshot writes both tables.
func (k *Kept) readArchives(tx *gorm.DB) (unarchived []int64, err error) {
	var archived []int64
	if err := tx.Table("archives").Pluck("build_id", &archived).Error; err != nil {
		return nil, err
	}
	for _, build := range archived {
		k.Archives[build] = true
	}
	err = tx.Table("generations").Where("EXISTS (SELECT 1 FROM snapshots WHERE snapshots.build_id = generations.build_id)").
		Where("build_id NOT IN (SELECT build_id FROM archives WHERE final)").Pluck("build_id", &unarchived).Error
	return unarchived, err
}

// Stored returns the generation of any build whose day table is still kept,
// served or not, or nil if it is not.
func (s *Store) Stored(ctx context.Context, build int64) (*generation.Generation, error) {
	gen, err := readGeneration(s.DB(ctx), build)
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, nil
	}
	return gen, err
}
