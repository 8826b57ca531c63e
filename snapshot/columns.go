package snapshot

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// Columns is the values of a run of a record's members.
type Columns struct {
	Gen    *generation.Generation
	Tags   []*tags.Tag
	Values [][]tags.Value // by tag, and then by member
	// Version is the position of the last live change that may bear on the values.
	Version uint64
}

// Columns reads the named tags, and _score, of some of a record's members.
func (s *Store) Columns(ctx context.Context, record *Record, numbers []uint32, names []string) (c Columns, err error) {
	if c.Gen, err = s.Generation(ctx, record.Build); err != nil {
		return c, err
	}
	scorer := record.scorer(c.Gen)
	if c.Tags, err = scorer.ResolveColumns(c.Gen.Catalogue, record.Offers.TagColumns(names)); err != nil {
		return c, err
	}
	if err := selection.CheckCells(len(numbers), len(c.Tags)); err != nil || len(numbers) == 0 {
		return c, err
	}
	among := members.BitmapOf(numbers)
	stored, scored := withoutScore(c.Tags, scorer)
	if c.Gen, err = s.thaw(ctx, c.Gen, record, among, stored); err != nil {
		return c, err
	}
	rows, err := s.deps.Reader.Rows(ctx, c.Gen, numbers, stored)
	if err != nil {
		return c, err
	}
	if c.Values = rows.Values; slices.Contains(rows.Held, false) {
		return c, fault.Gone("the tags of pool %q on %s were not kept; ask for the keys alone", record.Pool, record.Day)
	}
	if scored >= 0 {
		scores, err := s.scoresOf(ctx, record, scorer, among.ToArray())
		if err != nil {
			return c, err
		}
		values := make([]tags.Value, len(numbers))
		for i, number := range numbers {
			values[i], _ = scores.value(scorer.Tag, number)
		}
		c.Values, stored = slices.Insert(c.Values, scored, values), append(stored, scorer.Tags()...)
	}
	if c.Version = record.Position; record.Current != nil {
		c.Version = 0
		for _, tag := range stored {
			c.Version = max(c.Version, c.Gen.Live.Of(tag).Version())
		}
	}
	return c, nil
}

// withoutScore returns the columns that a table has, and where the score was among all, or -1.
func withoutScore(columns []*tags.Tag, scorer *selection.Scorer) (stored []*tags.Tag, scored int) {
	scored = slices.IndexFunc(columns, func(tag *tags.Tag) bool { return scorer != nil && tag == scorer.Tag })
	if stored = slices.Clone(columns); scored >= 0 {
		stored = slices.Delete(stored, scored, scored+1)
	}
	return stored, scored
}

// memberRows reads all of a record's members, one at a time and in any order.
type memberRows struct {
	*spool
	wanted []*tags.Tag
	scored int
	over   []segment // by wanted tag: what replaces the table's values
	stored []tags.Value
}

func (s *Store) memberRows(ctx context.Context, gen *generation.Generation, record *Record, wanted []*tags.Tag, scorer *selection.Scorer) (*memberRows, error) {
	among := record.Members.Set()
	stored, scored := withoutScore(wanted, scorer)
	rows := &memberRows{wanted: wanted, scored: scored, over: make([]segment, len(wanted)), stored: make([]tags.Value, len(stored))}
	seen, err := s.thaw(ctx, gen, record, among.Bitmap(), stored)
	if err != nil {
		return nil, err
	}
	for t, tag := range wanted {
		if t != scored {
			rows.over[t] = latest(seen.Live.Of(tag), among.Bitmap())
		} else if rows.over[t], err = s.scoresOf(ctx, record, scorer, among.Bitmap().ToArray()); err != nil {
			return nil, err
		}
	}
	rows.spool, err = s.spool(ctx, gen, among, stored)
	return rows, err
}

func (m *memberRows) read(number uint32, row []tags.Value) error {
	if err := m.spool.read(number, m.stored); err != nil {
		return err
	}
	rest := m.stored
	for t, tag := range m.wanted {
		if row[t] = nil; t != m.scored {
			row[t], rest = rest[0], rest[1:]
		}
		if value, found := m.over[t].value(tag, number); found {
			row[t] = value
		}
	}
	return nil
}
