package ingest

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// durable makes an insert return only once its rows are on disk.
const durable = "fsync_after_insert = 1, fsync_part_directory = 1"

// record is a stream's row in the metadata store.
type record struct {
	Name      string `gorm:"primaryKey"`
	Layout    layout `gorm:"serializer:json"`
	Revision  uint64
	WatchedMs int64
}

func (record) TableName() string { return "streams" }

func (s *stream) load(ctx context.Context) (r record, err error) {
	if err := s.store.DB(ctx).Where("name = ?", tags.Key(s.Name)).Take(&r).Error; err != nil {
		return r, fmt.Errorf("read the state of stream %s: %w", s.Name, err)
	}
	return r, nil
}

// note sets one field of the stream's record.
func (s *stream) note(ctx context.Context, field string, value any) error {
	return s.store.Write(ctx, func(tx *gorm.DB) error {
		return tx.Table(record{}.TableName()).Where("name = ?", tags.Key(s.Name)).Update(field, value).Error
	})
}

// current returns the stream's record, once its tables are there.
func (s *stream) current(ctx context.Context) (record, error) {
	if !s.store.Leading() {
		return s.asLed(ctx)
	}
	if !s.prepared.Load() {
		s.turn.Lock()
		defer s.turn.Unlock()
	}
	return s.prepare(ctx)
}

// prepare is current for one who holds the turn. The first time, it brings the table into line with the settings.
func (s *stream) prepare(ctx context.Context) (record, error) {
	if s.prepared.Load() {
		return s.load(ctx)
	}
	err := s.store.Write(ctx, func(tx *gorm.DB) error {
		return tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&record{Name: tags.Key(s.Name), Layout: layout{Zone: s.zone.String()}}).Error
	})
	if err != nil {
		return record{}, err
	}
	r, err := s.load(ctx)
	if err != nil {
		return r, err
	}
	if err := s.home.Each(ctx, s.create); err != nil {
		return r, fmt.Errorf("create the tables of stream %s: %w", s.Name, err)
	}
	l := r.Layout.clone()
	l.Keep = int(time.Duration(s.Keep) / fullDay)
	if _, err := s.typed(&batch{}, &l); err != nil {
		return r, fmt.Errorf("the settings of stream %s do not fit its rows: %s", s.Name, err.Error())
	}
	if err := s.align(ctx, l); err != nil {
		return r, err
	}
	if err := s.extend(ctx, r.Layout, l); err != nil {
		return r, err
	}
	r.Layout = l
	s.prepared.Store(true)
	return r, nil
}

// create partitions by month, so that a year of late rows is a dozen parts and not hundreds.
func (s *stream) create(ctx context.Context, on copies.Copy) error {
	for table, definition := range map[string]string{
		s.table: fmt.Sprintf(`(%s) ENGINE = ReplacingMergeTree(revision)
			PARTITION BY toYYYYMM(toDate(day)) ORDER BY (day, key, time, id) SETTINGS %s COMMENT %s`, strings.Join(fixedColumns, ", "), durable, sqltext.String(s.Name)),
		s.rejectsTable(): fmt.Sprintf(`(id UInt64, arrived UInt64, line UInt32, reason String, text String CODEC(ZSTD(1)), revision UInt64)
			ENGINE = ReplacingMergeTree(revision) ORDER BY id TTL toDateTime(intDiv(arrived, 1000000)) + INTERVAL %d DAY SETTINGS %s`, RejectDays, durable),
	} {
		err := copies.Create(ctx, on.DB, table, copies.Definition(definition))
		if err == nil && !s.db.Lone() { // each write is read back by its revision, for the other copies
			err = on.Exec(ctx, "ALTER TABLE "+table+" ADD INDEX IF NOT EXISTS written revision TYPE minmax GRANULARITY 1")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// extend alters the table from one layout to the next, and then records that.
func (s *stream) extend(ctx context.Context, before, next layout) error {
	if reflect.DeepEqual(before, next) {
		return nil
	}
	if next.Serial != before.Serial {
		if err := s.align(ctx, next); err != nil {
			return err
		}
	}
	if next.Keep != before.Keep {
		statement := "ALTER TABLE " + s.table + " MODIFY TTL toDate('2100-01-01') + 0 * day"
		if next.Keep > 0 { // the days to spare cover any time zone, and queries leave those rows out
			statement = fmt.Sprintf("ALTER TABLE %s MODIFY TTL toDate(day) + %d", s.table, next.Keep+2)
		}
		if err := s.home.Each(ctx, func(ctx context.Context, on copies.Copy) error { return on.Exec(ctx, statement) }); err != nil {
			return fmt.Errorf("alter the table of stream %s: %w", s.Name, err)
		}
	}
	stored, err := json.Marshal(next)
	if err != nil {
		return err
	}
	return s.note(ctx, "layout", string(stored))
}

// catalogue describes the stream's columns, each read by valueSQL, and then its lookups'.
func (s *stream) catalogue(ctx context.Context, l layout, valueSQL func(column) string) (*tags.Catalogue, []generation.Lookup, error) {
	columns := tags.NewCatalogue(slot{Type: tags.String}.tag(tags.Clean(s.Key), keyColumn), slot{Type: tags.Time}.tag(tags.Clean(s.timeColumn()), timeColumn))
	for _, c := range l.Columns {
		if columns.Lookup(c.Name) == nil {
			columns.Add(c.Slots[0].tag(c.Name, valueSQL(c)))
		}
	}
	found, err := s.addLookups(ctx, columns)
	for _, tag := range columns.Tags {
		_, settings := settingsOf(s.Columns, tag.Name)
		tag.Source, tag.Label, tag.Description, tag.Group, tag.Unit = s.Name, settings.Label, settings.Description, settings.Group, settings.Unit
	}
	return columns, found, err
}

// Events describes a stream's rows as of now, for a query. It returns nil if there is no such stream.
func (v *Service) Events(ctx context.Context, name string) (*generation.Events, error) {
	if s := v.lookup(name); s != nil {
		return s.events(ctx)
	}
	return nil, nil
}

func (s *stream) events(ctx context.Context) (*generation.Events, error) {
	r, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	events := &generation.Events{Name: s.Name, Key: tags.Clean(s.Key), Time: tags.Clean(s.timeColumn())}
	events.Columns, events.Lookups, err = s.catalogue(ctx, r.Layout, func(c column) string {
		if c.Slots[0].Counter {
			return c.valueSQL(increaseSuffix)
		}
		return c.valueSQL("")
	})
	if err != nil {
		return nil, err
	}
	all, first := "*", tags.Date(0)
	if r.Layout.Zone != s.zone.String() {
		all = fmt.Sprintf("* REPLACE (toInt32(toDate(fromUnixTimestamp64Micro(time, %s))) AS day)", sqltext.String(s.zone.String()))
	}
	if s.Keep > 0 {
		first = s.firstDay(s.now())
	}
	events.From = fmt.Sprintf("(SELECT %s FROM %s FINAL WHERE day >= %d SETTINGS do_not_merge_across_partitions_select_final = 1)", all, s.table, first)
	versions := []any{s.table, r.Revision, r.Layout.Serial, first, s.zone}
	for lookup := range slices.Values(events.Lookups) {
		versions = append(versions, lookup.Version)
	}
	events.Version = fmt.Sprintln(versions...)
	return events, nil
}
