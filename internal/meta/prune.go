package meta

import (
	"context"
	"time"

	"gorm.io/gorm"
)

// Kept says which builds still need what they made. Builds that begin later
// have ids above Newest, so a sweep that outlasts its lease can spare them.
type Kept struct {
	Generations map[int64]bool
	Newest      int64 // of the builds that have ended
}

// Prune forgets the generations that are no longer needed, after which nothing
// can serve them and their tables can go. It keeps the one being served, its
// predecessor, retired ones until grace after their cursors expire, and the
// newest maxHeld held ones that have not expired.
func (l *Lease) Prune(ctx context.Context, maxHeld int, grace time.Duration) (Kept, error) {
	kept := Kept{Generations: map[int64]bool{}, Newest: l.Build - 1}
	err := l.store.change(ctx, func(tx *gorm.DB) (err error) {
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
