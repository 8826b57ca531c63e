package pool

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/snapshot"
)

// commit stores the round, with whatever also writes first, and then serves it.
// The caller has the turn.
func (r *round) commit(also func(tx *gorm.DB) error) error {
	next, err := r.nextState()
	if err != nil {
		return err
	}
	err = r.deps.Store.Write(r.ctx, func(tx *gorm.DB) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		return r.write(tx)
	})
	if err == nil {
		r.swap(next)
	}
	return err
}

// nextState does the slow part beforehand, so that readers never wait for it.
func (r *round) nextState() (*state, error) {
	if err := r.deps.Snapshots.Freeze(r.ctx, r.gen, r.records()...); err != nil {
		return nil, err
	}
	next := newState(r.gen, r.require, r.entries)
	if old := r.before.index.Load(); old != nil {
		next.index.Store(newIndex(next, old))
	}
	return next, nil
}

func (r *round) records() (records []*snapshot.Record) {
	for _, s := range r.steps {
		if s.now != nil {
			records = append(records, s.now.record)
		}
	}
	return records
}

func (r *round) write(tx *gorm.DB) error {
	if err := snapshot.Take(tx, r.records()...); err != nil {
		return err
	}
	for _, s := range r.steps {
		if err := r.writeStep(tx, s); err != nil {
			return fmt.Errorf("store pool %q: %w", s.name, err)
		}
	}
	return r.expireFeeds(tx)
}

func (r *round) writeStep(tx *gorm.DB, s *step) error {
	row := &poolRow{}
	if err := tx.Select("name", "serial", "team", "feed_head").Where("name = ?", s.name).Take(row).Error; err != nil {
		return err
	}
	if !s.still() {
		row.FeedHead++
		if err := tx.Create(s.transition(s.name, row.FeedHead, r.now)).Error; err != nil {
			return err
		}
		if err := mergeOld(tx, s.name, place{serial: row.Serial, head: row.FeedHead}); err != nil {
			return err
		}
	}
	row.FeedBase, row.FeedTold = row.FeedHead, row.FeedHead
	if e := s.now; e != nil {
		e.place = place{serial: row.Serial, head: row.FeedHead, base: row.FeedHead, told: row.FeedHead}
		e.Snapshot, row.Standing = e.record.ID, &e.standing
		if e.good != nil && (e.Flag != nil || e.record.Closed || e.record.Definition.Frozen) {
			row.Reserve = e.good.Encode()
		}
	} else if err := snapshot.Retire(tx, s.name); err != nil {
		return err
	}
	if err := tx.Select("feed_head", "feed_base", "feed_told", "standing", "reserve").Updates(row).Error; err != nil {
		return err
	}
	return r.announce(tx, s, row)
}

// membersEvent is the data of a webhook.MembersChanged.
type membersEvent struct {
	Version      int    `json:"version,omitempty"`
	Day          string `json:"day"`
	Count        int    `json:"count"`
	Joined       int    `json:"joined"`
	Left         int    `json:"left"`
	Reordered    bool   `json:"reordered"`
	ChangesAfter string `json:"changes_after"` // the feed's position before this change
}

// flagEvent is the data of a webhook.PoolFlagged or PoolRecovered.
type flagEvent struct {
	*Flag
	Version int    `json:"version"`
	Day     string `json:"day"`
	Count   int    `json:"count"`
}

func tell(tx *gorm.DB, row *poolRow, kind webhook.Type, data any, format string, args ...any) error {
	return webhook.Enqueue(tx, eventOf(row, kind, data, format, args...))
}

func eventOf(row *poolRow, kind webhook.Type, data any, format string, args ...any) webhook.Event {
	text := fmt.Sprintf("assort pool %q ", row.Name) + fmt.Sprintf(format, args...)
	return webhook.Event{Type: kind, Pool: row.Name, Team: row.Team, Text: text, Data: data}
}

// membersChanged tells of what has happened after a position in the feed. The entry may be nil.
func (r *round) membersChanged(row *poolRow, e *entry, after int64, n news) webhook.Event {
	data := membersEvent{
		Day: r.gen.Day.String(), Count: e.served().Len(), Joined: n.joined, Left: n.left, Reordered: n.reordered,
		ChangesAfter: cursor{kind: feedCursor, serial: row.Serial, seq: after}.String(),
	}
	if e != nil {
		data.Version = e.record.Version
	}
	return eventOf(row, webhook.MembersChanged, data, "has %s members: %s joined, %s left", count(data.Count), count(n.joined), count(n.left))
}

func (r *round) announce(tx *gorm.DB, s *step, row *poolRow) error {
	size, day := s.now.served().Len(), r.gen.Day.String()
	// Live changes that have yet to be announced go with this one.
	from := place{told: row.FeedHead}
	if s.was != nil {
		from = s.was.place
	} else if !s.still() {
		from.told--
	}
	if !s.still() || from.head > from.told {
		if err := webhook.Enqueue(tx, r.membersChanged(row, s.now, from.told, from.untold.plus(s.move))); err != nil {
			return err
		}
	}
	if err := r.announceStage(tx, s, row); err != nil || s.was == nil || s.now == nil {
		return err
	}
	var action, words string
	kind, was, now := webhook.PoolFlagged, s.was.Flag, s.now.Flag
	switch {
	// The owner is reminded with each generation, until someone acts.
	case now != nil && (was == nil || was.Kind != now.Kind || s.was.record.Build != s.now.record.Build):
		action, words = "pool.flag", "keeps its last good members: "+now.Reason
	case now == nil && was != nil && s.now.good != nil:
		kind, action, words = webhook.PoolRecovered, "pool.recover", "is no longer flagged"
	default:
		return nil
	}
	if err := audit.Record(tx, auth.System, action, s.name, words); err != nil {
		return err
	}
	return tell(tx, row, kind, flagEvent{Flag: now, Version: s.now.record.Version, Day: day, Count: size}, "%s", words)
}
