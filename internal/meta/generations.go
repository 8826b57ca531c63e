package meta

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
)

// The states of a generation.
const (
	waiting = "held"
	serving = "serving"
	retired = "retired"
)

type generationRow struct {
	BuildID       int64 `gorm:"primaryKey;autoIncrement:false"`
	State         string
	PredecessorID int64
	ExpiresMs     int64
	Revision      int64
	Definition    string
}

func (generationRow) TableName() string { return "generations" }

func (g generationRow) expired(grace time.Duration) bool {
	return time.Now().After(time.UnixMilli(g.ExpiresMs).Add(grace))
}

type generationRows []generationRow

// listGenerations returns every generation, newest first, without its definition.
func listGenerations(tx *gorm.DB) (generationRows, error) {
	var rows generationRows
	if err := tx.Omit("definition").Order("build_id DESC").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list generations: %w", err)
	}
	return rows, nil
}

// serving returns the zero row before the first publish.
func (rows generationRows) serving() generationRow {
	for _, row := range rows {
		if row.State == serving {
			return row
		}
	}
	return generationRow{}
}

func (rows generationRows) find(build int64) (generationRow, bool) {
	for _, row := range rows {
		if row.BuildID == build {
			return row, true
		}
	}
	return generationRow{}, false
}

// view is what requests may read. It is replaced whole and never changed.
type view struct {
	current  *generation.Generation
	readable map[int64]readable
}

type readable struct {
	row        generationRow
	generation *generation.Generation
}

// loadView decodes only the generations that the old view lacks, or that were amended since.
func loadView(tx *gorm.DB, old *view) (*view, error) {
	rows, err := listGenerations(tx)
	if err != nil {
		return nil, err
	}
	next := &view{readable: map[int64]readable{}}
	for _, row := range rows {
		if row.State == waiting || row.State == retired && row.expired(0) {
			continue
		}
		known := old.readable[row.BuildID]
		gen := known.generation
		if gen == nil || known.row.Revision != row.Revision {
			if gen, err = readGeneration(tx, row.BuildID); err != nil {
				return nil, fmt.Errorf("read the generation of build %d: %w", row.BuildID, err)
			}
			if known.generation != nil { // caches know these by their addresses
				gen.Catalogue, gen.Sources = known.generation.Catalogue, known.generation.Sources
			}
		}
		next.readable[row.BuildID] = readable{row, gen}
		if row.State == serving {
			next.current = gen
		}
	}
	return next, nil
}

func readGeneration(tx *gorm.DB, build int64) (*generation.Generation, error) {
	var row generationRow
	if err := tx.Take(&row, build).Error; err != nil {
		return nil, err
	}
	gen := &generation.Generation{}
	return gen, json.Unmarshal([]byte(row.Definition), gen)
}

// Current returns the generation being served, from memory.
func (s *Store) Current(context.Context) (*generation.Generation, error) {
	if gen := s.view.Load().current; gen != nil {
		return gen, nil
	}
	return nil, fault.Conflict("no build has been published yet; run `assort build`")
}

// ByID returns, from memory, the generation of a build that is being served or
// that was until less than a cursor lifetime ago. A follower looks in the store for
// one that it does not know, as a cursor may come from a server that is ahead.
func (s *Store) ByID(ctx context.Context, build int64) (*generation.Generation, error) {
	if _, known := s.view.Load().readable[build]; !known && !s.Leading() {
		if err := s.Refresh(ctx); err != nil {
			return nil, err
		}
	}
	if r, ok := s.view.Load().readable[build]; ok && (r.row.State == serving || !r.row.expired(0)) {
		return r.generation, nil
	}
	return nil, fault.Gone("build %d is no longer served; start again from the first page", build)
}
