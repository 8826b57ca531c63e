package snapshot

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// mostSegments bounds the blobs that one tag's frozen values are read from.
const mostSegments = 32

// liveIndex is the live values of a whole catalogue at one moment. All the
// snapshots of that moment share it, and it shares the segments of the moment
// before, so freezing costs what has changed since then.
type liveIndex struct {
	Position uint64                  `json:"position"`
	Tags     map[string][]segmentRef `json:"tags"` // by storage column, oldest first
}

type segmentRef struct {
	Hash string `json:"hash"`
	Size int    `json:"size"`
}

type segmentRow struct{ IndexHash, Hash string }

func (segmentRow) TableName() string { return "snapshot_segments" }

// unsaved is what Freeze leaves for Take to store.
type unsaved struct {
	blobs    *blobs
	segments []segmentRow
}

// Freeze readies records that were chosen on gen for Take, with the live values of
// gen's overlay and their members' scores. It does the slow work outside any
// transaction. No pool's current snapshot may be replaced until Take.
func (s *Store) Freeze(ctx context.Context, gen *generation.Generation, records ...*Record) error {
	if len(records) == 0 {
		return nil
	}
	pending := &unsaved{blobs: newBlobs()}
	hash, err := s.freezeOverlay(ctx, gen, pending)
	if err != nil {
		return fmt.Errorf("freeze the live values: %w", err)
	}
	for _, r := range records {
		r.live, r.unsaved = hash, pending
		if err := s.freezeScores(ctx, gen, r); err != nil {
			return fmt.Errorf("freeze the scores of pool %q: %w", r.Pool, err)
		}
	}
	return nil
}

// freezeOverlay returns the hash of the index, or "" if there are no live values.
func (s *Store) freezeOverlay(ctx context.Context, gen *generation.Generation, pending *unsaved) (string, error) {
	if gen.Live == nil {
		return "", nil
	}
	before, err := s.lastIndex(ctx, gen)
	if err != nil {
		return "", err
	}
	index := liveIndex{Position: gen.Live.Position, Tags: map[string][]segmentRef{}}
	for column, all := range gen.Live.Tags {
		refs, fresh := before.Tags[column], all.After(before.Position)
		size := fresh.Len()
		for _, ref := range refs {
			size += ref.Size
		}
		if refs == nil || fresh.Len() > 0 && (len(refs) == mostSegments || size > 2*all.Len()) {
			refs, fresh = nil, all
		}
		if fresh.Len() > 0 {
			values := latest(fresh, nil)
			refs = append(slices.Clip(refs), segmentRef{pending.blobs.add(values.encode()), len(values.Numbers)})
		}
		if refs != nil {
			index.Tags[column] = refs
		}
	}
	if len(index.Tags) == 0 {
		return "", nil
	}
	data, err := json.Marshal(index)
	hash := pending.blobs.add(data)
	for _, refs := range index.Tags {
		for _, ref := range refs {
			pending.segments = append(pending.segments, segmentRow{hash, ref.Hash})
		}
	}
	return hash, err
}

// lastIndex looks only among current snapshots, which cannot expire meanwhile.
func (s *Store) lastIndex(ctx context.Context, gen *generation.Generation) (liveIndex, error) {
	var row snapshotRow
	err := s.deps.Meta.DB(ctx).Where("build_id = ? AND id IN (SELECT snapshot_id FROM current_snapshots)", gen.Names.Build).
		Order("id DESC").Limit(1).Find(&row).Error
	if err != nil || row.Manifest.Position > gen.Live.Position {
		return liveIndex{}, err
	}
	blobs := s.blobReader(ctx)
	index := blobs.liveIndex(row.Manifest.Live)
	return index, blobs.err
}

func (u *unsaved) save(tx *gorm.DB) error {
	if err := u.blobs.save(tx); err != nil {
		return err
	}
	return tx.Clauses(clause.OnConflict{DoNothing: true}).CreateInBatches(u.segments, batchRows).Error
}

func (r *blobReader) liveIndex(hash string) liveIndex {
	return readBlob(r, hash, func(data []byte) (index liveIndex, bytes int, err error) {
		err = json.Unmarshal(data, &index)
		return index, 2 * len(data), err
	})
}

// thaw returns gen, the record's generation, as the record saw it: exactly so for
// the wanted tags of some products or, with a nil among, of all. Frozen values travel
// with each question, so no more are read than that.
func (s *Store) thaw(ctx context.Context, gen *generation.Generation, record *Record, among *roaring.Bitmap, wanted []*tags.Tag) (*generation.Generation, error) {
	if record.Current != nil {
		return record.Current, nil
	}
	blobs := s.blobReader(ctx)
	index := blobs.liveIndex(record.live)
	frozen := &generation.Overlay{Position: record.Position, Frozen: true, Tags: map[string]generation.Changes{}}
	for _, tag := range wanted {
		var all segment
		for _, ref := range index.Tags[tag.Storage.Column] {
			values := blobs.segment(ref.Hash)
			for at, number := range values.Numbers {
				if among == nil || among.Contains(number) {
					all.add(values, at)
				}
			}
		}
		if len(all.Numbers) > 0 {
			all.Positions = slices.Repeat([]uint64{record.Position}, len(all.Numbers))
			frozen.Tags[tag.Storage.Column] = generation.Changes(all)
		}
	}
	if blobs.err != nil {
		return nil, fmt.Errorf("read the live values of pool %q on %s: %w", record.Pool, record.Day, blobs.err)
	}
	if !slices.ContainsFunc(gen.Catalogue.Tags, func(tag *tags.Tag) bool { return tag.Live }) {
		return gen, nil
	}
	return gen.With(frozen), nil
}

// asSeen returns a record's generation, exact for any question about its members.
func (s *Store) asSeen(ctx context.Context, record *Record) (*generation.Generation, error) {
	gen, err := s.Generation(ctx, record.Build)
	if err != nil {
		return nil, err
	}
	frozen, err := remember(s, fmt.Sprint("values of ", record.ID), func() (*generation.Overlay, int, error) {
		seen, err := s.thaw(ctx, gen, record, record.Members.Set().Bitmap(), gen.Catalogue.Tags)
		if err != nil || seen.Live == nil {
			return nil, 0, err
		}
		bytes := 0
		for changes := range maps.Values(seen.Live.Tags) {
			bytes += segment(changes).bytes() + 8*changes.Len()
		}
		return seen.Live, bytes, nil
	})
	if err != nil || frozen == nil {
		return gen, err
	}
	whole := *frozen
	whole.Everyone = func(ctx context.Context, wanted []*tags.Tag) (*generation.Generation, error) {
		return s.thaw(ctx, gen, record, nil, wanted)
	}
	return gen.With(&whole), nil
}
