package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
)

const (
	// spareEntries is how many outdated values the log may hold however small the state.
	spareEntries = 200_000
	// A step of compaction replaces no more than about this, in one transaction.
	stepBytes = 1 << 20
	stepRows  = 5000
	// waitingDays is how long a key that no product has is sure to keep its values.
	waitingDays = 30
)

var errOvertaken = errors.New("another server is compacting the log")

// compactIfDue compacts the log once half of it is outdated, so that the work
// is a fixed share of that of writing it.
func (s *Service) compactIfDue(ctx context.Context) error {
	head, err := s.head(ctx)
	if err != nil {
		return err
	}
	var cells int
	s.locked(func() { cells = s.state.cells })
	if head.Entries <= 2*max(int64(cells), s.compacted)+spareEntries {
		return nil
	}
	if err := s.compact(ctx); !errors.Is(err, errOvertaken) {
		return err
	}
	return nil
}

// compact rewrites the log, oldest first and a few rows at a time, with only the
// values that still count. Each keeps its position and the later rows hold what
// replaced the rest, so a reader at any position still gets to the same state.
func (s *Service) compact(ctx context.Context) error {
	head, err := s.head(ctx)
	if err != nil {
		return err
	}
	end, kept := s.position.Load(), int64(0)
	for after := uint64(0); after < end; head.Rewrites++ {
		var old []logRow
		size := 0
		err := s.readLog(ctx, after, func(row logRow) (bool, error) {
			if row.Position <= end {
				old, size = append(old, row), size+len(row.Data)
			}
			return row.Position < end && size < stepBytes && len(old) < stepRows, nil
		})
		if err != nil || len(old) == 0 {
			return err
		}
		merged, err := s.merge(old)
		if err == nil {
			err = s.replace(ctx, old, merged, head.Rewrites)
		}
		if err != nil {
			return fmt.Errorf("compact the live log: %w", err)
		}
		after, kept = merged.Position, kept+merged.Entries
	}
	s.compacted = kept
	return nil
}

// merge returns one row with what still counts of some.
func (s *Service) merge(rows []logRow) (logRow, error) {
	var out section
	last := rows[len(rows)-1].Position
	for _, row := range rows {
		var kept entry
		keep := func(e *entry) {
			position, id := row.Position-e.back, s.state.ids[string(e.key)]
			kept = entry{back: last - position, day: e.day, time: e.time, key: e.key, values: kept.values[:0]}
			for _, v := range e.values {
				if s.state.column(v.name).holds(id, position, e.time, v.value) {
					kept.values = append(kept.values, v)
				}
			}
			if len(kept.values) > 0 {
				out.add(&kept)
			}
		}
		var err error
		s.locked(func() { err = readRow(row.Data, func() func(*entry) { return keep }) })
		if err != nil {
			return logRow{}, fmt.Errorf("position %d: %w", row.Position, err)
		}
	}
	return logRow{Position: last, Entries: int64(out.values), Data: appendText(nil, out.data)}, nil
}

func (s *Service) replace(ctx context.Context, old []logRow, merged logRow, rewrites uint64) error {
	entries, bytes := merged.Entries, len(merged.Data)
	for _, row := range old {
		entries, bytes = entries-row.Entries, bytes-len(row.Data)
	}
	return s.deps.Store.Write(ctx, func(tx *gorm.DB) error {
		claim := tx.Exec("UPDATE live_head SET rewrites = rewrites + 1, entries = entries + ?, bytes = bytes + ? WHERE rewrites = ?", entries, bytes, rewrites)
		if claim.Error != nil {
			return claim.Error
		}
		if claim.RowsAffected == 0 {
			return errOvertaken
		}
		if err := tx.Exec("DELETE FROM live_log WHERE position BETWEEN ? AND ?", old[0].Position, merged.Position).Error; err != nil {
			return err
		}
		return tx.Create(&merged).Error
	})
}

// forgetAbandoned makes room for new products, once half of it is taken, by
// forgetting the keys that no build has brought and no update has named for long.
func (s *Service) forgetAbandoned(ctx context.Context, p *projection) error {
	if len(p.targets) == 0 || p.waiting.Load() <= int64(s.config.MaxWaiting/2) {
		return nil
	}
	r, before := &request{}, dayOf(s.now())-waitingDays-1
	s.locked(func() {
		for key, id := range s.state.ids {
			if day := s.state.days[id]; day != 0 && day <= before && p.number(id) == 0 && len(r.data) < commitBytes {
				r.add(&entry{day: before, key: []byte(key)})
			}
		}
	})
	if r.updates == 0 {
		return nil
	}
	return s.commit(ctx, r)
}

func dayOf(t time.Time) uint16 { return uint16(t.Unix() / (24 * 60 * 60)) }
