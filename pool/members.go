package pool

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// The sizes of pages of members and of changes.
const (
	DefaultPage = 1000
	MaxPage     = 100_000
)

// Members returns a page of a pool's members, in the pool's order.
func (s *Service) Members(ctx context.Context, request MembersRequest) (*Members, error) {
	limit, err := selection.CheckLimit(request.Limit, DefaultPage, MaxPage)
	if err != nil {
		return nil, err
	}
	actor := auth.From(ctx)
	if err := actor.NeedPool(request.Pool); err != nil {
		return nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	record, at, err := s.locate(ctx, st, request)
	if err != nil {
		return nil, err
	}
	list, page := record.Members, &Members{Keys: []string{}, Version: record.Version, Day: record.Day.String()}
	if e := st.entries[request.Pool]; request.Day == "" && request.Revision == 0 && request.Cursor == "" {
		if list = e.members(s.deps.Now()); e.Flag != nil {
			if page.Flag = new(*e.Flag); !actor.Can(auth.ReadPools) {
				page.Flag.Reason = "the pool keeps its last good members"
			}
		}
	}
	numbers := run(list, at.offset, limit)
	page.Count = list.Len()
	if at.seq >= 0 {
		page.ChangesAfter = cursor{kind: feedCursor, serial: at.serial, seq: at.seq}.String()
	}
	if at.offset += int64(len(numbers)); limit > 0 && at.offset < int64(list.Len()) {
		if page.Next = at.String(); at.reading == asMoved {
			s.passed.keep(at, list)
		}
	}
	if len(numbers) > 0 {
		table, err := s.deps.Reader.Keys(ctx, st.gen)
		if err == nil && record.Build > buildOf(st.gen) {
			table, err = s.keysSince(ctx, st)
		}
		if err != nil {
			return nil, err
		}
		page.Keys = table.Keys(numbers)
	}
	// Everything that the page is made from, and nothing that a build changes needlessly.
	etag := sha256.New()
	fmt.Fprintln(etag, at.serial, list.Hash(), at.offset, len(numbers), page.Next, page.Version, page.Day, page.ChangesAfter, valueOf(page.Flag))
	if len(request.Columns) > 0 {
		columns, err := s.deps.Snapshots.Columns(ctx, record, numbers, request.Columns)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(etag, "%d %d %q", record.Build, columns.Version, request.Columns)
		page.Items = itemsOf(columns, page.Keys)
	}
	if record.Offers != nil {
		fmt.Fprint(etag, record.Offers.Hash())
		page.Items = withOffers(page.Items, record.Offers, numbers, page.Keys, st.gen.Zone.Location)
	}
	page.ETag = fmt.Sprintf(`"%x"`, etag.Sum(nil)[:16])
	return page, nil
}

// Snapshot returns the record that Members reads for the same day and revision.
func (s *Service) Snapshot(ctx context.Context, pool, day string, revision int) (*snapshot.Record, error) {
	_, record, err := s.find(ctx, pool, day, revision)
	return record, err
}

func (s *Service) find(ctx context.Context, pool, day string, revision int) (*state, *snapshot.Record, error) {
	if err := auth.From(ctx).NeedPool(pool); err != nil {
		return nil, nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, nil, err
	}
	record, _, err := s.locate(ctx, st, MembersRequest{Pool: pool, Day: day, Revision: revision})
	if err == nil && record.Current != nil {
		err = st.entries[pool].checkOnTime(s.deps.Now())
	}
	return st, record, err
}

// start returns a cursor at the first of the present members.
func (e *entry) start(kind byte) cursor {
	at := cursor{kind: kind, serial: e.serial, seq: e.head, snapshot: e.record.ID, reading: asCurrent}
	if e.moved != nil {
		at.reading = asMoved
	}
	return at
}

func run(list *members.List, offset int64, limit int) []uint32 {
	rest := list.Numbers()[min(offset, int64(list.Len())):]
	return rest[:min(limit, len(rest))]
}

func (r MembersRequest) admits(record *snapshot.Record) bool {
	return (r.Day == "" || r.Day == record.Day.String()) && (r.Revision == 0 || r.Revision == record.Revision)
}

// locate returns the snapshot that a request reads, and where in it the page begins.
func (s *Service) locate(ctx context.Context, st *state, request MembersRequest) (*snapshot.Record, cursor, error) {
	if request.Cursor != "" {
		at, err := parseCursor(request.Cursor, membersCursor)
		if err != nil {
			return nil, at, err
		}
		record, err := s.resume(ctx, st, request.Pool, at)
		if err == nil && !request.admits(record) {
			err = fault.Invalid("that cursor is of revision %d of %s; send the same day and revision with each page", record.Revision, record.Day)
		}
		return record, at, err
	}
	at := cursor{kind: membersCursor, seq: -1}
	if e := st.entries[request.Pool]; e != nil && request.admits(e.record) {
		at.serial, at.seq, at.snapshot = e.serial, e.base, e.record.ID
		if request.Day == "" && request.Revision == 0 {
			at = e.start(membersCursor)
		}
		record, err := s.resume(ctx, st, request.Pool, at)
		return record, at, err
	}
	if request.Day == "" {
		e, err := s.published(ctx, st, request.Pool)
		if err != nil {
			return nil, at, err
		}
		request.Day = e.record.Day.String()
	}
	day, err := tags.ParseDate(request.Day)
	if err != nil {
		return nil, at, fault.Invalid("day: %w", err)
	}
	row, err := findPool(ctx, s.deps.Store.DB(ctx), request.Pool)
	if err != nil {
		return nil, at, err
	}
	record, err := s.deps.Snapshots.OnDay(ctx, request.Pool, day, request.Revision)
	if err != nil {
		return nil, at, err
	}
	at.serial, at.snapshot = row.Serial, record.ID
	return record, at, nil
}

func expiredMembers() error {
	return fault.Gone("the members that this cursor was reading are no longer kept; start again from the first page")
}

// resume returns what a cursor reads, or a fault.ErrGone.
func (s *Service) resume(ctx context.Context, st *state, pool string, at cursor) (*snapshot.Record, error) {
	record, err := s.recordByID(ctx, st, pool, at.snapshot)
	if err != nil || at.reading == asFrozen {
		return record, err
	}
	list := record.Members
	if at.reading == asMoved {
		if st.copied {
			return nil, errUnordered
		}
		if e := st.entries[pool]; e != nil && e.serial == at.serial && e.head == at.seq {
			list = e.served()
		} else if list, err = s.passedList(ctx, at); err != nil {
			return nil, err
		}
	}
	// Once its generation has been replaced, the snapshot has the nearest values.
	var gen *generation.Generation
	if record.Build == buildOf(st.gen) {
		gen, err = s.newest(ctx, st.gen)
	}
	return (&entry{record: record}).view(gen, list), err
}

// recordByID returns the snapshot of a cursor, or a fault.ErrGone.
func (s *Service) recordByID(ctx context.Context, st *state, pool string, id int64) (*snapshot.Record, error) {
	if e := st.entries[pool]; e != nil && e.record.ID == id {
		return e.record, nil
	}
	switch record, err := s.deps.Snapshots.ByID(ctx, id); {
	case errors.Is(err, fault.ErrNotFound), errors.Is(err, fault.ErrGone):
		return nil, expiredMembers()
	case err != nil:
		return nil, err
	case record.Pool != pool:
		return nil, fault.Invalid("that cursor is not of pool %q", pool)
	default:
		return record, nil
	}
}

func itemsOf(columns snapshot.Columns, keys []string) []Item {
	items := make([]Item, len(keys))
	for i, key := range keys {
		items[i] = Item{Key: key, Tags: make(map[string]any, len(columns.Tags))}
		for t, tag := range columns.Tags {
			items[i].Tags[tag.Name] = tags.JSON(columns.Values[t][i], columns.Gen.Zone.Location)
		}
	}
	return items
}
