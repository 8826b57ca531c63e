package pool

import (
	"context"
	"errors"
	"math"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
)

// pageTransitions bounds the work for one page of small transitions.
const pageTransitions = 200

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
		record, err := s.resume(ctx, st, request.Pool, page.at)
		if errors.Is(err, fault.ErrGone) {
			err = expiredFeed(request.Pool)
		}
		if err != nil {
			return nil, err
		}
		if page.add(run(record.Members, page.at.offset, page.room), true); page.at.offset >= int64(record.Members.Len()) {
			page.at.snapshot, page.at.offset, page.at.reading = 0, 0, asFrozen
		} else if page.at.reading == asMoved {
			s.passed.keep(page.at, record.Members)
		}
	}
	if page.at.snapshot == 0 && page.at.seq < row.FeedHead && page.room > 0 {
		if err := page.addTransitions(db, request.Pool, row.FeedHead); err != nil {
			return nil, err
		}
	}
	if len(page.numbers) > 0 {
		table, err := s.keysSince(ctx, st)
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
	return e.start(feedCursor), nil
}

// addTransitions adds what fits of those up to head: each one's leavers, then its joiners.
func (p *feedPage) addTransitions(db *gorm.DB, pool string, head int64) error {
	read := 0
	err := readTransitions(db, pool, p.at.seq, head, func(row *transitionRow, m move) bool {
		if row.Seq-row.Span > p.at.seq {
			return false
		}
		if next := row.Seq - p.at.seq; next != p.at.next {
			p.at.next, p.at.offset = next, 0
		}
		p.Reordered = p.Reordered || m.reordered
		p.add(runOfSet(m.leavers, p.at.offset, p.room), false)
		p.add(runOfSet(m.joiners, p.at.offset-int64(m.leavers.Len()), p.room), true)
		if p.at.offset >= int64(m.leavers.Len()+m.joiners.Len()) {
			p.at.seq, p.at.offset, p.at.next = row.Seq, 0, 0
		}
		read++
		return read < pageTransitions && p.room > 0
	})
	if err == nil && read == 0 {
		return expiredFeed(pool)
	}
	return err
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
