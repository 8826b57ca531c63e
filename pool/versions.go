package pool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/selection"
)

// The sizes of lists of versions and of requests.
const (
	defaultHistory = 100
	maxHistory     = 1000
)

// Versions lists up to limit versions, newest first, below before if that is not 0.
func (s *Service) Versions(ctx context.Context, name string, before, limit int) ([]VersionInfo, error) {
	limit, err := selection.CheckLimit(new(cmp.Or(limit, defaultHistory)), defaultHistory, maxHistory)
	if err != nil {
		return nil, err
	}
	var rows []*versionRow
	err = s.reading(ctx, name, func(tx *gorm.DB, row *poolRow) error {
		found := tx.Omit("definition").Where("pool = ? AND version < ?", name, cmp.Or(before, row.Version+1)).Order("version DESC").Limit(limit).Find(&rows)
		if found.Error != nil {
			return fmt.Errorf("list the versions of pool %q: %w", name, found.Error)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	infos := make([]VersionInfo, len(rows))
	for i, version := range rows {
		infos[i] = version.info()
	}
	return infos, nil
}

// Version returns one version of a pool.
func (s *Service) Version(ctx context.Context, name string, version int) (*Version, error) {
	var found *versionRow
	err := s.reading(ctx, name, func(tx *gorm.DB, row *poolRow) (err error) {
		found, err = findVersion(tx, row, version)
		return err
	})
	if err != nil {
		return nil, err
	}
	return new(found.public()), nil
}

// Compare says how two versions differ. A to of 0 is the latest. A from of 0 is
// the published one if that is another, and else the one before to.
func (s *Service) Compare(ctx context.Context, name string, from, to int) (*Comparison, error) {
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	var older, newer *versionRow
	err = s.reading(ctx, name, func(tx *gorm.DB, row *poolRow) (err error) {
		to = cmp.Or(to, row.Version)
		if e := st.entries[name]; from == 0 && e != nil && e.record.Version != to {
			from = e.record.Version
		}
		from = cmp.Or(from, max(to-1, 1))
		if newer, err = findVersion(tx, row, to); err == nil {
			older, err = findVersion(tx, row, from)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Comparison{From: from, To: to, Changes: differences(older, newer)}, nil
}

func differences(older, newer *versionRow) []FieldChange {
	changes := []FieldChange{}
	note := func(field string, same bool, from, to any) {
		if !same {
			changes = append(changes, FieldChange{Field: field, From: from, To: to})
		}
	}
	noteKeys := func(field string, from, to []string) {
		if !slices.Equal(from, to) {
			changes = append(changes, FieldChange{Field: field, Added: without(to, from), Removed: without(from, to)})
		}
	}
	a, b := &older.Definition, &newer.Definition
	note("description", older.Description == newer.Description, older.Description, newer.Description)
	note("team", older.Team == newer.Team, older.Team, newer.Team)
	note("rule", a.Rule == b.Rule, a.Rule, b.Rule)
	note("require", a.Require == b.Require, a.Require, b.Require)
	note("score", sameJSON(a.Score, b.Score), valueOf(a.Score), valueOf(b.Score))
	note("sort", slices.Equal(a.Sort, b.Sort), a.Sort, b.Sort)
	note("limit", valueOf(a.Limit) == valueOf(b.Limit), valueOf(a.Limit), valueOf(b.Limit))
	note("caps", slices.EqualFunc(a.Caps, b.Caps, sameCap), a.Caps, b.Caps)
	noteKeys("include", a.Include, b.Include)
	noteKeys("exclude", a.Exclude, b.Exclude)
	note("starts", sameTime(a.Starts, b.Starts), valueOf(a.Starts), valueOf(b.Starts))
	note("ends", sameTime(a.Ends, b.Ends), valueOf(a.Ends), valueOf(b.Ends))
	note("proposals", sameJSON(a.Proposals, b.Proposals), valueOf(a.Proposals), valueOf(b.Proposals))
	note("frozen", a.Frozen == b.Frozen, a.Frozen, b.Frozen)
	return changes
}

func valueOf[T any](optional *T) any {
	if optional == nil {
		return nil
	}
	return *optional
}

// sameJSON reports whether two values are stored alike.
func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

func sameCap(a, b Cap) bool {
	return a.Per == b.Per && a.Max == b.Max && maps.Equal(a.Overrides, b.Overrides)
}

func sameTime(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }

func without(keys, others []string) []string {
	drop := make(map[string]bool, len(others))
	for _, key := range others {
		drop[key] = true
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return drop[key] })
}
