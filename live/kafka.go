package live

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/assort-dev/assort/internal/kafka"
)

const (
	keptRejects = 1000
	excerptSize = 500
)

// BadRecord is an update from Kafka that was rejected.
type BadRecord struct {
	Place     string    `json:"place" gorm:"primaryKey" doc:"topic/partition/offset, with the update's index if the record is a batch."`
	Reason    string    `json:"reason" doc:"What is wrong with it."`
	Record    string    `json:"record" doc:"The start of the record."`
	Time      time.Time `json:"time" gorm:"-" doc:"When it was rejected."`
	CreatedMs int64     `json:"-"`
}

// TableName names where they are kept.
func (BadRecord) TableName() string { return "live_rejects" }

// consume applies records, each an update or a batch of them. One with no time
// takes its record's, so that a second delivery changes nothing.
func (s *Service) consume(ctx context.Context, records []kafka.Record) error {
	size := 0
	for _, record := range records {
		size += len(record.Value)
	}
	in, err := s.newIntake(ctx, size)
	if err != nil {
		return err
	}
	if len(in.p.targets) == 0 {
		return errors.New("the served build has no live tags, so the records wait; give a tag `live: true`, and build")
	}
	var bad []BadRecord
	for _, record := range records {
		in.index = 0
		before := len(in.rejected)
		batch := in.readRecord(record)
		for _, rejection := range in.rejected[before:] {
			place := fmt.Sprintf("%s/%d/%d", s.config.Kafka.Topic, record.Partition, record.Offset)
			if batch {
				place += fmt.Sprintf("[%d]", rejection.Index)
			}
			bad = append(bad, BadRecord{
				Place: place, Reason: storable(rejection.Reason), CreatedMs: s.now().UnixMilli(),
				Record: storable(string(record.Value[:min(len(record.Value), excerptSize)])),
			})
		}
	}
	if _, err := s.finish(ctx, in); err != nil || len(bad) == 0 {
		return err
	}
	return s.keepBadRecords(ctx, bad)
}

func (in *intake) readRecord(record kafka.Record) (batch bool) {
	undated := in.arrival
	if record.Time.Unix() > 0 {
		undated = record.Time.UnixMicro()
	}
	switch {
	case !jx.Valid(record.Value):
		in.reject(fmt.Errorf("the record is %w", cmp.Or(syntaxFault(record.Value), errors.New("not JSON"))))
	case bytes.Contains(record.Value, []byte(`"updates"`)) && in.readBatch(record.Value, undated) == nil:
		return true
	default:
		in.read(record.Value, record.Key, undated)
	}
	return false
}

// storable makes bytes into text that any database takes.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}

func (s *Service) keepBadRecords(ctx context.Context, bad []BadRecord) error {
	kept := bad[max(0, len(bad)-keptRejects):]
	err := s.deps.Store.Write(ctx, func(tx *gorm.DB) error {
		added := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(kept)
		if added.Error != nil {
			return added.Error
		}
		if err := tx.Exec("UPDATE live_head SET rejects = rejects + ?", added.RowsAffected+int64(len(bad)-len(kept))).Error; err != nil {
			return err
		}
		return tx.Exec("DELETE FROM live_rejects WHERE place NOT IN (SELECT place FROM live_rejects ORDER BY created_ms DESC, place DESC LIMIT ?)", keptRejects).Error
	})
	if err != nil {
		return fmt.Errorf("keep the rejected records: %w", err)
	}
	return nil
}

// BadRecords lists the latest updates from Kafka that were rejected, newest first.
func (s *Service) BadRecords(ctx context.Context, limit int) ([]BadRecord, error) {
	bad := []BadRecord{}
	if err := s.deps.Store.DB(ctx).Order("created_ms DESC, place DESC").Limit(limit).Find(&bad).Error; err != nil {
		return nil, fmt.Errorf("list the rejected records: %w", err)
	}
	for i := range bad {
		bad[i].Time = time.UnixMilli(bad[i].CreatedMs).UTC()
	}
	return bad, nil
}
