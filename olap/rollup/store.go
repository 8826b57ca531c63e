package rollup

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// Store finds and refreshes rollups. All that it knows of them is in
// ClickHouse's own tables, so any number of servers may share the work.
type Store struct {
	// Headroom may pause a refresh. It is set before the first, or never.
	Headroom *headroom.Governor

	config      Config
	db          *clickhouse.DB
	generations selection.Generations
	log         *slog.Logger

	refreshing sync.Mutex
	wake       chan struct{}
	last       atomic.Pointer[refreshed]

	stocking sync.Mutex
	shelf    atomic.Pointer[Shelf] // of the generation last asked about

	loading chan struct{} // held while a copy's column is read
	held    *otter.Cache[heldKey, heldColumn]
	kinds   sync.Map // of *kinds, by table
}

// New returns a Store, which does nothing unasked until Follow.
func New(config Config, db *clickhouse.DB, generations selection.Generations, log *slog.Logger) *Store {
	s := &Store{config: config, db: db, generations: generations, log: log, wake: make(chan struct{}, 1), loading: make(chan struct{}, 1)}
	if config.Memory > 0 {
		s.held = otter.Must(&otter.Options[heldKey, heldColumn]{MaximumWeight: uint64(config.Memory), Weigher: func(_ heldKey, c heldColumn) uint32 { return c.weight() }})
	}
	return s
}

// site is the Store at work on one copy of the events.
type site struct {
	*Store
	db *clickhouse.DB
}

// Shelf is what one generation had on one copy at one moment. It never changes.
type Shelf struct {
	Rollups  []*Rollup
	mappings []*Mapping
	gen      *generation.Generation
	token    string // of the copy
}

// Of returns the rollups of a source.
func (s *Shelf) Of(source *generation.Events) []*Rollup {
	return slices.DeleteFunc(slices.Clone(s.Rollups), func(r *Rollup) bool { return r.source != source })
}

// Mapped returns a tag as it reads from a row with a product's number, or nil if no dictionary has it.
func (s *Shelf) Mapped(tag *tags.Tag) *tags.Tag {
	for _, m := range s.mappings {
		if mapped := m.Tag(tag); mapped != nil {
			return mapped
		}
	}
	return nil
}

// Shelf returns what a generation has now on a copy. Another may have fewer of its days.
func (s *Store) Shelf(ctx context.Context, on copies.Copy, gen *generation.Generation) (*Shelf, error) {
	// A shelf knows tags and columns by their addresses.
	at := func() *Shelf {
		if shelf := s.shelf.Load(); shelf != nil && shelf.token == on.Token && shelf.gen.Catalogue == gen.Catalogue && slices.Equal(shelf.gen.Sources, gen.Sources) && shelf.gen.Names == gen.Names {
			return shelf
		}
		return nil
	}
	if shelf := at(); shelf != nil {
		return shelf, nil
	}
	s.stocking.Lock()
	defer s.stocking.Unlock()
	if shelf := at(); shelf != nil {
		return shelf, nil
	}
	shelf, err := site{s, on.DB}.survey(ctx, gen)
	if err == nil {
		shelf.token = on.Token
		s.shelf.Store(shelf)
	}
	return shelf, err
}

// Forget makes the next Shelf look at ClickHouse again.
func (s *Store) Forget() {
	s.stocking.Lock()
	defer s.stocking.Unlock()
	s.shelf.Store(nil)
}

// tables returns the outlines of an instance's rollups and dictionaries, by build and table.
func (s site) tables(ctx context.Context, instance string) (map[int64]map[string]outline, error) {
	var name, comment string
	found := map[int64]map[string]outline{}
	query := "SELECT name, comment FROM system.tables WHERE database = currentDatabase() AND position(name, " + sqltext.String(instance+"_"+generation.EventsRole) + ") > 0"
	err := s.db.Each(ctx, query, func() error {
		var o outline
		build, role, ok := generation.ParseTable(instance, name)
		if ok && (strings.HasPrefix(role, rollupRole) || strings.HasPrefix(role, mappingRole)) && json.Unmarshal([]byte(comment), &o) == nil {
			if found[build] == nil {
				found[build] = map[string]outline{}
			}
			found[build][name] = o
		}
		return nil
	}, &name, &comment)
	if err != nil {
		return nil, fmt.Errorf("list the rollups: %w", err)
	}
	return found, nil
}

func (s site) survey(ctx context.Context, gen *generation.Generation) (*Shelf, error) {
	builds, err := s.tables(ctx, gen.Names.Instance)
	if err != nil {
		return nil, err
	}
	shelf := &Shelf{gen: gen}
	for table, o := range builds[gen.Names.Build] {
		if o.Source == "" {
			if m := newMapping(gen, o.Tags); m.table+dictionarySuffix == table {
				shelf.mappings = append(shelf.mappings, m)
			}
		} else if r := define(gen, o); r.table == table { // another release may have laid it out otherwise
			if r.cells, err = s.readyDays(ctx, r); err != nil {
				return nil, err
			}
			r.db = s.db
			shelf.Rollups = append(shelf.Rollups, r)
		}
	}
	slices.SortFunc(shelf.Rollups, func(a, b *Rollup) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(shelf.mappings, func(a, b *Mapping) int { return strings.Compare(a.table, b.table) })
	return shelf, nil
}

// readyDays counts the cells of each day whose cells account for all its rows.
func (s site) readyDays(ctx context.Context, r *Rollup) (map[tags.Date]uint64, error) {
	var (
		day         int32
		cells, rows uint64
	)
	ready, wanted := map[tags.Date]uint64{}, map[tags.Date]uint64{}
	for _, day := range r.source.Days {
		wanted[day.Day] = day.Rows
	}
	err := s.db.Each(ctx, fmt.Sprintf("SELECT %s, count(), sum(%s) FROM %s GROUP BY %[1]s", generation.DayColumn, RowsColumn, r.table), func() error {
		if wanted[tags.Date(day)] == rows {
			ready[tags.Date(day)] = cells
		}
		return nil
	}, &day, &cells, &rows)
	if err != nil {
		return nil, fmt.Errorf("list the days of rollup %s: %w", r.Name, err)
	}
	return ready, nil
}
