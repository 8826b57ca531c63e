package meta

import (
	"context"
	"encoding/json"
	"fmt"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/generation"
)

// KeptBuilds lists the builds whose day tables are kept, and those that have an archive, newest first.
func (s *Store) KeptBuilds(ctx context.Context) (days, archives []int64, err error) {
	err = s.Read(ctx, func(tx *gorm.DB) error {
		if err := tx.Model(&generationRow{}).Order("build_id DESC").Pluck("build_id", &days).Error; err != nil {
			return err
		}
		return tx.Table("archives").Order("build_id DESC").Pluck("build_id", &archives).Error
	})
	if err != nil {
		return nil, nil, fmt.Errorf("list the kept builds: %w", err)
	}
	return days, archives, nil
}

// Archived returns the generation of a build's archive, or nil if it has none.
func (s *Store) Archived(ctx context.Context, build int64) (gen *generation.Generation, err error) {
	var definitions []string
	err = s.DB(ctx).Table("archives").Where("build_id = ?", build).Pluck("definition", &definitions).Error
	if err == nil && len(definitions) > 0 {
		err = json.Unmarshal([]byte(definitions[0]), &gen)
	}
	if err != nil {
		return nil, fmt.Errorf("read the archive of build %d: %w", build, err)
	}
	return gen, nil
}
