package audit

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
)

const defaultLimit = 100

// Entry is one change.
type Entry struct {
	ID      int64     `json:"id"`
	Time    time.Time `json:"time"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
	Detail  string    `json:"detail,omitempty"`
}

// Filter picks entries. What it leaves out picks all.
type Filter struct {
	Actor   string    `query:"actor" doc:"A person's changes, with those of their tokens."`
	Action  string    `query:"action" doc:"An action such as pool.publish, or a kind such as pool."`
	Subject string    `query:"subject" doc:"The name of the thing changed."`
	From    time.Time `query:"from" doc:"Changes at this time or later."`
	To      time.Time `query:"to" doc:"Changes before this time."`
	Limit   int       `query:"limit" minimum:"1" maximum:"1000" doc:"100 by default."`
	Cursor  string    `query:"cursor" doc:"The next of the page before."`
}

// Trail is a page of entries, newest first.
type Trail struct {
	Entries []Entry `json:"entries" nullable:"false"`
	Next    string  `json:"next,omitempty"`
}

// List returns the entries that the filter picks.
func List(db *gorm.DB, filter Filter) (*Trail, error) {
	db = isOrBegins(db, "actor", filter.Actor, " (token ")
	db = isOrBegins(db, "action", filter.Action, ".")
	if filter.Subject != "" {
		db = db.Where("subject = ?", filter.Subject)
	}
	if !filter.From.IsZero() {
		db = db.Where("time_ms >= ?", filter.From.UnixMilli())
	}
	if !filter.To.IsZero() {
		db = db.Where("time_ms < ?", filter.To.UnixMilli())
	}
	if filter.Cursor != "" {
		last, err := strconv.ParseInt(filter.Cursor, 10, 64)
		if err != nil {
			return nil, fault.Invalid("the cursor %.40q is not the next of any page", filter.Cursor)
		}
		db = db.Where("id < ?", last)
	}
	limit := cmp.Or(filter.Limit, defaultLimit)
	var rows []row
	if err := db.Order("id DESC").Limit(limit + 1).Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	page := &Trail{Entries: []Entry{}}
	if len(rows) > limit {
		rows, page.Next = rows[:limit], strconv.FormatInt(rows[limit-1].ID, 10)
	}
	for _, r := range rows {
		page.Entries = append(page.Entries, Entry{r.ID, time.UnixMilli(r.TimeMs).UTC(), r.Actor, r.Action, r.Subject, r.Detail})
	}
	return page, nil
}

// isOrBegins avoids LIKE, in which a name's _ would match anything.
func isOrBegins(db *gorm.DB, column, value, separator string) *gorm.DB {
	if value == "" {
		return db
	}
	start := value + separator
	return db.Where(column+" = ? OR substr("+column+", 1, ?) = ?", value, utf8.RuneCountInString(start), start)
}
