package snapshot

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/assort-dev/assort/tags"
)

// manifestFormat is raised when a manifest changes in a way that an older assort would misread.
const manifestFormat = 1

// manifest is a Record as it is stored, with the hashes of blobs for its large parts.
type manifest struct {
	Format     int         `json:"format"`
	Definition string      `json:"definition"`
	Require    string      `json:"require,omitempty"`
	Members    string      `json:"members"`
	Matched    string      `json:"matched,omitempty"`
	Unfit      string      `json:"unfit,omitempty"`
	Capped     []string    `json:"capped,omitempty"`
	Uses       []storedUse `json:"uses,omitempty"`
	Offers     string      `json:"offers,omitempty"`
	Position   uint64      `json:"position,omitempty"`
	Live       string      `json:"live,omitempty"`
	Scores     string      `json:"scores,omitempty"`
	Held       string      `json:"held,omitempty"`
	Closed     bool        `json:"closed,omitempty"`
}

type storedUse struct {
	Pool    string     `json:"pool"`
	Day     *tags.Date `json:"day,omitempty"`
	Members string     `json:"members"`
}

type partRow struct {
	SnapshotID int64
	Hash       string
}

func (partRow) TableName() string { return "snapshot_parts" }

type currentRow struct {
	Pool       string `gorm:"primaryKey"`
	SnapshotID int64
}

func (currentRow) TableName() string { return "current_snapshots" }

// Take writes records, one for a pool, as those pools' current snapshots, and
// sets their ID, Revision and Taken. Each is a new revision of its day. Their
// builds must be served once tx has committed.
func Take(tx *gorm.DB, records ...*Record) error {
	if len(records) == 0 {
		return nil
	}
	if err := take(tx, records); err != nil {
		return fmt.Errorf("take snapshots: %w", err)
	}
	return nil
}

func take(tx *gorm.DB, records []*Record) error {
	var id int64
	if err := tx.Model(&snapshotRow{}).Select("COALESCE(MAX(id), 0)").Scan(&id).Error; err != nil {
		return err
	}
	// The clock keeps the ids of expired snapshots, which cursors may still hold, from coming back.
	now := time.Now()
	id = max(id, now.UnixMicro())
	var (
		blobs   = newBlobs()
		rows    []snapshotRow
		parts   []partRow
		current []currentRow
		builds  []int64
		saved   *unsaved
	)
	for _, r := range records {
		if r.unsaved != nil && r.unsaved != saved {
			if err := r.unsaved.save(tx); err != nil {
				return err
			}
			saved = r.unsaved
		}
		r.unsaved = nil
		manifest, err := r.manifest(blobs)
		if err == nil {
			err = tx.Model(&snapshotRow{}).Where("pool = ? AND day = ?", r.Pool, r.Day.String()).Select("COALESCE(MAX(revision), 0) + 1").Scan(&r.Revision).Error
		}
		if err != nil {
			return fmt.Errorf("pool %q: %w", r.Pool, err)
		}
		id++
		r.ID, r.Taken = id, now.Truncate(time.Millisecond).UTC()
		rows = append(rows, snapshotRow{
			ID: id, Pool: r.Pool, Day: r.Day.String(), Revision: r.Revision, BuildID: r.Build,
			Version: r.Version, TakenMs: now.UnixMilli(), Size: r.Members.Len(), Manifest: manifest,
		})
		for _, hash := range manifest.hashes() {
			parts = append(parts, partRow{id, hash})
		}
		current, builds = append(current, currentRow{r.Pool, id}), append(builds, r.Build)
	}
	if err := blobs.save(tx); err != nil {
		return err
	}
	if err := tx.CreateInBatches(rows, batchRows).Error; err != nil {
		return err
	}
	if err := tx.CreateInBatches(parts, batchRows).Error; err != nil {
		return err
	}
	if err := tx.Clauses(clause.OnConflict{UpdateAll: true}).CreateInBatches(current, batchRows).Error; err != nil {
		return err
	}
	// Rollbacks can bring back a build whose archive is made, and lacks these members.
	return tx.Where("build_id IN ? AND build_id IN (SELECT build_id FROM generations)", slices.Compact(builds)).Delete(&archiveRow{}).Error
}

func (r *Record) manifest(blobs *blobs) (manifest, error) {
	definition, err := json.Marshal(r.Definition)
	m := manifest{
		Format: manifestFormat, Definition: blobs.add(definition), Require: r.Require, Members: blobs.addList(r.Members),
		Matched: blobs.addBitmap(r.Cut.Matched), Unfit: blobs.addBitmap(r.Cut.Unfit), Held: r.Held, Closed: r.Closed,
		Offers: blobs.addOffers(r.Offers), Position: r.Position, Live: r.live, Scores: r.scores,
	}
	for _, capped := range r.Cut.Capped {
		m.Capped = append(m.Capped, blobs.addBitmap(capped))
	}
	for _, use := range r.Uses {
		m.Uses = append(m.Uses, storedUse{use.Pool, use.Day, blobs.addList(use.Members)})
	}
	return m, err
}

func (m manifest) hashes() []string {
	hashes := append([]string{m.Definition, m.Members, m.Matched, m.Unfit, m.Offers, m.Live, m.Scores}, m.Capped...)
	for _, use := range m.Uses {
		hashes = append(hashes, use.Members)
	}
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Compact(hashes), func(hash string) bool { return hash == "" })
}

func (s *Store) load(ctx context.Context, row *snapshotRow) (*Record, error) {
	m, blobs := row.Manifest, s.blobReader(ctx)
	day, err := tags.ParseDate(row.Day)
	if blobs.err = err; m.Format != manifestFormat {
		blobs.err = fmt.Errorf("a newer assort wrote it, in format %d; upgrade assort", m.Format)
	}
	r := &Record{
		ID: row.ID, Revision: row.Revision, Taken: time.UnixMilli(row.TakenMs).UTC(), Pool: row.Pool, Day: day, Build: row.BuildID,
		Version: row.Version, Definition: blobs.definition(m.Definition), Require: m.Require, Members: blobs.list(m.Members),
		Cut: Cut{Matched: blobs.bitmap(m.Matched), Unfit: blobs.bitmap(m.Unfit)}, Held: m.Held, Closed: m.Closed,
		Offers: blobs.offers(m.Offers), Position: m.Position, live: m.Live, scores: m.Scores,
	}
	for _, hash := range m.Capped {
		r.Cut.Capped = append(r.Cut.Capped, blobs.bitmap(hash))
	}
	for _, use := range m.Uses {
		r.Uses = append(r.Uses, Use{use.Pool, use.Day, blobs.list(use.Members)})
	}
	if blobs.err != nil {
		return nil, fmt.Errorf("read the snapshot of pool %q on %s: %w", row.Pool, row.Day, blobs.err)
	}
	return r, nil
}
