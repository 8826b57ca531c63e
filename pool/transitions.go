package pool

import (
	"fmt"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/members"
)

// transitionBatch keeps a statement within the engines' limits on parameters.
const transitionBatch = 25

// move is how one list of members differs from the one before.
type move struct {
	joiners, leavers *members.Set
	reordered        bool // whether those that stayed changed places
}

func between(before, after *members.List) move {
	joiners, leavers, reordered := members.Compare(before, after)
	return move{members.SetOf(joiners...), members.SetOf(leavers...), reordered}
}

func (m move) still() bool { return m.joiners.Len() == 0 && m.leavers.Len() == 0 && !m.reordered }

// then adds a later move. Whoever moved in either is on the side where it ended,
// so the sum is right for a reader that had got anywhere within the two.
func (m move) then(later move) move {
	sum := func(same, alsoSame, opposite *members.Set) *members.Set {
		bitmap := roaring.AndNot(same.Bitmap(), opposite.Bitmap())
		bitmap.Or(alsoSame.Bitmap())
		return members.NewSet(bitmap)
	}
	return move{sum(m.joiners, later.joiners, later.leavers), sum(m.leavers, later.leavers, later.joiners), m.reordered || later.reordered}
}

// total adds up moves by halves, so that none is copied more than a few times.
func total(moves []move) move {
	switch len(moves) {
	case 0:
		return between(nobody, nobody)
	case 1:
		return moves[0]
	}
	return total(moves[:len(moves)/2]).then(total(moves[len(moves)/2:]))
}

type transitionRow struct {
	Pool             string `gorm:"primaryKey"`
	Seq              int64  `gorm:"primaryKey;autoIncrement:false"`
	Span             int64
	TimeMs           int64
	Reordered        bool
	OrderSum         int64
	Joiners, Leavers []byte
}

func (transitionRow) TableName() string { return "pool_transitions" }

func (m move) transition(pool string, seq int64, now time.Time) *transitionRow {
	return &transitionRow{
		Pool: pool, Seq: seq, Span: 1, TimeMs: now.UnixMilli(),
		Reordered: m.reordered, Joiners: m.joiners.Encode(), Leavers: m.leavers.Encode(),
	}
}

// readTransitions visits, until visit returns false, the rows that end after one position and by another.
func readTransitions(db *gorm.DB, pool string, after, through int64, visit func(*transitionRow, move) bool) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("read the changes of pool %q: %w", pool, err)
		}
	}()
	rows, err := db.Raw("SELECT seq, span, time_ms, reordered, order_sum, joiners, leavers FROM pool_transitions WHERE pool = ? AND seq > ? AND seq <= ? ORDER BY seq",
		pool, after, through).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		row, m := &transitionRow{}, move{}
		if err := rows.Scan(&row.Seq, &row.Span, &row.TimeMs, &m.reordered, &row.OrderSum, &row.Joiners, &row.Leavers); err != nil {
			return err
		}
		if m.joiners, err = members.DecodeSet(row.Joiners); err != nil {
			return err
		}
		if m.leavers, err = members.DecodeSet(row.Leavers); err != nil {
			return err
		}
		if !visit(row, m) {
			break
		}
	}
	return rows.Err()
}

// A feed keeps its last transitions apart, and older ones in ever larger runs, so a
// pool that changes ten times a second has some 500 rows after a month.
var merges = []struct{ run, behind int64 }{{64, 256}, {64 << 6, 64 << 6}, {64 << 12, 64 << 12}}

// mergeOld merges the runs that have just fallen far enough behind a feed's head.
func mergeOld(tx *gorm.DB, pool string, at place) error {
	for _, merge := range merges {
		// The serial spreads the work of pools that change in step over many rounds.
		end := at.head - merge.behind
		if end <= 0 || end%merge.run != at.serial%merge.run {
			continue
		}
		var (
			moves []move
			first int64
			last  *transitionRow
		)
		err := readTransitions(tx, pool, end-merge.run, end, func(row *transitionRow, m move) bool {
			if last == nil {
				first = row.Seq - row.Span
			}
			moves, last = append(moves, m), row
			return true
		})
		if err != nil {
			return err
		}
		if len(moves) < 2 {
			continue
		}
		merged := total(moves).transition(pool, last.Seq, time.UnixMilli(last.TimeMs))
		merged.Span = last.Seq - first
		if err := tx.Where("pool = ? AND seq > ? AND seq <= ?", pool, first, last.Seq).Delete(&transitionRow{}).Error; err != nil {
			return err
		}
		if err := tx.Create(merged).Error; err != nil {
			return err
		}
	}
	return nil
}

// expireFeeds spares the transitions that a pool's present members are made from.
func (r *round) expireFeeds(tx *gorm.DB) error {
	err := tx.Where("time_ms < ? AND seq <= (SELECT feed_base FROM pools WHERE name = pool)", r.now.Add(-r.limits.keepChanges).UnixMilli()).Delete(&transitionRow{}).Error
	if err != nil {
		return fmt.Errorf("expire old changes: %w", err)
	}
	return nil
}

// guess stands in for the order of a list that was put together from the feed, which has no ranks.
type guess struct {
	orderSum  int64 // of the list that was served
	liveOrder bool  // whether live tags can change the order
}

func orderSum(list *members.List) (sum int64) {
	const prime = 1099511628211
	for _, number := range list.Numbers() {
		sum = sum*prime + int64(number)
	}
	return sum
}

// reordered errs on the side of yes, where members have changed as well.
func (g *guess) reordered(m move, now *members.List) bool {
	if m.joiners.Len()+m.leavers.Len() == 0 {
		return orderSum(now) != g.orderSum
	}
	return g.liveOrder
}

// replay gives a loaded entry the members that its feed has reached.
func (e *entry) replay(db *gorm.DB) error {
	var moves []move
	e.guess = &guess{}
	err := readTransitions(db, e.record.Pool, e.base, e.head, func(row *transitionRow, m move) bool {
		if moves, e.guess.orderSum = append(moves, m), row.OrderSum; row.Seq > e.told {
			e.untold = e.untold.plus(m)
		}
		return true
	})
	e.moved = total(moves).applyTo(e.record.Members)
	return err
}
