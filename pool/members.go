package pool

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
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
		page.Next = at.String()
	}
	if len(numbers) > 0 {
		table, err := s.deps.Reader.Keys(ctx, st.gen)
		if err != nil {
			return nil, err
		}
		page.Keys = table.Keys(numbers)
	}
	// Everything that the page is made from, and nothing that a build changes needlessly.
	etag := sha256.New()
	fmt.Fprintln(etag, at.serial, list.Hash(), at.offset, len(numbers), page.Next, page.Version, page.Day, page.ChangesAfter, valueOf(page.Flag))
	if len(request.Columns) > 0 {
		fmt.Fprintf(etag, "%d %q", record.Build, request.Columns)
		if page.Items, err = s.items(ctx, record, numbers, page.Keys, record.Offers.TagColumns(request.Columns)); err != nil {
			return nil, err
		}
	}
	if record.Offers != nil {
		fmt.Fprint(etag, record.Offers.Hash())
		page.Items = withOffers(page.Items, record.Offers, numbers, page.Keys, st.gen.Zone.Location)
	}
	page.ETag = fmt.Sprintf(`"%x"`, etag.Sum(nil)[:16])
	return page, nil
}

// Snapshot returns the snapshot that Members reads for the same day and revision.
func (s *Service) Snapshot(ctx context.Context, pool, day string, revision int) (*snapshot.Record, error) {
	if err := auth.From(ctx).NeedPool(pool); err != nil {
		return nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	record, _, err := s.locate(ctx, st, MembersRequest{Pool: pool, Day: day, Revision: revision})
	if err != nil {
		return nil, err
	}
	if day == "" && revision == 0 {
		err = st.entries[pool].checkOnTime(s.deps.Now())
	}
	return record, err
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
		record, err := s.recordByID(ctx, st, request.Pool, at.snapshot)
		if err == nil && !request.admits(record) {
			err = fault.Invalid("that cursor is of revision %d of %s; send the same day and revision with each page", record.Revision, record.Day)
		}
		return record, at, err
	}
	at := cursor{kind: membersCursor, seq: -1}
	if e := st.entries[request.Pool]; e != nil && request.admits(e.record) {
		at.serial, at.seq, at.snapshot = e.serial, e.head, e.record.ID
		return e.record, at, nil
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

// recordByID returns the snapshot of a cursor, or a fault.ErrGone.
func (s *Service) recordByID(ctx context.Context, st *state, pool string, id int64) (*snapshot.Record, error) {
	if e := st.entries[pool]; e != nil && e.record.ID == id {
		return e.record, nil
	}
	switch record, err := s.deps.Snapshots.ByID(ctx, id); {
	case errors.Is(err, fault.ErrNotFound), errors.Is(err, fault.ErrGone):
		return nil, fault.Gone("the members that this cursor was reading are no longer kept; start again from the first page")
	case err != nil:
		return nil, err
	case record.Pool != pool:
		return nil, fault.Invalid("that cursor is not of pool %q", pool)
	default:
		return record, nil
	}
}

// items reads the members' tags as they were when the snapshot was taken.
func (s *Service) items(ctx context.Context, record *snapshot.Record, numbers []uint32, keys, columns []string) ([]Item, error) {
	gen, err := s.deps.Snapshots.Generation(ctx, record.Build)
	if err != nil {
		return nil, err
	}
	wanted, err := selection.ResolveColumns(gen.Catalogue, columns)
	if err == nil {
		err = selection.CheckCells(len(numbers), len(wanted))
	}
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(numbers))
	if len(numbers) == 0 {
		return items, nil
	}
	rows, err := s.deps.Reader.Rows(ctx, gen, numbers, wanted)
	if err != nil {
		return nil, err
	}
	if slices.Contains(rows.Held, false) {
		return nil, fault.Gone("the tags of pool %q on %s were not kept; ask for the keys alone", record.Pool, record.Day)
	}
	for i, key := range keys {
		items[i] = Item{Key: key, Tags: make(map[string]any, len(wanted))}
		for t, tag := range wanted {
			items[i].Tags[tag.Name] = tags.JSON(rows.Values[t][i], gen.Zone.Location)
		}
	}
	return items, nil
}
