package ingest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/cespare/xxhash/v2"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

const (
	// maxWaiting is the most rows that may queue for one stream.
	maxWaiting   = 2 * MaxRows
	writeTimeout = 5 * time.Minute
)

// stream takes one stream's rows.
type stream struct {
	Config
	store    *meta.Store
	db       *clickhouse.DB
	home     *copies.Set
	apply    func(context.Context, []live.Update) (live.Result, error)
	finder   locate.Finder
	zone     *time.Location
	now      func() time.Time
	log      *slog.Logger
	consumer *kafka.Consumer // nil if there is no topic

	table    string
	declared []string             // the columns that the settings give a type or a default
	expected map[string]tags.Type // by tags.Key: those that the settings use as numbers

	queue   sync.Mutex
	waiting []*pending

	// turn is held by whoever writes, and guards what follows.
	turn     sync.Mutex
	trails   map[string]map[string]trail // by slot, then key
	revision uint64                      // which the trails are of
	prepared atomic.Bool

	lookups lookups
	problem atomic.Pointer[problem] // what keeps its features or alerts from being brought up to date
}

// pending is a batch that waits to be written.
type pending struct {
	*batch
	err error
}

func newStream(config Config, deps Deps) *stream {
	s := &stream{
		Config: config, store: deps.Store, db: deps.DB, home: copies.Of(deps.DB), apply: deps.Apply, finder: deps.Finder, zone: deps.Zone, now: deps.Now,
		log: deps.Log.With("stream", config.Name), expected: map[string]tags.Type{},
		table: fmt.Sprintf("stream_%s_%016x", deps.Store.Instance(), xxhash.Sum64String(tags.Key(config.Name))),
	}
	s.declared = slices.Sorted(maps.Keys(config.Columns))
	for _, lookup := range config.Lookup {
		s.declared = append(s.declared, lookup.Key)
	}
	for _, check := range config.Checks {
		maps.Copy(s.expected, typesIn(check.Rule, true))
	}
	for _, m := range config.measures() {
		if functions[m.Fn].numeric {
			s.expected[tags.Key(m.Of)] = tags.Int
		}
	}
	for _, name := range config.Cumulative {
		s.expected[tags.Key(name)] = tags.Int
	}
	return s
}

// submit writes a batch, together with all that waited beside it, since an insert costs the same for one row as for thousands.
func (s *stream) submit(ctx context.Context, b *batch) error {
	if len(b.rows) == 0 {
		return nil
	}
	own, queued := &pending{batch: b}, 0
	s.queue.Lock()
	for _, p := range s.waiting {
		queued += len(p.rows)
	}
	if queued < maxWaiting {
		s.waiting = append(s.waiting, own)
	}
	s.queue.Unlock()
	if queued >= maxWaiting {
		return fault.TooMany(time.Second, "%d rows are waiting to be written to the stream; send these again shortly", queued)
	}

	s.turn.Lock()
	defer s.turn.Unlock()
	s.queue.Lock()
	group := s.waiting
	s.waiting = nil
	s.queue.Unlock()
	// Others' rows are not given up because this caller leaves.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	if len(group) > 0 {
		s.writeGroup(ctx, group)
	}
	return own.err
}

func (s *stream) writeGroup(ctx context.Context, group []*pending) {
	batches := make([]*batch, len(group))
	for i, p := range group {
		batches[i] = p.batch
	}
	// A delimiter bears on how numbers are read.
	alike := !slices.ContainsFunc(batches, func(b *batch) bool { return b.delimiter != batches[0].delimiter })
	all, err := joined(batches), fault.ErrInvalid
	if alike {
		err = s.write(ctx, all)
	}
	rows := all.rows
	for _, p := range group {
		if errors.Is(err, fault.ErrInvalid) && len(group) > 1 {
			p.err = s.write(ctx, p.batch)
			continue
		}
		p.err, rows = err, rows[copy(p.rows, rows):]
	}
}

// write stores a batch, and gives each row that it rejects its problem.
func (s *stream) write(ctx context.Context, b *batch) error {
	before, err := s.prepare(ctx)
	if err != nil {
		return err
	}
	// They are known again only once this write is whole.
	if before.Revision != s.revision || s.trails == nil {
		s.trails = map[string]map[string]trail{}
	}
	s.revision = 0
	l := before.Layout.clone()
	typed, err := s.typed(b, &l)
	if err != nil {
		s.revision = before.Revision
		return err
	}
	if err := s.extend(ctx, before.Layout, l); err != nil {
		return err
	}
	if err := s.check(ctx, typed, l); err != nil {
		return fmt.Errorf("check the rows of stream %s: %w", s.Name, err)
	}
	tables, tried := []string{s.table}, false
	if len(b.sound()) < len(b.rows) {
		tables = append(tables, s.rejectsTable())
	}
	err = s.home.Append(ctx, tables, before.Revision+1, func(ctx context.Context, on copies.Copy) error {
		if tried { // they have moved on by rows that this copy may lack
			s.trails = map[string]map[string]trail{}
		}
		tried = true
		if err := s.insert(ctx, on.DB, typed, l, before.Revision+1); err != nil {
			return err
		}
		return s.keepRejects(ctx, on.DB, b, before.Revision+1)
	})
	if err != nil {
		return fmt.Errorf("store the rows of stream %s: %w", s.Name, err)
	}
	if err := s.note(ctx, "revision", before.Revision+1); err != nil {
		return err
	}
	s.revision = before.Revision + 1
	return nil
}

func (s *stream) insert(ctx context.Context, db *clickhouse.DB, r *typedRows, l layout, revision uint64) error {
	rows := r.sound()
	if len(rows) == 0 {
		return nil
	}
	zone, err := time.LoadLocation(l.Zone)
	if err != nil {
		return err
	}
	input := append(r.input(rows, zone), proto.InputColumn{Name: revisionColumn, Data: slices.Repeat(proto.ColUInt64{revision}, len(rows))})
	counters := r.counters()
	tallies := make([]*tally, len(counters))
	for i, counter := range counters {
		if tallies[i], err = s.difference(ctx, db, r, rows, counter); err != nil {
			return err
		}
		increases := pick(new(proto.ColInt64).Nullable(), tallies[i].increases, rows)
		input = append(input, proto.InputColumn{Name: counter.Slots[0].Name + increaseSuffix, Data: increases})
	}
	// Late rows may fall in any month.
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_partitions_per_insert_block": 0, "insert_deduplicate": 0})
	if err := db.Insert(ctx, s.table, input); err != nil {
		return err
	}
	for i, counter := range counters {
		if err := s.correct(ctx, db, counter.column, tallies[i].corrections, revision); err != nil {
			return err
		}
	}
	return nil
}
