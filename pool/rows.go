package pool

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/tags"
)

type poolRow struct {
	Name        string `gorm:"primaryKey"`
	Folded      string
	Serial      int64
	Version     int
	Description string
	Team        string
	Mentions    mentions `gorm:"serializer:json"`
	FeedHead    int64
	FeedBase    int64
	FeedTold    int64
	Standing    *standing `gorm:"serializer:json"`
	Reserve     []byte
}

func (poolRow) TableName() string { return "pools" }

// standing is what is published of a pool. It is stored
// under these JSON names, which therefore never change.
type standing struct {
	Snapshot int64                `json:"snapshot"`
	By       string               `json:"by"`
	At       time.Time            `json:"at"`
	Mentions mentions             `json:"mentions"`
	Types    map[string]tags.Type `json:"types,omitempty"` // of the tags in Mentions, when it was published
	Flag     *Flag                `json:"flag,omitempty"`
	// The generation before, and the pool's size on it: a rollback that only
	// undoes some growth is no shrinking.
	FormerBuild int64 `json:"former_build,omitempty"`
	FormerSize  int   `json:"former_size,omitempty"`
}

type versionRow struct {
	Pool        string `gorm:"primaryKey"`
	Version     int    `gorm:"primaryKey;autoIncrement:false"`
	Author      string
	Person      string // who the author is, whichever token they used
	SavedMs     int64
	Note        string
	Description string
	Team        string
	Definition  Definition `gorm:"serializer:json"`
}

func (versionRow) TableName() string { return "pool_versions" }

func (v *versionRow) info() VersionInfo {
	return VersionInfo{Version: v.Version, Author: v.Author, Saved: time.UnixMilli(v.SavedMs).UTC(), Note: v.Note}
}

func (v *versionRow) public() Version {
	return Version{Name: v.Pool, VersionInfo: v.info(), Description: v.Description, Team: v.Team, Definition: v.Definition}
}

// listPools returns every pool by name, without its reserve.
func listPools(tx *gorm.DB) (rows []*poolRow, err error) {
	if err := tx.Omit("reserve").Order("name").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list pools: %w", err)
	}
	return rows, nil
}

// lookUpPool returns nil if there is no such pool.
func lookUpPool(tx *gorm.DB, name string) (*poolRow, error) {
	var rows []*poolRow
	if err := tx.Omit("reserve").Where("name = ?", name).Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read pool %q: %w", name, err)
	}
	if len(rows) == 0 {
		return nil, nil
	}
	return rows[0], nil
}

// findPool suggests only pools that the actor may know of.
func findPool(ctx context.Context, tx *gorm.DB, name string) (*poolRow, error) {
	actor := auth.From(ctx)
	if err := actor.NeedPool(name); err != nil {
		return nil, err
	}
	row, err := lookUpPool(tx, name)
	if err != nil || row != nil {
		return row, err
	}
	known := actor.Pools
	if len(known) == 0 {
		if err := tx.Model(&poolRow{}).Order("name").Pluck("name", &known).Error; err != nil {
			return nil, fmt.Errorf("list pools: %w", err)
		}
	}
	return nil, fault.NotFound("there is no pool %.80q%s", name, suggest.Hint(name, known))
}

// reading gives read a pool, and a view of the store in which that pool cannot
// be changed or deleted between one statement and the next.
func (s *Service) reading(ctx context.Context, name string, read func(tx *gorm.DB, row *poolRow) error) error {
	return s.deps.Store.Read(ctx, func(tx *gorm.DB) error {
		row, err := findPool(ctx, tx, name)
		if err != nil {
			return err
		}
		return read(tx, row)
	})
}

// findToEdit is findPool for an actor who means to change the pool.
func findToEdit(ctx context.Context, tx *gorm.DB, name string) (*poolRow, error) {
	actor := auth.From(ctx)
	if err := actor.Need(auth.EditPools); err != nil {
		return nil, err
	}
	row, err := findPool(ctx, tx, name)
	if err != nil {
		return nil, err
	}
	return row, actor.NeedTeam(row.Team)
}

func findVersion(tx *gorm.DB, pool *poolRow, version int) (*versionRow, error) {
	var row versionRow
	found := tx.Where("pool = ? AND version = ?", pool.Name, version).Find(&row)
	if found.Error != nil {
		return nil, fmt.Errorf("read version %d of pool %q: %w", version, pool.Name, found.Error)
	}
	if found.RowsAffected == 0 {
		return nil, fault.NotFound("pool %q has no version %d; its latest is %d", pool.Name, version, pool.Version)
	}
	return &row, nil
}
