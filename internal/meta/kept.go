package meta

import (
	"context"

	"gorm.io/gorm"
)

// Kept returns the Generations and Archives that there are now. Unlike Prune, it forgets none, and needs no lease.
func (s *Store) Kept(ctx context.Context) (Kept, error) {
	kept := Kept{Generations: map[int64]bool{}, Archives: map[int64]bool{}}
	return kept, s.Read(ctx, func(tx *gorm.DB) error {
		generations, err := listGenerations(tx)
		if err != nil {
			return err
		}
		for _, row := range generations {
			kept.Generations[row.BuildID] = true
		}
		_, err = kept.readArchives(tx)
		return err
	})
}
