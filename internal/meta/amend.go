package meta

import (
	"context"
	"encoding/json"
	"errors"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
)

// Amend records that an engine has gained or lost a build after it ended. edit
// may change where the generation is held, its report and its categories' counts,
// but not the catalogue or the sources.
func (s *Store) Amend(ctx context.Context, build int64, edit func(*generation.Generation, *Report, []Category) error) error {
	return s.change(ctx, func(tx *gorm.DB) error {
		gen, err := readGeneration(tx, build)
		if errors.Is(err, gorm.ErrRecordNotFound) {
			return fault.Gone("build %d is no longer kept", build)
		} else if err != nil {
			return err
		}
		record, err := findBuild(tx, build)
		if err != nil {
			return err
		}
		if err := edit(gen, &record.Report, record.Categories); err != nil {
			return err
		}
		definition, err := json.Marshal(gen)
		if err != nil {
			return err
		}
		amended := map[string]any{"definition": string(definition), "revision": gorm.Expr("revision + 1")}
		if err := tx.Model(&generationRow{BuildID: build}).Updates(amended).Error; err != nil {
			return err
		}
		return tx.Save(record).Error
	})
}
