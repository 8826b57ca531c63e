package rollup

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// A partition holds 2^chunkBits days, since a query pays for each that it opens.
const chunkBits = 4

// chunk is one partition of a rollup, and how to come by its days.
type chunk struct {
	rollup, from *Rollup // from is an earlier generation's, or nil
	id           int

	kept, patched, computed []tags.Date
	stale                   []uint64 // the cellHash of each cell of the patched days that is to be computed
	whole                   bool     // from's partition will do as it is
}

func chunkOf(day tags.Date) int { return int(day) >> chunkBits }

// urgency puts first what takes no time, and then the days that are most asked about.
func (c chunk) urgency() int {
	if c.whole {
		return math.MaxInt32
	}
	return c.id
}

// cellHash stands for a day and a place. Two that collide are merely computed together.
func cellHash(place string) string {
	return fmt.Sprintf("(%s + intHash64(toUInt32(%s)))", place, generation.DayColumn)
}

func (r *Rollup) createSQL(table string) string {
	columns := sqltext.Join(r.columns, func(c column) string { return c.name + " " + c.kind + " CODEC(ZSTD(1))" })
	return fmt.Sprintf(`CREATE TABLE IF NOT EXISTS %s (%s, %s UInt32 CODEC(Delta, LZ4)) ENGINE = MergeTree
		PARTITION BY bitShiftRight(toInt64(%s) + 4294967296, %d) ORDER BY (%[4]s, %[3]s)
		SETTINGS old_parts_lifetime = 10, ratio_of_defaults_for_sparse_serialization = 1, index_granularity_bytes = 104857600 %[6]s`,
		table, columns, cellColumn, generation.DayColumn, chunkBits, r.outline.sql())
}

// prepare makes a rollup's table, and plans the chunks that it lacks.
func (s site) prepare(ctx context.Context, gen *generation.Generation, r *Rollup, earlier []*Rollup) (lacking []chunk, err error) {
	if r.mapping != nil {
		if err := s.createMapping(ctx, gen, r.mapping); err != nil {
			return nil, err
		}
	}
	if err := s.db.Exec(ctx, r.createSQL(r.table)); err != nil {
		return nil, err
	}
	if r.cells, err = s.readyDays(ctx, r); err != nil || len(r.cells) == len(r.source.Days) {
		return nil, err
	}
	var (
		from *Rollup
		same map[tags.Date]bool
	)
	for _, other := range earlier {
		if days := r.sameDays(other); len(days) > len(same) {
			from, same = other, days
		}
	}
	stale, err := s.staleCells(ctx, gen, r, from, slices.Collect(maps.Keys(same)))
	if err != nil {
		return nil, err
	}
	chunks, incomplete := map[int]chunk{}, map[int]bool{}
	for _, day := range r.source.Days {
		id := chunkOf(day.Day)
		c := chunks[id]
		switch c.rollup, c.from, c.id = r, from, id; {
		case !same[day.Day]:
			c.computed = append(c.computed, day.Day)
		case len(stale[day.Day]) > 0:
			c.patched, c.stale = append(c.patched, day.Day), append(c.stale, stale[day.Day]...)
		default:
			c.kept = append(c.kept, day.Day)
		}
		chunks[id], incomplete[id] = c, incomplete[id] || r.cells[day.Day] == 0
	}
	for id, c := range chunks {
		// The earlier partition may have days that have expired since.
		c.whole = len(c.computed)+len(c.patched) == 0 && !slices.ContainsFunc(from.source.Days, func(day generation.EventDay) bool {
			return chunkOf(day.Day) == id && !same[day.Day]
		})
		if incomplete[id] {
			lacking = append(lacking, c)
		}
	}
	return lacking, nil
}

// sameDays returns the days that another generation's rollup has, summed up from the same rows.
func (r *Rollup) sameDays(other *Rollup) map[tags.Date]bool {
	if other.shape != r.shape {
		return nil
	}
	had, same := map[generation.EventDay]bool{}, map[tags.Date]bool{}
	for _, day := range other.source.Days {
		had[day] = other.cells[day.Day] > 0
	}
	for _, day := range r.source.Days {
		if had[day] {
			same[day.Day] = true
		}
	}
	return same
}

// staleCells finds, by day, the cells that a product with rows on that day has
// left or joined since an earlier rollup. New and withdrawn products move from
// and to the place of unknown ones.
func (s site) staleCells(ctx context.Context, gen *generation.Generation, r, from *Rollup, days []tags.Date) (map[tags.Date][]uint64, error) {
	if r.mapping == nil || len(days) == 0 {
		return nil, nil
	}
	moved := scratch(gen)
	defer s.drop(ctx, moved)
	// Each side is read through the other's dictionary, which is quicker than a join.
	err := s.db.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s ENGINE = Memory AS
		SELECT %s FROM %s WHERE %s != %s UNION DISTINCT SELECT %[2]s FROM %[6]s WHERE %[4]s != %[7]s`,
		moved, generation.NumberColumn, r.mapping.table, PlaceColumn, from.mapping.placeSQL(), from.mapping.table, r.mapping.placeSQL()))
	if err != nil {
		return nil, fmt.Errorf("find the products that moved: %w", err)
	}
	var (
		day   int32
		cells []uint64
	)
	stale := map[tags.Date][]uint64{}
	err = s.db.Each(ctx, fmt.Sprintf("SELECT %s, groupUniqArrayArray([%s, %s]) FROM %s WHERE %s AND %s IN %s GROUP BY %[1]s",
		generation.DayColumn, cellHash(from.mapping.placeSQL()), cellHash(r.mapping.placeSQL()), r.source.From, among(days), generation.NumberColumn, moved), func() error {
		stale[tags.Date(day)], cells = cells, nil
		return nil
	}, &day, &cells)
	if err != nil {
		return nil, fmt.Errorf("find the rows of the products that moved: %w", err)
	}
	return stale, nil
}

// fill puts a chunk in place, in one step. Any server would make the same cells, in the same order.
func (s site) fill(ctx context.Context, gen *generation.Generation, c chunk) error {
	r := c.rollup
	replaceFrom := func(table string) error {
		return s.db.Exec(ctx, fmt.Sprintf("ALTER TABLE %s REPLACE PARTITION %d FROM %s", r.table, c.id+1<<(32-chunkBits), table))
	}
	if c.whole {
		return replaceFrom(c.from.table)
	}
	isStale := func(place string) string {
		return fmt.Sprintf("%s AND %s IN (%s)", among(c.patched), cellHash(place), sqltext.Join(c.stale, func(hash uint64) string { return fmt.Sprint(hash) }))
	}
	var parts []string
	if len(c.kept) > 0 {
		parts = append(parts, c.from.readSQL(among(c.kept)))
	}
	if len(c.patched) > 0 {
		parts = append(parts, c.from.readSQL(among(c.patched)+" AND NOT ("+isStale(PlaceColumn)+")"), r.summariseSQL(isStale(r.mapping.placeSQL())))
	}
	if len(c.computed) > 0 {
		parts = append(parts, r.summariseSQL(among(c.computed)))
	}
	order := []string{PlaceColumn}
	for _, name := range r.outline.Columns {
		order = append(order, r.dimensions[r.source.Columns.Lookup(name)].Storage.Column)
	}
	draft := scratch(gen)
	defer s.drop(ctx, draft)
	for _, statement := range []string{
		r.createSQL(draft),
		fmt.Sprintf("INSERT INTO %s SELECT *, row_number() OVER (PARTITION BY %s ORDER BY %s) - 1 FROM (%s)",
			draft, generation.DayColumn, strings.Join(order, ", "), strings.Join(parts, " UNION ALL ")),
	} {
		if err := s.db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return replaceFrom(draft)
}
