package ingest

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/cespare/xxhash/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/records"
)

const (
	fullDay = 24 * time.Hour
	// maxAhead allows for a sender's clock or zone being wrong, and no more.
	maxAhead = fullDay
)

// typedRows is a batch with its cells parsed.
type typedRows struct {
	*batch
	keys    []string
	times   []int64 // in Unix microseconds
	ids     []uint64
	columns []*values
}

// timeColumn returns the name by which queries know a row's time.
func (c Config) timeColumn() string { return cmp.Or(c.Time, "time") }

func (c Config) counts(column string) bool {
	return slices.ContainsFunc(c.Cumulative, func(name string) bool { return sameName(name, column) })
}

// typed parses a batch, and extends the layout to hold it.
func (s *stream) typed(b *batch, l *layout) (*typedRows, error) {
	r := &typedRows{batch: b, keys: make([]string, len(b.rows))}
	for row, cell := range b.column(s.Key) {
		if r.keys[row] = tags.Clean(cell); r.keys[row] == "" {
			b.reject(row, fmt.Sprintf("%s is missing", s.Key))
		} else if strings.HasPrefix(cell, records.ListMark) {
			b.reject(row, fmt.Sprintf("%s is a list, and a row has one key", s.Key))
		}
	}
	if err := s.date(r, l); err != nil {
		return nil, fault.Invalid("column %q: %w", s.Time, err)
	}
	for _, name := range s.columnsOf(b, l) {
		_, settings := settingsOf(s.Columns, name)
		if s.isText(name) {
			settings.Type = tags.String
		}
		column, err := b.read(l, name, settings, s.expected[tags.Key(name)], s.counts(name), s.zone)
		if err != nil {
			return nil, fault.Invalid("column %q: %w", name, err)
		}
		if column != nil {
			r.columns = append(r.columns, column)
		}
		if len(l.Columns) > MaxColumns {
			return nil, fault.Invalid("with %q, the stream would have more than %d columns", name, MaxColumns)
		}
	}
	s.identify(r)
	return r, nil
}

// columnsOf lists every column, besides the key and time, that the rows or the settings know.
func (s *stream) columnsOf(b *batch, l *layout) (names []string) {
	seen := map[string]bool{"": true, tags.Key(s.Key): true, tags.Key(s.timeColumn()): true}
	add := func(more ...string) {
		for _, name := range more {
			if !seen[tags.Key(name)] {
				names, seen[tags.Key(name)] = append(names, tags.Clean(name)), true
			}
		}
	}
	for _, c := range l.Columns {
		add(c.Name)
	}
	add(b.names...)
	add(s.Cumulative...)
	add(s.declared...)
	return names
}

// texts returns the columns that identify something, so that 007 is not 7.
func (s *stream) texts() []string {
	names := []string{s.ID}
	for _, lookup := range s.Lookup {
		names = append(names, lookup.Key)
	}
	return names
}

func (s *stream) isText(name string) bool {
	return slices.ContainsFunc(s.texts(), func(text string) bool { return sameName(text, name) })
}

// date reads each row's time. Without a column for it, a row that lacks one is dated on arrival.
func (s *stream) date(r *typedRows, l *layout) error {
	name := s.timeColumn()
	_, settings := settingsOf(s.Columns, name)
	settings.Type = tags.Time
	decision, err := r.decide(name, settings, l.Time)
	if err != nil {
		return err
	}
	l.Time = decision.Reading
	times, err := r.parse(column{Name: name, Slots: []slot{{}}}, cells.Decision{Reading: decision.Reading, Declared: true}, s.zone)
	if err != nil {
		return err
	}
	now := s.now()
	earliest, latest := int64(0), now.Add(maxAhead).UnixMicro()
	if s.Keep > 0 {
		earliest = s.firstDay(now).Start(s.zone).UnixMicro()
	}
	r.times = make([]int64, len(r.rows))
	for row, at := range times.wholes {
		switch r.times[row] = at.Value; {
		case !at.Set && s.Time == "":
			r.times[row] = r.rows[row].arrived.UnixMicro()
		case !at.Set:
			r.reject(row, name+" is missing")
		case at.Value > latest:
			r.reject(row, name+" is more than a day in the future")
		case at.Value < earliest:
			r.reject(row, name+" is before "+time.UnixMicro(earliest).In(s.zone).Format(time.DateOnly)+", the first day that is kept")
		}
	}
	return nil
}

// firstDay returns the oldest day that has not expired.
func (s *stream) firstDay(now time.Time) tags.Date {
	return tags.DateOf(now.In(s.zone)) - tags.Date(time.Duration(s.Keep)/fullDay)
}

// identify gives each row what, with its key and time, makes it the same row as
// another: its id, or else its counters' readings, or else its delivery.
func (s *stream) identify(r *typedRows) {
	r.ids = make([]uint64, len(r.rows))
	counters := r.counters()
	slices.SortFunc(counters, func(a, b *values) int { return cmp.Compare(tags.Key(a.Name), tags.Key(b.Name)) })
	given := r.column(s.ID)
	var readings []byte
	for row := range r.rows {
		readings = readings[:0]
		for _, counter := range counters {
			// As a float, a reading is the same whatever its decimal places.
			if reading := counter.wholes[row]; reading.Set {
				readings = append(readings, counter.Name...)
				readings = binary.AppendUvarint(readings, math.Float64bits(float64(reading.Value)/math.Pow10(counter.Slots[0].Scale)))
			}
		}
		switch id := tags.Clean(given[row]); {
		case id != "":
			r.ids[row] = xxhash.Sum64String(id)
		case len(readings) > 0:
			r.ids[row] = xxhash.Sum64(readings)
		default:
			r.ids[row] = r.rows[row].id
		}
	}
}

func (r *typedRows) counters() (counters []*values) {
	for _, c := range r.columns {
		if c.Slots[0].Counter {
			counters = append(counters, c)
		}
	}
	return counters
}

// input returns some rows as the table stores them, with days in the given zone.
func (r *typedRows) input(rows []int, zone *time.Location) proto.Input {
	days := make(proto.ColInt32, len(rows))
	for i, row := range rows {
		days[i] = int32(tags.DateOf(time.UnixMicro(r.times[row]).In(zone)))
	}
	input := proto.Input{
		{Name: generation.DayColumn, Data: days},
		{Name: keyColumn, Data: pick(new(proto.ColStr), r.keys, rows)},
		{Name: timeColumn, Data: pick(new(proto.ColInt64), r.times, rows)},
		{Name: idColumn, Data: pick(new(proto.ColUInt64), r.ids, rows)},
	}
	for _, c := range r.columns {
		input = append(input, c.input(rows))
	}
	return input
}
