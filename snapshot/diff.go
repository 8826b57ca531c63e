package snapshot

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
)

// Diff returns a page of who joined and left a pool between two days, and why.
func (s *Store) Diff(ctx context.Context, request DiffRequest) (*Diff, error) {
	limit, err := selection.CheckLimit(request.Limit, DefaultDiffPage, MaxDiffPage)
	if err != nil {
		return nil, err
	}
	var (
		from, to *Record
		at       diffCursor
	)
	if request.Cursor == "" {
		from, to, err = s.ends(ctx, request)
	} else {
		from, to, err = s.resume(ctx, request, &at)
	}
	if err != nil {
		return nil, err
	}
	diff, err := s.compare(ctx, from, to, &at, limit)
	if err != nil || limit == 0 || at.Removed == from.Members.Len() && at.Added == to.Members.Len() {
		return diff, err
	}
	at.From, at.To = from.ID, to.ID
	diff.Next = at.String()
	return diff, nil
}

// Compare is the first page of a diff between any two records, stored or not.
// It has no cursor.
func (s *Store) Compare(ctx context.Context, from, to *Record, limit int) (*Diff, error) {
	return s.compare(ctx, from, to, &diffCursor{}, limit)
}

func (s *Store) ends(ctx context.Context, request DiffRequest) (from, to *Record, err error) {
	days, err := s.days(ctx, request.Pool)
	if err != nil {
		return nil, nil, err
	}
	if len(days) == 0 {
		return nil, nil, s.noSnapshot(ctx, request.Pool, "to compare")
	}
	last, err := parseDay("to", request.To, days[len(days)-1])
	if err != nil {
		return nil, nil, err
	}
	before, _ := slices.BinarySearch(days, last)
	first, err := parseDay("from", request.From, days[max(before-1, 0)])
	if err != nil {
		return nil, nil, err
	}
	if to, err = s.OnDay(ctx, request.Pool, last, request.ToRevision); err != nil {
		return nil, nil, err
	}
	if request.From == "" && before == 0 && request.FromRevision == 0 {
		return nil, nil, s.noSnapshot(ctx, request.Pool, "before "+last.String())
	}
	from, err = s.OnDay(ctx, request.Pool, first, request.FromRevision)
	return from, to, err
}

func (s *Store) resume(ctx context.Context, request DiffRequest, at *diffCursor) (from, to *Record, err error) {
	if *at, err = parseDiffCursor(request.Cursor); err != nil {
		return nil, nil, err
	}
	if from, err = s.ByID(ctx, at.From); err != nil {
		return nil, nil, err
	}
	if to, err = s.ByID(ctx, at.To); err != nil {
		return nil, nil, err
	}
	fits := func(record *Record, day string, read int) bool {
		return record.Pool == request.Pool && (day == "" || day == record.Day.String()) && read <= record.Members.Len()
	}
	if !fits(from, request.From, at.Removed) || !fits(to, request.To, at.Added) {
		return nil, nil, errForeignCursor
	}
	return from, to, nil
}

// compare moves the cursor past the page.
func (s *Store) compare(ctx context.Context, from, to *Record, at *diffCursor, limit int) (*Diff, error) {
	diff := &Diff{From: from.Info(), To: to.Info(), Added: []string{}, Removed: []string{}, Reasons: []Move{}}
	diff.AddedCount, diff.RemovedCount = turnover(from.Members, to.Members)
	added, removed := onlyIn(to.Members, from.Members, &at.Added, limit), onlyIn(from.Members, to.Members, &at.Removed, limit)
	numbers := slices.Concat(added, removed)
	if len(numbers) == 0 {
		return diff, nil
	}
	newer := to
	if from.Build > to.Build {
		newer = from
	}
	_, known, err := s.keysOf(ctx, newer)
	if err != nil {
		return nil, err
	}
	before, err := s.gather(ctx, from, numbers)
	if err != nil {
		return nil, err
	}
	after, err := s.gather(ctx, to, numbers)
	if err != nil {
		return nil, err
	}
	keys := known.Keys(numbers)
	diff.Added, diff.Removed = keys[:len(added)], keys[len(added):]
	for i, number := range numbers {
		diff.Reasons = append(diff.Reasons, move(before.side(i, number, keys[i]), after.side(i, number, keys[i])))
	}
	return diff, nil
}

func turnover(from, to *members.List) (joined, left int) {
	stayed := int(from.Set().Bitmap().AndCardinality(to.Set().Bitmap()))
	return to.Len() - stayed, from.Len() - stayed
}

// onlyIn returns up to limit of list's members that other lacks, from a position
// on. It leaves that at the next such member, or at the end.
func onlyIn(list, other *members.List, at *int, limit int) (found []uint32) {
	for numbers, others := list.Numbers(), other.Set(); *at < len(numbers); *at++ {
		if others.Has(numbers[*at]) {
			continue
		}
		if len(found) == limit {
			break
		}
		found = append(found, numbers[*at])
	}
	return found
}
