package pool

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
)

// pageTransitions bounds the work for one page of small transitions.
const pageTransitions = 200

// move is how one list of members differs from the one before.
type move struct {
	joiners, leavers *members.Set
	reordered        bool // whether those that stayed changed places
}

func between(before, after *members.List) move {
	was, is := before.Set().Bitmap(), after.Set().Bitmap()
	m := move{joiners: members.NewSet(roaring.AndNot(is, was)), leavers: members.NewSet(roaring.AndNot(was, is))}
	rest := after.Numbers()
	for _, number := range before.Numbers() {
		if m.leavers.Has(number) {
			continue
		}
		for rest[0] != number && m.joiners.Has(rest[0]) {
			rest = rest[1:]
		}
		if m.reordered = rest[0] != number; m.reordered {
			break
		}
		rest = rest[1:]
	}
	return m
}

func (m move) still() bool { return m.joiners.Len() == 0 && m.leavers.Len() == 0 && !m.reordered }

type transitionRow struct {
	Pool             string `gorm:"primaryKey"`
	Seq              int64  `gorm:"primaryKey;autoIncrement:false"`
	TimeMs           int64
	Reordered        bool
	Joiners, Leavers []byte
}

func (transitionRow) TableName() string { return "pool_transitions" }

func (m move) transition(pool *poolRow, now time.Time) *transitionRow {
	return &transitionRow{
		Pool: pool.Name, Seq: pool.FeedHead, TimeMs: now.UnixMilli(),
		Reordered: m.reordered, Joiners: m.joiners.Encode(), Leavers: m.leavers.Encode(),
	}
}

func (r *round) expireFeeds(tx *gorm.DB) error {
	if err := tx.Where("time_ms < ?", r.now.Add(-r.limits.keepChanges).UnixMilli()).Delete(&transitionRow{}).Error; err != nil {
		return fmt.Errorf("expire old changes: %w", err)
	}
	return nil
}

func expiredFeed(pool string) error {
	return fault.Gone("the changes of pool %q after that cursor are no longer kept; start again from nothing, without after", pool)
}

// feedPage gathers a page of changes.
type feedPage struct {
	at      cursor
	room    int
	numbers []uint32
	Changes
}

func (p *feedPage) add(numbers []uint32, member bool) {
	p.numbers, p.room, p.at.offset = append(p.numbers, numbers...), p.room-len(numbers), p.at.offset+int64(len(numbers))
	for range numbers {
		p.Changes.Changes = append(p.Changes.Changes, Change{Member: member})
	}
}

// Changes returns a page of a pool's change feed. From the empty pool it gives
// the present members, in their order, and then what has happened since.
func (s *Service) Changes(ctx context.Context, request ChangesRequest) (*Changes, error) {
	limit, err := selection.CheckLimit(request.Limit, DefaultPage, MaxPage)
	if err != nil {
		return nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	page := &feedPage{room: limit, Changes: Changes{Changes: []Change{}}}
	if page.at, err = s.feedStart(ctx, st, request); err != nil {
		return nil, err
	}
	if err := st.entries[request.Pool].checkOnTime(s.deps.Now()); err != nil {
		return nil, err
	}
	db := s.deps.Store.DB(ctx)
	row, err := lookUpPool(db, request.Pool)
	if err != nil {
		return nil, err
	}
	if row == nil || row.Serial != page.at.serial || page.at.seq > row.FeedHead {
		return nil, fault.Gone("that cursor is of another pool, or of a pool %q that has been deleted; start again from nothing, without after", request.Pool)
	}
	if page.at.snapshot != 0 {
		record, err := s.recordByID(ctx, st, request.Pool, page.at.snapshot)
		if errors.Is(err, fault.ErrGone) {
			err = expiredFeed(request.Pool)
		}
		if err != nil {
			return nil, err
		}
		if page.add(run(record.Members, page.at.offset, page.room), true); page.at.offset >= int64(record.Members.Len()) {
			page.at.snapshot, page.at.offset = 0, 0
		}
	}
	for n := 0; n < pageTransitions && page.at.snapshot == 0 && page.at.seq < row.FeedHead && page.room > 0; n++ {
		if err := page.addTransition(db, request.Pool); err != nil {
			return nil, err
		}
	}
	if len(page.numbers) > 0 {
		// The served generation has the keys of transitions that came after st.
		table, err := s.deps.Reader.Keys(ctx, s.served(ctx))
		if err != nil {
			return nil, err
		}
		for i, number := range page.numbers {
			page.Changes.Changes[i].Key = table.Key(number)
		}
	}
	page.Next, page.More = page.at.String(), page.at.snapshot != 0 || page.at.seq < row.FeedHead
	return &page.Changes, nil
}

func (s *Service) feedStart(ctx context.Context, st *state, request ChangesRequest) (cursor, error) {
	if err := auth.From(ctx).NeedPool(request.Pool); err != nil {
		return cursor{}, err
	}
	if request.After != "" {
		return parseCursor(request.After, feedCursor)
	}
	e, err := s.published(ctx, st, request.Pool)
	if err != nil {
		return cursor{}, err
	}
	return cursor{kind: feedCursor, serial: e.serial, seq: e.head, snapshot: e.record.ID}, nil
}

// addTransition adds what fits of the next transition: its leavers, then its joiners.
func (p *feedPage) addTransition(db *gorm.DB, pool string) error {
	var row transitionRow
	found := db.Where("pool = ? AND seq = ?", pool, p.at.seq+1).Find(&row)
	if found.Error != nil {
		return fmt.Errorf("read the changes of pool %q: %w", pool, found.Error)
	}
	if found.RowsAffected == 0 {
		return expiredFeed(pool)
	}
	p.Reordered = p.Reordered || row.Reordered
	var size int64
	for side, encoded := range [][]byte{row.Leavers, row.Joiners} {
		set, err := members.DecodeSet(encoded)
		if err != nil {
			return fmt.Errorf("read the changes of pool %q: %w", pool, err)
		}
		p.add(runOfSet(set, p.at.offset-size, p.room), side == 1)
		size += int64(set.Len())
	}
	if p.at.offset >= size {
		p.at.seq, p.at.offset = row.Seq, 0
	}
	return nil
}

// runOfSet returns up to limit members in order of number, from an offset on.
func runOfSet(set *members.Set, offset int64, limit int) (numbers []uint32) {
	if offset < 0 || offset > math.MaxUint32 {
		return nil
	}
	first, err := set.Bitmap().Select(uint32(offset))
	if err != nil {
		return nil // past the end
	}
	rest := set.Bitmap().Iterator()
	for rest.AdvanceIfNeeded(first); rest.HasNext() && len(numbers) < limit; {
		numbers = append(numbers, rest.Next())
	}
	return numbers
}
