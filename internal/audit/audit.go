// Package audit keeps the log of who changed what, and when.
//
// An entry is written in the transaction of its change, so the log has both or
// neither. Entries are never changed or removed.
package audit

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
)

// maxDetail keeps an entry a summary.
const maxDetail = 1000

type row struct {
	ID      int64 `gorm:"primaryKey;autoIncrement:false"`
	TimeMs  int64
	Actor   string
	Person  string
	Action  string
	Subject string
	Detail  string
}

func (row) TableName() string { return "audit_entries" }

// Record logs a change made in tx. The action is a kind and a verb, such as
// "pool.publish"; the subject is the name of the thing changed; the detail is a
// line for people to read, and must hold no secret.
func Record(tx *gorm.DB, actor auth.Actor, action, subject, detail string) error {
	err := tx.Exec(`INSERT INTO audit_entries (id, time_ms, actor, person, action, subject, detail)
		SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ?, ?, ?, ? FROM audit_entries`,
		time.Now().UnixMilli(), actor.Name, actor.Person, action, subject, fmt.Sprintf("%.*s", maxDetail, detail)).Error
	if err != nil {
		return fmt.Errorf("log %s of %s: %w", action, subject, err)
	}
	return nil
}
