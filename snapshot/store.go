package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// cacheBytes bounds the lists, sets and generations that are kept decoded.
const cacheBytes = 64 << 20

// Deps is what a Store works with.
type Deps struct {
	Meta    *meta.Store
	DB      *clickhouse.DB
	Reader  *selection.Reader
	Scratch string // a folder for exports in progress; "" for the system's
}

// Store keeps snapshots and answers questions about them. It is safe for concurrent use.
type Store struct {
	deps      Deps
	decoded   *otter.Cache[string, cached]
	archiving sync.Mutex
}

type cached struct {
	value any
	bytes int
}

// New returns a Store.
func New(deps Deps) *Store {
	const entryBytes = 512
	return &Store{deps: deps, decoded: otter.Must(&otter.Options[string, cached]{
		MaximumWeight: cacheBytes,
		Weigher:       func(_ string, c cached) uint32 { return uint32(min(int64(entryBytes+c.bytes), math.MaxUint32)) },
	})}
}

// remember returns what is cached under key, or else loads and caches it.
func remember[T any](s *Store, key string, load func() (value T, bytes int, err error)) (T, error) {
	if found, ok := s.decoded.GetIfPresent(key); ok {
		return found.value.(T), nil
	}
	value, bytes, err := load()
	if err == nil {
		s.decoded.Set(key, cached{value, bytes})
	}
	return value, err
}

type snapshotRow struct {
	ID       int64 `gorm:"primaryKey;autoIncrement:false"`
	Pool     string
	Day      string
	Revision int
	BuildID  int64
	Version  int
	TakenMs  int64
	Size     int
	Manifest manifest `gorm:"serializer:json"`
}

func (snapshotRow) TableName() string { return "snapshots" }

func (r *snapshotRow) info() Info {
	return Info{
		Day: r.Day, Revision: r.Revision, Version: r.Version, Build: r.BuildID,
		Count: r.Size, Taken: time.UnixMilli(r.TakenMs).UTC(), Held: r.Manifest.Held,
	}
}

// Info describes the record.
func (r *Record) Info() Info {
	return Info{Day: r.Day.String(), Revision: r.Revision, Version: r.Version, Build: r.Build, Count: r.Members.Len(), Taken: r.Taken, Held: r.Held}
}

func (s *Store) of(ctx context.Context, pool string) *gorm.DB {
	return s.deps.Meta.DB(ctx).Model(&snapshotRow{}).Where("pool = ?", pool)
}

// first returns the record of the query's first row, or nil if it has none.
func (s *Store) first(ctx context.Context, query *gorm.DB) (*Record, error) {
	var rows []snapshotRow
	if err := query.Limit(1).Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("look for a snapshot: %w", err)
	}
	if len(rows) == 0 {
		return nil, nil
	}
	return s.load(ctx, &rows[0])
}

// ByID returns a snapshot, or a fault.ErrGone if it has expired.
func (s *Store) ByID(ctx context.Context, id int64) (*Record, error) {
	record, err := s.first(ctx, s.deps.Meta.DB(ctx).Where("id = ?", id))
	if record == nil && err == nil {
		return nil, fault.Gone("the snapshot is no longer kept; start again from the first page")
	}
	return record, err
}

// OnDay returns a pool's snapshot of a day: the given revision or, for 0, the
// latest. If there is none, the fault.ErrNotFound says which there are.
func (s *Store) OnDay(ctx context.Context, pool string, day tags.Date, revision int) (*Record, error) {
	latest, err := s.first(ctx, s.of(ctx, pool).Where("day = ?", day.String()).Order("revision DESC"))
	switch {
	case err != nil:
		return nil, err
	case latest == nil:
		return nil, s.noSnapshot(ctx, pool, "of "+day.String())
	case revision == 0 || revision == latest.Revision:
		return latest, nil
	}
	record, err := s.first(ctx, s.of(ctx, pool).Where("day = ? AND revision = ?", day.String(), revision))
	if record == nil && err == nil {
		return nil, fault.NotFound("pool %q has no revision %d of %s; the latest is %d", pool, revision, day, latest.Revision)
	}
	return record, err
}

// Frozen implements selection.Snapshots.
func (s *Store) Frozen(ctx context.Context, pool string, day tags.Date) (*generation.Generation, *members.List, error) {
	record, err := s.OnDay(ctx, pool, day, 0)
	if err != nil {
		return nil, nil, err
	}
	gen, err := s.asSeen(ctx, record)
	return gen, record.Members, err
}

// List describes up to limit of a pool's snapshots, the latest day and revision
// first. With a day, it begins there.
func (s *Store) List(ctx context.Context, pool string, through *tags.Date, limit int) ([]Info, error) {
	query := s.of(ctx, pool).Order("day DESC, revision DESC").Limit(limit)
	if through != nil {
		query = query.Where("day <= ?", through.String())
	}
	var rows []snapshotRow
	if err := query.Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list the snapshots of pool %q: %w", pool, err)
	}
	infos := make([]Info, len(rows))
	for i := range rows {
		infos[i] = rows[i].info()
	}
	return infos, nil
}

// days returns the days of which a pool has snapshots, in order.
func (s *Store) days(ctx context.Context, pool string) ([]tags.Date, error) {
	var texts []string
	err := s.of(ctx, pool).Distinct().Order("day").Pluck("day", &texts).Error
	days := make([]tags.Date, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		days[i], err = tags.ParseDate(texts[i])
	}
	if err != nil {
		return nil, fmt.Errorf("list the days of pool %q: %w", pool, err)
	}
	return days, nil
}

func (s *Store) noSnapshot(ctx context.Context, pool, when string) error {
	days, err := s.days(ctx, pool)
	if err != nil {
		return err
	}
	if len(days) == 0 {
		return fault.NotFound("pool %q has no snapshot %s, or any other; the first is taken when it is published", pool, when)
	}
	var runs []string
	for first, i := 0, 0; i < len(days); i++ {
		if i+1 < len(days) && days[i+1] == days[i]+1 {
			continue
		}
		runs = append(runs, strings.Join(slices.Compact([]string{days[first].String(), days[i].String()}), " to "))
		first = i + 1
	}
	const mostRuns = 10
	if len(runs) > mostRuns {
		runs = slices.Replace(runs, 1, len(runs)-mostRuns+1, "…")
	}
	return fault.NotFound("pool %q has no snapshot %s; it has %s", pool, when, strings.Join(runs, ", "))
}

// parseDay reads the day in a field of a request, which may be left out.
func parseDay(field, text string, otherwise tags.Date) (tags.Date, error) {
	day, err := tags.ParseDate(cmp.Or(text, otherwise.String()))
	if err != nil {
		return 0, fault.Invalid("%s: %w", field, err)
	}
	return day, nil
}
