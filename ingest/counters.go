package ingest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/ingest/differencer"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
)

// maxTrails bounds the keys that a counter remembers. One that is forgotten has its history read again.
const maxTrails = 2_000_000

// trail is what spares the next reading of a key from reading all its earlier ones.
type trail struct {
	last   differencer.Reading
	plain  int   // changes in a row, as differencer.Settled counts them
	anchor int64 // the time from which the differencer can start again
}

// reading is a counter's value in a new row or a stored one.
type reading struct {
	differencer.Reading
	id     uint64
	row    int   // in the batch; -1 if stored
	stored int64 // its increase; -1 for none
}

// correction is a stored row whose increase later readings have changed.
type correction struct {
	key            string
	time, increase int64
	id             uint64
}

// tally works out one counter's increases for a batch.
type tally struct {
	trails      map[string]trail
	increases   []proto.Nullable[int64] // by row
	corrections []correction
}

// difference finds the increases of the rows, and of the stored rows that they bear on.
func (s *stream) difference(ctx context.Context, db *clickhouse.DB, r *typedRows, rows []int, counter *values) (*tally, error) {
	slot := counter.Slots[0].Name
	if s.trails[slot] == nil || len(s.trails[slot]) > maxTrails {
		s.trails[slot] = map[string]trail{}
	}
	t := &tally{trails: s.trails[slot], increases: make([]proto.Nullable[int64], len(r.rows))}
	byKey := map[string][]reading{}
	for _, row := range rows {
		if value := counter.wholes[row]; value.Set {
			byKey[r.keys[row]] = append(byKey[r.keys[row]], reading{differencer.Reading{Time: r.times[row], Value: value.Value}, r.ids[row], row, -1})
		}
	}
	var (
		keys  proto.ColStr
		since proto.ColInt64
	)
	for key, readings := range byKey {
		slices.SortFunc(readings, inOrder)
		known, ok := t.trails[key]
		switch {
		case !ok || readings[0].Time <= known.last.Time:
			known.anchor = math.MinInt64
		case t.extend(key, known, readings):
			delete(byKey, key)
			continue
		}
		t.trails[strings.Clone(key)] = known
		keys.Append(key)
		since.Append(known.anchor)
	}
	if len(byKey) == 0 {
		return t, nil
	}
	err := s.history(ctx, db, counter.column, keys, since, func(key string, stored []reading) {
		t.settle(key, append(stored, byKey[key]...))
		delete(byKey, key)
	})
	for key, readings := range byKey {
		t.settle(key, readings)
	}
	return t, err
}

func inOrder(a, b reading) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Value, b.Value), cmp.Compare(a.id, b.id))
}

// extend takes readings that merely carry on from a calm trail, and reports whether these do.
func (t *tally) extend(key string, known trail, readings []reading) bool {
	if known.plain < differencer.Calm {
		return false
	}
	for _, next := range readings {
		if next.Time == known.last.Time || !differencer.Plain(known.last.Value, next.Value) {
			return false
		}
		t.increases[next.row], known.last = proto.NewNullable(next.Value-known.last.Value), next.Reading
	}
	t.trails[strings.Clone(key)] = known
	return true
}

// settle differences a key's readings from its anchor on. Of two that are the same row, the later holds.
func (t *tally) settle(key string, readings []reading) {
	type identity struct {
		time int64
		id   uint64
	}
	latest := make(map[identity]int, len(readings))
	for _, r := range readings {
		latest[identity{r.Time, r.id}] = r.row
	}
	repeats := slices.Clone(readings)
	readings = slices.DeleteFunc(readings, func(r reading) bool { return latest[identity{r.Time, r.id}] != r.row })
	slices.SortFunc(readings, inOrder)
	series := make([]differencer.Reading, len(readings))
	for i, r := range readings {
		series[i] = r.Reading
	}
	known := t.trails[key]
	for i, increase := range differencer.Increases(series) {
		switch r := readings[i]; {
		case r.row >= 0:
			t.increases[r.row] = proto.NewNullable(increase)
		case r.stored != increase && r.Time > known.anchor:
			t.corrections = append(t.corrections, correction{key, r.Time, increase, r.id})
		}
	}
	for _, r := range repeats {
		if r.row >= 0 {
			t.increases[r.row] = t.increases[latest[identity{r.Time, r.id}]]
		}
	}
	anchor, plain := differencer.Settled(series)
	if anchor > 0 {
		known.anchor = series[anchor].Time
	}
	known.last, known.plain = series[len(series)-1], plain
	t.trails[strings.Clone(key)] = known
}

// history reads each key's stored readings from its own time on, a key at a time.
func (s *stream) history(ctx context.Context, db *clickhouse.DB, counter column, keys proto.ColStr, since proto.ColInt64, visit func(key string, stored []reading)) error {
	const microsPerDay = 86_400_000_000
	sql := fmt.Sprintf(`SELECT key, reinterpretAsUInt64(time), id, reinterpretAsUInt64(assumeNotNull(%s)), reinterpretAsUInt64(ifNull(%s, -1))
		FROM (SELECT * FROM %s FINAL WHERE %s >= %d AND key IN (SELECT wanted FROM %s)) AS stored
		JOIN %[6]s ON key = wanted WHERE time >= since AND isNotNull(%[1]s) ORDER BY key`,
		counter.valueSQL(""), counter.valueSQL(increaseSuffix), s.table, generation.DayColumn, slices.Min(since)/microsPerDay-1, clickhouse.Sent)
	var (
		key    string
		stored []reading
	)
	err := db.ReadWith(ctx, sql, proto.Input{{Name: "wanted", Data: &keys}, {Name: "since", Data: since}}, func(block []vector.Vector) error {
		for i, at := range block[1].U64 {
			if next := block[0].Text(i); string(next) != key {
				if len(stored) > 0 {
					visit(key, stored)
				}
				key, stored = string(next), stored[:0]
			}
			stored = append(stored, reading{differencer.Reading{Time: int64(at), Value: int64(block[3].U64[i])}, block[2].U64[i], -1, int64(block[4].U64[i])})
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("read earlier readings of %s: %w", counter.Name, err)
	}
	if len(stored) > 0 {
		visit(key, stored)
	}
	return nil
}

// correct writes stored rows again, with other increases.
func (s *stream) correct(ctx context.Context, db *clickhouse.DB, counter column, corrections []correction, revision uint64) error {
	if len(corrections) == 0 {
		return nil
	}
	var (
		keys             proto.ColStr
		times, increases proto.ColInt64
		ids              proto.ColUInt64
	)
	for _, c := range corrections {
		keys.Append(c.key)
		times, increases, ids = append(times, c.time), append(increases, c.increase), append(ids, c.id)
	}
	sql := fmt.Sprintf(`INSERT INTO %s SELECT stored.* REPLACE (increase AS %s, %d AS revision)
		FROM (SELECT * FROM %[1]s FINAL WHERE (key, time) IN (SELECT wanted, at FROM %[4]s)) AS stored
		JOIN %[4]s ON key = wanted AND time = at AND id = which`, s.table, counter.Slots[0].Name+increaseSuffix, revision, clickhouse.Sent)
	sent := proto.Input{{Name: "wanted", Data: &keys}, {Name: "at", Data: times}, {Name: "which", Data: ids}, {Name: "increase", Data: increases}}
	if err := db.ReadWith(ctx, sql, sent, func([]vector.Vector) error { return nil }); err != nil {
		return fmt.Errorf("correct earlier increases of %s: %w", counter.Name, err)
	}
	return nil
}
