package snapshot

import (
	"context"
	"fmt"

	"github.com/assort-dev/assort/tags"
)

// Sizes returns, by pool, its size on each day from first to last that has a
// snapshot, by the day's latest revision.
func (s *Store) Sizes(ctx context.Context, first, last tags.Date) (map[string][]int, error) {
	var rows []snapshotRow
	err := s.deps.Meta.DB(ctx).Select("pool", "day", "size").
		Where("day BETWEEN ? AND ?", first.String(), last.String()).Order("pool, day, revision DESC").Find(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("read the sizes of snapshots: %w", err)
	}
	sizes := map[string][]int{}
	for i, row := range rows {
		if i == 0 || row.Pool != rows[i-1].Pool || row.Day != rows[i-1].Day {
			sizes[row.Pool] = append(sizes[row.Pool], row.Size)
		}
	}
	return sizes, nil
}
