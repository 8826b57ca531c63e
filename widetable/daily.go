package widetable

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/daystore"
)

// partial is what a product's rows of one day add to a feature.
type partial struct {
	*column        // an aggregate over the rows
	fn      string // by which partials are put together
}

// merge puts together the partials, stored under a name, of the days that meet a condition.
func (p partial) merge(name, days string) string {
	switch {
	case p.fn == fnSum && p.Type == tags.Float:
		return fmt.Sprintf("sumKahanIf(%s, %s)", name, days)
	case p.Type == tags.String:
		days += " AND notEmpty(" + name + ")"
	}
	return fmt.Sprintf("%sIf(%s, %s)", p.fn, name, days)
}

// rollup gathers the partials that a source's features need. Features that differ only in their window share them.
type rollup struct{ partials []partial }

func newRollup() *rollup {
	return &rollup{[]partial{{newColumn("", tags.Int, 0, "toNullable(count())"), fnSum}}}
}

func partialName(i int) string { return fmt.Sprintf("p%d", i) }

// over returns an aggregate over the rollup, for a partial over the days that meet a condition.
func (r *rollup) over(p partial, days string) string {
	i := slices.IndexFunc(r.partials, func(other partial) bool { return other.sql() == p.sql() })
	if i < 0 {
		i, r.partials = len(r.partials), append(r.partials, p)
	}
	return p.merge(partialName(i), days)
}

// computeFeatures sums up each key's rows: from the rollup where days can be put
// together, and else from the rows of the feature's window.
func (l *eventLoad) computeFeatures(ctx context.Context, rows *table, events *generation.Events) (*table, error) {
	features, r := &table{name: rows.name, files: l.in.current, key: keyAlias}, newRollup()
	rollupKey := rows.key
	if l.source.Per != "" {
		if err := groupByPer(rows, features, l.source.Per); err != nil {
			return nil, err
		}
	}
	// A lookup may put a row under another value of per at any time.
	settled := l.rollsUp(Feature{})
	rolled := []string{"key AS " + keyAlias, "assumeNotNull(sum(" + partialName(0) + ")) AS " + rowsColumn}
	raw, rawSince := []string{rows.key + " AS " + keyAlias}, l.Day
	compute := func(feature Feature) (*column, error) {
		c, err := l.aggregate(rows, l.source, feature)
		if err != nil {
			return nil, err
		}
		if !l.rollsUp(feature) {
			c.Storage.Column, rawSince = l.alias(&raw, c.sql()), min(rawSince, l.windowStart(feature))
			return c, nil
		}
		merged, err := l.fromRollup(r, rows, feature)
		c.Storage.Column = l.alias(&rolled, merged)
		return c, err
	}
	for _, name := range slices.Sorted(maps.Keys(l.source.Features)) {
		c, err := compute(l.source.Features[name])
		if err != nil {
			return nil, fmt.Errorf("feature %s: %w", name, err)
		}
		c.Name = tags.Clean(name)
		features.columns = append(features.columns, c)
	}
	if l.source.Time != "" { // they count as of the newest row that they may have counted
		newest, err := compute(Feature{Fn: fnMax, Of: l.source.Time})
		if err != nil {
			return nil, err
		}
		features.time = fmt.Sprintf("ifNull(%s, %d)", l.instantOf(newest), math.MinInt64)
	}
	if settled {
		rollupKey = rows.key
	}
	daily, err := l.rollUp(ctx, r, rollupKey, events)
	if err != nil {
		return nil, fmt.Errorf("sum up each day: %w", err)
	}
	events.Loaded.Daily = daily
	query := fmt.Sprintf("SELECT %s FROM %s GROUP BY key", strings.Join(rolled, ", "), daystore.From(daily.Table, daily.Days))
	if !settled {
		query = fmt.Sprintf("%s GROUP BY %s", rows.query(strings.Join(raw, ", ")+", count() AS "+rowsColumn), keyAlias)
	} else if len(raw) > 1 {
		rows.from = daystore.From(events.Loaded.Table, daystore.Where(events.Days, func(day tags.Date) bool { return day >= rawSince }))
		query = fmt.Sprintf("SELECT * FROM (%s) AS rolled LEFT ANY JOIN (%s GROUP BY %s) AS raw USING (%[3]s)", query, rows.query(strings.Join(raw, ", ")), keyAlias)
	}
	if features.from, err = l.materialise(ctx, "features", query); err != nil {
		return nil, fmt.Errorf("compute features: %w", err)
	}
	return features, nil
}

// rollsUp reports whether what a day adds to a feature is settled once the day's rows are.
func (l *eventLoad) rollsUp(feature Feature) bool {
	return feature.Fn != fnDistinct && !usesToday(feature.Where) &&
		!slices.ContainsFunc(append(feature.inputs(), l.source.Per), func(name string) bool {
			_, err := l.findStored("", name)
			return name != "" && err != nil
		})
}

func (l *eventLoad) windowStart(feature Feature) tags.Date {
	if feature.Window == 0 {
		return earliest
	}
	return l.Day - feature.Window.days()
}

// fromRollup returns a feature as an aggregate over the rollup.
func (l *eventLoad) fromRollup(r *rollup, rows *table, feature Feature) (string, error) {
	days := "1"
	if l.source.Time != "" {
		days = fmt.Sprintf("%s BETWEEN %d AND %d", generation.DayColumn, int32(l.windowStart(feature)), int32(l.Day-1))
	}
	over := func(fn, merge string) (string, int, error) {
		feature.Fn = fn
		c, err := l.aggregate(rows, Source{}, feature)
		if err != nil {
			return "", 0, err
		}
		return r.over(partial{c, merge}, days), c.Scale, nil
	}
	switch feature.Fn {
	case fnCount:
		count, _, err := over(fnCount, fnSum)
		return count, err
	case fnAvg:
		sum, scale, err := over(fnSum, fnSum)
		if err != nil {
			return "", err
		}
		count, _, err := over(fnCount, fnSum)
		return meanSQL(sum, count, scale), err
	}
	merged, _, err := over(feature.Fn, feature.Fn)
	return merged, err
}

// foldBefore returns the day before which the rollup needs no days apart: those
// that no window reaches, and that late rows seldom do.
func (l *eventLoad) foldBefore() tags.Date {
	if l.source.Keep > 0 || l.source.Time == "" { // days that will expire must stay apart
		return earliest
	}
	reach := tags.Date(recheckDays)
	for feature := range maps.Values(l.source.Features) {
		reach = max(reach, feature.Window.days())
	}
	return l.Day - reach
}

// rollUp brings the rollup up to date. It reads the rows of the days that
// changed, and folds the days that have left every window into one, so that
// its work does not grow with history.
func (l *eventLoad) rollUp(ctx context.Context, r *rollup, key string, events *generation.Events) (generation.DailyRollup, error) {
	fromRows := sqltext.Join(r.partials, func(p partial) string { return p.sql() })
	was := l.before.Loaded.Daily
	daily := generation.DailyRollup{Table: was.Table, Shape: hashOf(events.Loaded.Table, key, fromRows), Folded: l.foldBefore()}
	changed := changedDays(l.before.Days, events.Days)
	usable := daily.Shape == was.Shape && daily.Folded >= was.Folded && !slices.ContainsFunc(slices.Collect(maps.Keys(changed)), func(day tags.Date) bool { return day < was.Folded })
	var err error
	if usable {
		if usable, err = daystore.Intact(ctx, l.db, was.Table, was.Days); err != nil {
			return daily, err
		}
	}
	folded := fmt.Sprintf("toInt32(if(%s < %d, %d, %[1]s))", generation.DayColumn, int32(daily.Folded), int32(earliest))
	summed := func(days []daystore.Day) string {
		return fmt.Sprintf("SELECT %s, %s, %s FROM %s GROUP BY 1, 2", folded, key, fromRows, daystore.From(events.Loaded.Table, days))
	}
	if !usable {
		daily.Table = daystore.Name(l.Names, l.serial.Add(1))
		if err := l.createRollup(ctx, daily.Table, summed(nil)); err != nil {
			return daily, err
		}
		daily.Days, err = daystore.Write(ctx, l.db, daily.Table, l.Names.Build, summed(events.Days))
		return daily, err
	}
	query := summed(daystore.Where(events.Days, func(day tags.Date) bool { return changed[day] }))
	daily.Days = daystore.Where(was.Days, func(day tags.Date) bool { return !changed[day] })
	folds := func(day daystore.Day) bool { return day.Day != earliest && day.Day < daily.Folded }
	if slices.ContainsFunc(daily.Days, folds) || slices.ContainsFunc(events.Days, func(d daystore.Day) bool { return changed[d.Day] && folds(d) }) {
		leaving := daystore.From(was.Table, daystore.Where(daily.Days, func(day tags.Date) bool { return day < daily.Folded }))
		daily.Days = daystore.Where(daily.Days, func(day tags.Date) bool { return day >= daily.Folded })
		names, merged := make([]string, len(r.partials)), make([]string, len(r.partials))
		for i, p := range r.partials {
			names[i], merged[i] = partialName(i), p.merge(partialName(i), "1")
		}
		query = fmt.Sprintf("SELECT %s, key, %s FROM (SELECT %s, key, %s FROM %s UNION ALL %s) GROUP BY 1, 2",
			folded, strings.Join(merged, ", "), generation.DayColumn, strings.Join(names, ", "), leaving, query)
	} else if len(changed) == 0 {
		return daily, nil
	}
	written, err := daystore.Write(ctx, l.db, daily.Table, l.Names.Build, query)
	daily.Days = daystore.Sort(append(daily.Days, written...))
	return daily, err
}

// createRollup makes a table for a query's day, key and partials.
func (l *eventLoad) createRollup(ctx context.Context, table, query string) error {
	var types []string
	var name, chType string
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"describe_compact_output": 1})
	if err := l.db.Each(ctx, "DESCRIBE ("+query+")", func() error { types = append(types, chType); return nil }, &name, &chType); err != nil {
		return err
	}
	definitions := []string{"key String"}
	for i, chType := range types[2:] {
		definitions = append(definitions, partialName(i)+" "+chType)
	}
	return daystore.Create(ctx, l.db, table, definitions, []string{"key"})
}

// changedDays returns the days that are not the same in both lists.
func changedDays(before, now []daystore.Day) map[tags.Date]bool {
	versions, changed := map[tags.Date]int64{}, map[tags.Date]bool{}
	for _, day := range before {
		versions[day.Day], changed[day.Day] = day.Version, true
	}
	for _, day := range now {
		if changed[day.Day] = true; versions[day.Day] == day.Version {
			delete(changed, day.Day)
		}
	}
	return changed
}
