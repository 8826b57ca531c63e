package pool

import (
	"context"
	"fmt"

	"github.com/assort-dev/assort/internal/generation"
)

// trendDays is how far back a Summary's Trend goes.
const trendDays = 14

// addOverview gives each pool of a list its author and its trend.
func (s *Service) addOverview(ctx context.Context, gen *generation.Generation, list []Summary) error {
	var latest []versionRow
	err := s.deps.Store.DB(ctx).Select("pool", "author").Where("(pool, version) IN (SELECT name, version FROM pools)").Find(&latest).Error
	if err != nil {
		return fmt.Errorf("read the pools' authors: %w", err)
	}
	authors := make(map[string]string, len(latest))
	for _, version := range latest {
		authors[version.Pool] = version.Author
	}
	var sizes map[string][]int
	if gen != nil {
		if sizes, err = s.deps.Snapshots.Sizes(ctx, gen.Day-trendDays+1, gen.Day); err != nil {
			return err
		}
	}
	for i := range list {
		list[i].Author, list[i].Trend = authors[list[i].Name], sizes[list[i].Name]
	}
	return nil
}
