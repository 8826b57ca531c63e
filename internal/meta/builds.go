package meta

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

type buildRow struct {
	ID         int64 `gorm:"primaryKey;autoIncrement:false"`
	State      State
	Day        string
	BaseID     int64
	RolledBack bool
	StartedMs  int64
	FinishedMs *int64
	Report     Report             `gorm:"serializer:json"`
	Peaks      map[string]float64 `gorm:"serializer:json"`
	Categories []Category         `gorm:"serializer:json"`
}

func (buildRow) TableName() string { return "builds" }

func findBuild(tx *gorm.DB, id int64) (*buildRow, error) {
	var row buildRow
	found := tx.Where("id = ?", id).Find(&row)
	if found.Error != nil {
		return nil, fmt.Errorf("read build %d: %w", id, found.Error)
	}
	if found.RowsAffected == 0 {
		return nil, fault.NotFound("there is no build %d", id)
	}
	return &row, nil
}

func (r *buildRow) finish(state State) {
	r.State, r.FinishedMs, r.Report.Progress, r.Report.Fraction = state, new(time.Now().UnixMilli()), "", 0
}

func (r *buildRow) build() (*Build, error) {
	day, err := tags.ParseDate(r.Day)
	if err != nil {
		return nil, fmt.Errorf("read build %d: %w", r.ID, err)
	}
	build := &Build{
		ID: r.ID, State: r.State, Day: day, RolledBack: r.RolledBack, Started: time.UnixMilli(r.StartedMs).UTC(),
		Report: r.Report, Categories: r.Categories, Peaks: r.Peaks,
	}
	if r.FinishedMs != nil {
		build.Finished = new(time.UnixMilli(*r.FinishedMs).UTC())
	}
	if build.Sources == nil {
		build.Sources = []generation.SourceReport{}
	}
	return build, nil
}

// OnSetback has tell called in each transaction that holds or fails a build.
// Call it before the first build.
func (s *Store) OnSetback(tell func(tx *gorm.DB, build *Build) error) { s.setback = tell }

func (s *Store) saveEnded(tx *gorm.DB, row *buildRow) error {
	if err := tx.Save(row).Error; err != nil || row.State == Published || s.setback == nil {
		return err
	}
	build, err := row.build()
	if err != nil {
		return err
	}
	return s.setback(tx, build)
}

// Build returns the record of one build.
func (s *Store) Build(ctx context.Context, id int64) (*Build, error) {
	row, err := findBuild(s.db.WithContext(ctx), id)
	if err != nil {
		return nil, err
	}
	builds, err := s.describe(ctx, []*buildRow{row})
	if err != nil {
		return nil, err
	}
	return builds[0], nil
}

// Builds returns up to limit builds, newest first, without their categories.
func (s *Store) Builds(ctx context.Context, limit int) ([]*Build, error) {
	var rows []*buildRow
	if err := s.db.WithContext(ctx).Omit("categories", "peaks").Order("id DESC").Limit(limit).Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list builds: %w", err)
	}
	return s.describe(ctx, rows)
}

// Peaks returns each tag's greatest value over the last few builds that were
// published and not rolled back.
func (s *Store) Peaks(ctx context.Context, builds int) (map[string]float64, error) {
	var rows []buildRow
	err := s.db.WithContext(ctx).Select("id", "peaks").Where("state = ? AND NOT rolled_back", Published).
		Order("id DESC").Limit(builds).Find(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("read the peaks of recent builds: %w", err)
	}
	peaks := map[string]float64{}
	for _, row := range rows {
		for tag, peak := range row.Peaks {
			if greatest, seen := peaks[tag]; !seen || peak > greatest {
				peaks[tag] = peak
			}
		}
	}
	return peaks, nil
}

func (s *Store) describe(ctx context.Context, rows []*buildRow) ([]*Build, error) {
	// Whoever is told that a build is published must find it served by the next request.
	s.changing.Lock()
	generations, err := listGenerations(s.db.WithContext(ctx))
	s.changing.Unlock()
	if err != nil {
		return nil, err
	}
	builds := make([]*Build, len(rows))
	for i, row := range rows {
		build, err := row.build()
		if err != nil {
			return nil, err
		}
		build.Serving = row.State == Published && generations.serving().BuildID == row.ID
		build.Expired = row.State == Held && !slices.ContainsFunc(generations, func(g generationRow) bool {
			return g.BuildID == row.ID && (g.State == serving || !g.expired(0))
		})
		builds[i] = build
	}
	return builds, nil
}
