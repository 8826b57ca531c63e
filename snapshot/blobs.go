package snapshot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/members"
)

// batchRows keeps a statement within the engines' limits on parameters.
const batchRows = 500

type blobRow struct {
	Hash string `gorm:"primaryKey"`
	Data []byte
}

func (blobRow) TableName() string { return "snapshot_blobs" }

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// blobs gathers what a transaction stores, and names each by its hash.
type blobs struct {
	data  map[string][]byte
	lists map[*members.List]string // one list serves all the pools that use it
}

func newBlobs() *blobs { return &blobs{data: map[string][]byte{}, lists: map[*members.List]string{}} }

func (b *blobs) add(data []byte) string {
	hash := hashOf(data)
	b.data[hash] = data
	return hash
}

func (b *blobs) addList(list *members.List) string {
	if b.lists[list] == "" {
		b.lists[list] = b.add(list.Encode())
	}
	return b.lists[list]
}

// addBitmap stores nothing, and returns "", for an empty one.
func (b *blobs) addBitmap(bitmap *roaring.Bitmap) string {
	if bitmap == nil || bitmap.IsEmpty() {
		return ""
	}
	return b.add(members.NewSet(bitmap.Clone()).Encode())
}

// save writes those that the store lacks.
func (b *blobs) save(tx *gorm.DB) error {
	var fresh []blobRow
	for hashes := range slices.Chunk(slices.Sorted(maps.Keys(b.data)), batchRows) {
		var stored []string
		if err := tx.Model(&blobRow{}).Where("hash IN ?", hashes).Pluck("hash", &stored).Error; err != nil {
			return err
		}
		for _, hash := range hashes {
			if !slices.Contains(stored, hash) {
				fresh = append(fresh, blobRow{hash, b.data[hash]})
			}
		}
	}
	return tx.CreateInBatches(fresh, batchRows).Error
}

// blobReader reads blobs through the cache until one fails, and keeps that error.
type blobReader struct {
	store *Store
	db    *gorm.DB
	err   error
}

func (s *Store) blobReader(ctx context.Context) *blobReader {
	return &blobReader{store: s, db: s.deps.Meta.DB(ctx)}
}

func readBlob[T any](r *blobReader, hash string, decode func([]byte) (value T, bytes int, err error)) (value T) {
	if r.err != nil || hash == "" {
		return value
	}
	value, err := remember(r.store, hash, func() (T, int, error) {
		var row blobRow
		if err := r.db.Where("hash = ?", hash).Take(&row).Error; err != nil {
			return value, 0, err
		}
		if hashOf(row.Data) != hash {
			return value, 0, errors.New("it does not match its hash, so the metadata store is damaged; restore it from a backup")
		}
		return decode(row.Data)
	})
	if err != nil {
		r.err = fmt.Errorf("read blob %s: %w", hash, err)
	}
	return value
}

func (r *blobReader) list(hash string) *members.List {
	return readBlob(r, hash, func(data []byte) (*members.List, int, error) {
		list, err := members.DecodeList(data)
		if err != nil {
			return nil, 0, err
		}
		const memberBytes = 4 + 2 // its number, and at most this much of the set
		return list, memberBytes * list.Len(), nil
	})
}

func (r *blobReader) bitmap(hash string) *roaring.Bitmap {
	return readBlob(r, hash, func(data []byte) (*roaring.Bitmap, int, error) {
		set, err := members.DecodeSet(data)
		if err != nil {
			return nil, 0, err
		}
		return set.Bitmap(), int(set.Bitmap().GetSizeInBytes()), nil
	})
}

func (r *blobReader) definition(hash string) Definition {
	return readBlob(r, hash, func(data []byte) (definition Definition, bytes int, err error) {
		err = json.Unmarshal(data, &definition)
		return definition, 2 * len(data), err
	})
}

// has is Contains for a bitmap that may be nil.
func has(bitmap *roaring.Bitmap, number uint32) bool { return bitmap != nil && bitmap.Contains(number) }
