package rollup

import (
	"context"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
)

// refreshed is how this process's last refresh ended.
type refreshed struct {
	build    int64
	problems []string
}

// Status describes the rollups of the generation being served.
type Status struct {
	Build    int64     `json:"build" doc:"The build being served."`
	Settled  bool      `json:"settled" doc:"Whether this process has finished refreshing that build's rollups."`
	Rollups  []Summary `json:"rollups" doc:"By name."`
	Problems []string  `json:"problems,omitempty" doc:"Configured rollups that cannot be made, and why the last refresh failed."`
}

// Summary describes one rollup.
type Summary struct {
	Name       string   `json:"name" doc:"As an answer gives it."`
	Source     string   `json:"source" doc:"Whose rows it sums up."`
	Dimensions []string `json:"dimensions" doc:"The tags and columns that it is by, besides the day."`
	Days       int      `json:"days" doc:"The days on which the source has rows."`
	Ready      int      `json:"ready" doc:"Of those, how many the rollup has. The others are read from raw rows."`
	Cells      uint64   `json:"cells" doc:"Its own rows."`
	Bytes      uint64   `json:"bytes" doc:"Its size on disk."`
}

// Settled reports whether this process has finished refreshing a build's rollups.
func (s *Store) Settled(build int64) bool {
	last := s.last.Load()
	return last != nil && last.build == build
}

// Status returns the state of the rollups being served.
func (s *Store) Status(ctx context.Context) (*Status, error) {
	gen, err := s.generations.Current(ctx)
	if err != nil {
		return nil, err
	}
	status := &Status{Build: gen.Names.Build}
	if last := s.last.Load(); last != nil && last.build == status.Build {
		status.Settled, status.Problems = true, last.problems
	} else {
		_, status.Problems = s.config.configured(gen)
	}
	err = copies.Of(s.db).Read(ctx, func(ctx context.Context, on copies.Copy) (err error) {
		status.Rollups, err = site{s, on.DB}.summaries(ctx, gen)
		return err
	})
	if err != nil {
		return nil, err
	}
	return status, nil
}

func (s site) summaries(ctx context.Context, gen *generation.Generation) ([]Summary, error) {
	summaries := []Summary{}
	shelf, err := s.survey(ctx, gen)
	if err != nil {
		return nil, err
	}
	for _, r := range shelf.Rollups {
		summary := Summary{
			Name: r.Name, Source: r.source.Name, Dimensions: append([]string{}, slices.Concat(r.outline.Tags, r.outline.Columns)...),
			Days: len(r.source.Days), Ready: len(r.cells),
		}
		query := fmt.Sprintf("SELECT sum(rows), sum(bytes_on_disk) FROM system.parts WHERE database = currentDatabase() AND table = '%s' AND active", r.table)
		if err := s.db.Row(ctx, query, &summary.Cells, &summary.Bytes); err != nil {
			return nil, fmt.Errorf("weigh rollup %s: %w", r.Name, err)
		}
		summaries = append(summaries, summary)
	}
	return summaries, nil
}
