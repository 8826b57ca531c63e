package pool

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/assort-dev/assort/internal/members"
)

// handedMembers bounds what a server that stops leaves for the next, which waits for that.
const handedMembers = 8 << 20

// listRow is one of the lists of passed, left for the next leader.
type listRow struct {
	Serial    int64 `gorm:"primaryKey;autoIncrement:false"`
	Seq       int64 `gorm:"primaryKey;autoIncrement:false"`
	Members   []byte
	ExpiresMs int64
}

func (listRow) TableName() string { return "pool_lists" }

// mostNeeded empties p into rows.
func (p *passed) mostNeeded() (rows []listRow) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for now := time.Now(); p.size > handedMembers && len(p.lists) > 1; {
		p.drop(p.leastNeeded(now))
	}
	for key, kept := range p.lists {
		rows = append(rows, listRow{key[0], key[1], kept.Encode(), kept.used.Add(passedLifetime).UnixMilli()})
		p.drop(key)
	}
	return rows
}

// handOver lets cursors on live pools outlast this server. It is called once no more requests come.
func (s *Service) handOver(ctx context.Context) {
	rows := s.passed.mostNeeded()
	if len(rows) == 0 {
		return
	}
	err := s.deps.Store.Write(ctx, func(tx *gorm.DB) error {
		if err := tx.Where("expires_ms < ?", time.Now().UnixMilli()).Delete(&listRow{}).Error; err != nil {
			return err
		}
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).CreateInBatches(rows, transitionBatch).Error
	})
	if err != nil {
		s.deps.Log.Warn("cursors on live pools end with this server", "error", err)
	}
}

// passedList returns the list that a cursor reads, from memory or as an earlier server left it, or a fault.ErrGone.
func (s *Service) passedList(ctx context.Context, at cursor) (*members.List, error) {
	if list := s.passed.find(at); list != nil {
		return list, nil
	}
	var rows []listRow
	if err := s.deps.Store.DB(ctx).Where("serial = ? AND seq = ? AND expires_ms > ?", at.serial, at.seq, time.Now().UnixMilli()).Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("look for the members of a cursor: %w", err)
	}
	if len(rows) == 0 {
		return nil, expiredMembers()
	}
	return members.DecodeList(rows[0].Members)
}
