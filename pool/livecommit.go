package pool

import (
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/webhook"
)

// A pool that live updates keep changing is announced at most once in shortestGap,
// and less often if all such pools together would pass one webhook in gapPerPool.
const (
	shortestGap = time.Second
	gapPerPool  = 100 * time.Millisecond
)

// place is where a pool stands in its feed.
type place struct {
	serial int64
	head   int64 // the position that gives the present members
	base   int64 // the one that gives the snapshot's
	told   int64 // the last that a webhook has announced

	untold news // what came after told
	toldAt time.Time
}

// news adds up some moves.
type news struct {
	joined, left int
	reordered    bool
}

func (n news) plus(m move) news {
	return news{n.joined + m.joiners.Len(), n.left + m.leavers.Len(), n.reordered || m.reordered}
}

// commitLive stores only what a live round has changed, in one transaction, and then serves it.
func (r *round) commitLive() (*state, error) {
	var (
		moved []string
		rows  []*transitionRow
	)
	for _, s := range r.steps {
		if e := s.now; !s.still() {
			e.head, e.untold = e.head+1, e.untold.plus(s.move)
			row := s.transition(s.name, e.head, r.now)
			row.OrderSum = orderSum(e.moved)
			moved, rows = append(moved, s.name), append(rows, row)
		}
	}
	due, nextDue := r.newsDue()
	if len(rows)+len(due) > 0 {
		if err := r.deps.Store.Write(r.ctx, func(tx *gorm.DB) error { return r.writeLive(tx, moved, rows, due) }); err != nil {
			return nil, fmt.Errorf("store the live changes of pools: %w", err)
		}
	}
	next := r.before.movedOn(r.gen, r.entries)
	next.newsDue = nextDue
	if x := r.before.index.Load(); x != nil {
		r.patchIndex(x)
		next.index.Store(x)
	}
	r.swap(next)
	return next, nil
}

// newsDue returns the pools whose changes are to be announced now, and when the next will be.
func (r *round) newsDue() (due []string, next time.Time) {
	owing := slices.DeleteFunc(slices.Clone(r.before.names), func(name string) bool { return r.entries[name].told == r.entries[name].head })
	gap := max(shortestGap, time.Duration(len(owing))*gapPerPool)
	for _, name := range owing {
		// Only Run would come back for it.
		if at := r.entries[name].toldAt.Add(gap); !at.After(r.now) || !r.running.Load() {
			due = append(due, name)
		} else if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	return due, next
}

func (r *round) writeLive(tx *gorm.DB, moved []string, rows []*transitionRow, due []string) error {
	if len(rows) > 0 {
		if err := tx.CreateInBatches(rows, transitionBatch).Error; err != nil {
			return err
		}
		if err := tx.Exec("UPDATE pools SET feed_head = feed_head + 1 WHERE name IN ?", moved).Error; err != nil {
			return err
		}
	}
	for _, name := range moved {
		if err := mergeOld(tx, name, r.entries[name].place); err != nil {
			return err
		}
	}
	if len(due) == 0 {
		return nil
	}
	var pools []*poolRow
	if err := tx.Select("name", "serial", "team").Where("name IN ?", due).Order("name").Find(&pools).Error; err != nil {
		return err
	}
	for _, row := range pools {
		e := *r.entries[row.Name]
		event := r.membersChanged(row, &e, e.told, e.untold)
		event.Recurring = true
		if err := webhook.Enqueue(tx, event); err != nil {
			return err
		}
		e.told, e.untold, e.toldAt = e.head, news{}, r.now
		r.entries[row.Name] = &e
	}
	return tx.Exec("UPDATE pools SET feed_told = feed_head WHERE name IN ?", due).Error
}
