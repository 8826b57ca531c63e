package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// nearDays is how far either side of its day an archive looks for leavers and joiners.
const nearDays = 7

type archiveRow struct {
	BuildID    int64 `gorm:"primaryKey;autoIncrement:false"`
	RecordedMs int64
	Final      bool
	Definition string
	Kept       string
	Catalogue  string
}

func (archiveRow) TableName() string { return "archives" }

// findArchive returns the zero row if the build has none. It leaves out the definition.
func (s *Store) findArchive(ctx context.Context, build int64) (row archiveRow, err error) {
	err = s.deps.Meta.DB(ctx).Omit("definition").Where("build_id = ?", build).Find(&row).Error
	return row, err
}

// Archive copies the rows that a build's snapshots need, checks the copy and
// records it, after which requests read that. Called again, it checks the copy
// again and repairs it. Once grace has passed since the record, so that no
// request can still be reading the day table, it makes the archive final, and
// Prune lets that table go.
func (s *Store) Archive(ctx context.Context, build int64, grace time.Duration) error {
	s.archiving.Lock()
	defer s.archiving.Unlock()
	if err := s.archive(ctx, build, grace); err != nil {
		return fmt.Errorf("archive build %d: %w", build, err)
	}
	return nil
}

func (s *Store) archive(ctx context.Context, build int64, grace time.Duration) error {
	gen, err := s.deps.Meta.Stored(ctx, build)
	if err != nil || gen == nil {
		return err
	}
	row, err := s.findArchive(ctx, build)
	switch {
	case err != nil || row.Final:
		return err
	case row.BuildID == 0:
		return s.makeArchive(ctx, gen)
	case time.Since(time.UnixMilli(row.RecordedMs)) < grace:
		return nil
	}
	blobs := s.blobReader(ctx)
	kept := blobs.bitmap(row.Kept)
	if blobs.err != nil {
		return blobs.err
	}
	if err := chpush.ArchiveEverywhere(ctx, s.deps.DB, gen, members.NewSet(kept.Clone())); err != nil {
		return err
	}
	return s.deps.Meta.Write(ctx, func(tx *gorm.DB) error { return tx.Model(&row).Update("final", true).Error })
}

func (s *Store) makeArchive(ctx context.Context, gen *generation.Generation) error {
	build := gen.Names.Build
	newest, err := newestOf(s.deps.Meta.DB(ctx), build)
	if err != nil {
		return err
	}
	wanted, err := s.wanted(ctx, gen)
	if err != nil {
		return err
	}
	catalogue, err := chpush.Numbers(ctx, s.deps.DB, gen)
	if err != nil {
		return err
	}
	kept := members.NewSet(roaring.And(wanted, catalogue.Bitmap()))
	if err := chpush.ArchiveEverywhere(ctx, s.deps.DB, gen, kept); err != nil {
		return err
	}
	archive := gen.Archive()
	archive.Kept = uint64(kept.Len())
	definition, err := json.Marshal(archive)
	if err != nil {
		return err
	}
	blobs := newBlobs()
	row := archiveRow{BuildID: build, Definition: string(definition), Kept: blobs.add(kept.Encode()), Catalogue: blobs.add(catalogue.Encode())}
	return s.deps.Meta.Write(ctx, func(tx *gorm.DB) error {
		if now, err := newestOf(tx, build); err != nil || now > newest {
			return cmp.Or(err, errors.New("a snapshot was taken of it meanwhile"))
		}
		if err := blobs.save(tx); err != nil {
			return err
		}
		row.RecordedMs = time.Now().UnixMilli()
		return tx.Create(&row).Error
	})
}

func newestOf(db *gorm.DB, build int64) (id int64, err error) {
	err = db.Model(&snapshotRow{}).Where("build_id = ?", build).Select("COALESCE(MAX(id), 0)").Scan(&id).Error
	return id, err
}

// wanted returns the members of the generation's pools on its own day, on those
// near it, and on the nearest before and after, however far. A diff shows the
// values of the ones that left or joined.
func (s *Store) wanted(ctx context.Context, gen *generation.Generation) (*roaring.Bitmap, error) {
	var pools []string
	if err := s.deps.Meta.DB(ctx).Model(&snapshotRow{}).Where("build_id = ?", gen.Names.Build).Distinct().Pluck("pool", &pools).Error; err != nil {
		return nil, err
	}
	wanted, blobs, seen := roaring.New(), s.blobReader(ctx), map[string]bool{}
	for _, pool := range pools {
		days, err := s.days(ctx, pool)
		if err != nil {
			return nil, err
		}
		first, last := around(days, gen.Day)
		var rows []snapshotRow
		if err := s.of(ctx, pool).Where("day BETWEEN ? AND ?", first.String(), last.String()).Find(&rows).Error; err != nil {
			return nil, err
		}
		for _, row := range rows {
			if hash := row.Manifest.Members; !seen[hash] {
				list := blobs.list(hash)
				if blobs.err != nil {
					return nil, blobs.err
				}
				wanted.Or(list.Set().Bitmap())
				seen[hash] = true
			}
		}
	}
	return wanted, nil
}

func around(days []tags.Date, day tags.Date) (first, last tags.Date) {
	first, last = day-nearDays, day+nearDays
	at, _ := slices.BinarySearch(days, day)
	if at > 0 {
		first = min(first, days[at-1])
	}
	if at+1 < len(days) {
		last = max(last, days[at+1])
	}
	return first, last
}
