package meta

import (
	"context"
	"fmt"
)

// LivePosition returns where the live log stands. The log itself belongs to package live.
func (s *Store) LivePosition(ctx context.Context) (position uint64, err error) {
	if err := s.DB(ctx).Table("live_head").Pluck("position", &position).Error; err != nil {
		return 0, fmt.Errorf("read the position of the live log: %w", err)
	}
	return position, nil
}
