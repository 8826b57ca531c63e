package snapshot

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
)

const defaultKeep = 90 * 24 * time.Hour

// Config is the retention of snapshots. The zero value is the default.
type Config struct {
	Keep *widetable.Span `yaml:"keep"` // from when a snapshot was taken, whatever its day
}

// Validate reports a fault in the settings.
func (c Config) Validate() error {
	if c.Lifetime() <= 0 {
		return fault.Setting("snapshots.keep", "is %v; use more than 0, such as 90d", c.Lifetime())
	}
	return nil
}

// Lifetime returns how long a snapshot is kept.
func (c Config) Lifetime() time.Duration {
	if c.Keep == nil {
		return defaultKeep
	}
	return time.Duration(*c.Keep)
}

// Retire leaves a pool with no current snapshot, so that all of its snapshots expire in time.
func Retire(tx *gorm.DB, pool string) error {
	return tx.Where("pool = ?", pool).Delete(&currentRow{}).Error
}

// Delete forgets a pool's snapshots at once, so that a new pool of its name does
// not inherit them. The next Expire frees their space.
func Delete(tx *gorm.DB, pool string) error {
	if err := Retire(tx, pool); err != nil {
		return err
	}
	return tx.Where("pool = ?", pool).Delete(&snapshotRow{}).Error
}

// Expire forgets the snapshots taken before a time, but for each pool's current
// one, and then the archives and blobs that no snapshot needs. A sweep drops
// those archives' tables.
func (s *Store) Expire(ctx context.Context, before time.Time) error {
	err := s.deps.Meta.Write(ctx, func(tx *gorm.DB) error {
		err := tx.Where("taken_ms < ? AND id NOT IN (SELECT snapshot_id FROM current_snapshots)", before.UnixMilli()).Delete(&snapshotRow{}).Error
		if err != nil {
			return err
		}
		if err := tx.Where("NOT EXISTS (SELECT 1 FROM snapshots WHERE snapshots.build_id = archives.build_id)").Delete(&archiveRow{}).Error; err != nil {
			return err
		}
		// The inner query needs only the index of hashes, and so reads no blob.
		return tx.Where(`hash IN (SELECT hash FROM snapshot_blobs EXCEPT SELECT hash FROM snapshot_parts
			EXCEPT SELECT kept FROM archives EXCEPT SELECT catalogue FROM archives
			EXCEPT SELECT hash FROM snapshot_segments WHERE index_hash IN (SELECT hash FROM snapshot_parts))`).Delete(&blobRow{}).Error
	})
	if err != nil {
		return fmt.Errorf("expire snapshots: %w", err)
	}
	return nil
}
