package pool

import (
	"context"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// List returns pools by name.
func (s *Service) List(ctx context.Context, request ListRequest) ([]Summary, error) {
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := listPools(s.deps.Store.DB(ctx))
	if err != nil {
		return nil, err
	}
	// The configuration's require is part of every pool.
	everywhere := mentionsOf("", &Definition{Require: st.require}).Tags
	actor, now, tag := auth.From(ctx), s.deps.Now(), tags.Key(request.Tag)
	list := []Summary{}
	for _, row := range rows {
		published, used := st.entries[row.Name].publication(now), slices.Concat(everywhere, row.Mentions.Tags)
		if row.Standing != nil {
			used = append(used, row.Standing.Mentions.Tags...)
		}
		if actor.SeesPool(row.Name) && (tag == "" || slices.Contains(used, tag)) && (request.Team == "" || request.Team == row.Team) &&
			(!request.Flagged || published != nil && published.Flag != nil) {
			list = append(list, Summary{Name: row.Name, Description: row.Description, Team: row.Team, Version: row.Version, Published: published})
			if request.Overview && st.gen != nil {
				list[len(list)-1].Tags = servedNames(st.gen.Catalogue, used)
			}
		}
	}
	if request.Overview {
		err = s.addOverview(ctx, st.gen, list)
	}
	return list, err
}

// servedNames returns, in order and once each, the names of those keys that are tags.
func servedNames(catalogue *tags.Catalogue, keys []string) (names []string) {
	for _, key := range keys {
		if tag := catalogue.Lookup(key); tag != nil {
			names = append(names, tag.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Get returns a pool's latest version, and what is published of it.
func (s *Service) Get(ctx context.Context, name string) (*Pool, error) {
	var (
		row    *poolRow
		latest *versionRow
	)
	err := s.reading(ctx, name, func(tx *gorm.DB, found *poolRow) (err error) {
		row = found
		latest, err = findVersion(tx, row, row.Version)
		return err
	})
	if err != nil {
		return nil, err
	}
	pool, err := s.describe(ctx, row, latest)
	if err != nil {
		return nil, err
	}
	if st := s.state.Load(); st.entries[name] != nil && !st.entries[name].record.Closed {
		e := st.entries[name]
		pool.Unfilled, err = s.unfilled(ctx, st.gen, &e.record.Definition, e.served())
	}
	return pool, err
}

func (s *Service) describe(ctx context.Context, row *poolRow, latest *versionRow) (*Pool, error) {
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	db := s.deps.Store.DB(ctx)
	g, err := readGraph(db)
	if err != nil {
		return nil, err
	}
	pool := &Pool{Version: latest.public(), Published: st.entries[row.Name].publication(s.deps.Now()), Uses: row.Mentions.Pools, UsedBy: g.users(row.Name)}
	pool.NeedsApproval = s.limits.approval
	if pending, err := pendingRequest(db, row.Name); err != nil {
		return nil, err
	} else if pending != nil {
		pool.Request = pending.public()
	}
	if st.gen != nil {
		pool.Unknown, err = s.unknownKeys(ctx, st.gen, &latest.Definition)
	}
	return pool, err
}

// publication returns nil for a nil entry.
func (e *entry) publication(now time.Time) *Publication {
	if e == nil {
		return nil
	}
	return &Publication{
		Version: e.record.Version, Count: e.members(now).Len(), Day: e.record.Day.String(),
		By: e.By, At: e.At, Active: !closed(&e.record.Definition, now), Flag: e.Flag, Frozen: e.record.Definition.Frozen,
	}
}

// unknownKeys counts as unknown a key that only earlier catalogues had.
func (s *Service) unknownKeys(ctx context.Context, gen *generation.Generation, d *Definition) (unknown Unknown, err error) {
	if len(d.Include)+len(d.Exclude) == 0 {
		return unknown, nil
	}
	table, err := s.deps.Reader.Keys(ctx, gen)
	if err != nil {
		return unknown, err
	}
	pinned, blocked := table.Numbers(d.Include), table.Numbers(d.Exclude)
	verdicts, err := s.deps.Reader.Judge(ctx, gen, members.SetOf(slices.Concat(pinned, blocked)...), nil)
	if err != nil {
		return unknown, err
	}
	return Unknown{Include: absent(d.Include, pinned, verdicts.Held), Exclude: absent(d.Exclude, blocked, verdicts.Held)}, nil
}

func absent(keys []string, numbers []uint32, present *roaring.Bitmap) (missing []string) {
	for i, number := range numbers {
		if !present.Contains(number) {
			missing = append(missing, keys[i])
		}
	}
	return missing
}
