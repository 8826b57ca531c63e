package meta

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/assort-dev/assort/internal/generation"
)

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
