package live

import (
	"context"
	"fmt"

	"gorm.io/gorm"
)

// headRow is the log's position and size.
type headRow struct {
	Position, Rewrites      uint64
	Entries, Bytes, Rejects int64
	Arrival                 int64
}

func (headRow) TableName() string { return "live_head" }

type logRow struct {
	Position uint64 `gorm:"primaryKey;autoIncrement:false"`
	Entries  int64
	Data     []byte
}

func (logRow) TableName() string { return "live_log" }

func (s *Service) head(ctx context.Context) (head headRow, err error) {
	if err := s.deps.Store.DB(ctx).Take(&head).Error; err != nil {
		return head, fmt.Errorf("read the head of the live log: %w", err)
	}
	return head, nil
}

// append gives a row the next position, and has it on disk when it returns.
func (s *Service) append(ctx context.Context, row *logRow) error {
	err := s.deps.Store.Write(ctx, func(tx *gorm.DB) error {
		err := tx.Raw(`UPDATE live_head SET position = position + 1, entries = entries + ?, bytes = bytes + ?,
			arrival = COALESCE(NULLIF(CAST(? AS BIGINT), 0), arrival) RETURNING position`, row.Entries, len(row.Data), s.arrival.Load()).Scan(&row.Position).Error
		if err != nil {
			return err
		}
		return tx.Create(row).Error
	})
	if err != nil {
		return fmt.Errorf("append to the live log: %w", err)
	}
	return nil
}

// readLog visits the rows after a position, as they were at one moment, until visit says to stop.
func (s *Service) readLog(ctx context.Context, after uint64, visit func(logRow) (more bool, err error)) error {
	rows, err := s.deps.Store.DB(ctx).Raw("SELECT position, entries, data FROM live_log WHERE position > ? ORDER BY position", after).Rows()
	if err != nil {
		return fmt.Errorf("read the live log: %w", err)
	}
	defer rows.Close()
	for more := true; more && rows.Next(); {
		var row logRow
		if err = rows.Scan(&row.Position, &row.Entries, &row.Data); err == nil {
			more, err = visit(row)
		}
		if err != nil {
			return fmt.Errorf("read the live log at position %d: %w", row.Position, err)
		}
	}
	return rows.Err()
}
