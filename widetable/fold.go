package widetable

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/daystore"
)

// fewestApart is how many of the latest days the rollup keeps apart in any case.
const fewestApart = 7

// folding brings a source's rollup up to date. The days that have left every
// window are folded into a running total, one row a key, under the day earliest.
type folding struct {
	*eventLoad
	partials []partial
	key      string
	events   *generation.Events
	was, now generation.DailyRollup
}

// rollUp reads the rows of the days that changed, so that its work does not grow with history.
func (l *eventLoad) rollUp(ctx context.Context, r *rollup, key string, events *generation.Events) (generation.DailyRollup, error) {
	f := &folding{eventLoad: l, partials: r.partials, key: key, events: events, was: l.before.Loaded.Daily}
	f.now = generation.DailyRollup{Table: f.was.Table, Shape: f.shape(), Revised: f.was.Revised}
	f.now.Folded = f.foldBefore()
	changed := changedDays(l.before.Days, events.Days)
	var err error
	usable := f.now.Shape == f.was.Shape && f.now.Folded >= f.was.Folded
	if usable {
		usable, err = daystore.Intact(ctx, l.db, f.was.Table, f.was.Days)
	}
	var amends []string
	if usable && err == nil {
		amends, usable, err = f.amendTotal(ctx, changed)
	}
	switch {
	case err != nil:
	case usable:
		err = f.carryOn(ctx, changed, amends)
	default:
		err = f.startAnew(ctx)
	}
	return f.now, err
}

// shape stands for all that the rollup's rows depend on besides the source's.
func (f *folding) shape() string {
	sql := f.key + f.partialsSQL()
	for _, d := range f.dictionaries {
		sql = strings.ReplaceAll(sql, f.db.Database()+"."+d.name, d.version)
	}
	return hashOf(f.events.Loaded.Table, sql, f.source.Keep > 0)
}

func (f *folding) partialsSQL() string {
	named := make([]string, len(f.partials))
	for i, p := range f.partials {
		named[i] = p.sql() + " AS " + partialName(i)
	}
	return strings.Join(named, ", ")
}

// foldBefore returns the day before which no days need be apart.
func (f *folding) foldBefore() tags.Date {
	if f.source.Time == "" {
		return earliest
	}
	reach := tags.Date(fewestApart)
	if f.now.Revised {
		reach = recheckDays
	}
	for feature := range maps.Values(f.source.Features) {
		reach = max(reach, feature.Window.days())
	}
	return f.Day - reach
}

func (f *folding) foldedDaySQL() string {
	return fmt.Sprintf("toInt32(if(%s < %d, %d, %[1]s))", generation.DayColumn, int32(f.now.Folded), int32(earliest))
}

// summed returns the rollup's rows for those of some days' rows that meet a condition.
func (f *folding) summed(days []daystore.Day, where string) string {
	return fmt.Sprintf("SELECT %s, %s, %s FROM %s WHERE %s GROUP BY 1, 2", f.foldedDaySQL(), f.key, f.partialsSQL(), daystore.From(f.events.Loaded.Table, days), where)
}

// amendTotal returns the rows that bring the running total up to date with the
// folded days that have changed. That works for days that have only gained
// new files' rows, or have expired.
func (f *folding) amendTotal(ctx context.Context, changed map[tags.Date]bool) (amends []string, possible bool, err error) {
	expired := daystore.Where(f.before.Days, func(day tags.Date) bool { return day < min(f.was.Folded, f.since) })
	if len(expired) > 0 {
		// Every feature of such a source has a window, so of the total only the count and the newest time are read.
		amends = append(amends, fmt.Sprintf("SELECT * REPLACE (-%s AS %[1]s) FROM (%s)", partialName(0), f.summed(expired, "1")))
	}
	late := func(day tags.Date) bool { return changed[day] && f.since <= day && day < f.was.Folded }
	before, now := daystore.Where(f.before.Days, late), daystore.Where(f.events.Days, late)
	if len(before)+len(now) == 0 {
		return amends, true, nil
	}
	var rows, sum uint64
	isNew := fmt.Sprintf("%s >= %d", generation.FileColumn, f.before.Loaded.NextFile)
	query := fmt.Sprintf("SELECT count(), toUInt64(sum(%s)) FROM %s WHERE NOT %s", hashSQL(f.stored(), generation.FileColumn), daystore.From(f.events.Loaded.Table, now), isNew)
	if err := f.db.Row(ctx, query, &rows, &sum); err != nil {
		return nil, false, err
	}
	for _, day := range before {
		rows, sum = rows-day.Rows, sum-day.Sum
	}
	if rows != 0 || sum != 0 {
		f.now.Revised = true // as with a rolling export, it will happen again
		f.now.Folded = f.foldBefore()
		return nil, false, nil
	}
	return append(amends, f.summed(now, isNew)), true, nil
}

func (f *folding) carryOn(ctx context.Context, changed map[tags.Date]bool, amends []string) error {
	fresh := daystore.Where(f.events.Days, func(day tags.Date) bool { return changed[day] && day >= f.was.Folded })
	f.now.Days = daystore.Where(f.was.Days, func(day tags.Date) bool { return !changed[day] })
	query := f.summed(fresh, "1")
	folds := func(day daystore.Day) bool { return day.Day != earliest && day.Day < f.now.Folded }
	if len(amends) > 0 || slices.ContainsFunc(slices.Concat(f.now.Days, fresh), folds) {
		leaving := daystore.From(f.was.Table, daystore.Where(f.now.Days, func(day tags.Date) bool { return day < f.now.Folded }))
		f.now.Days = daystore.Where(f.now.Days, func(day tags.Date) bool { return day >= f.now.Folded })
		names, merged := make([]string, len(f.partials)), make([]string, len(f.partials))
		for i, p := range f.partials {
			names[i], merged[i] = partialName(i), p.merge(partialName(i), "1")
		}
		query = fmt.Sprintf("SELECT %s, key, %s FROM (SELECT %s, key, %s FROM %s UNION ALL %s) GROUP BY 1, 2 HAVING sum(%s) > 0",
			f.foldedDaySQL(), strings.Join(merged, ", "), generation.DayColumn, strings.Join(names, ", "), leaving,
			strings.Join(append(amends, query), " UNION ALL "), partialName(0))
	} else if len(fresh) == 0 {
		return nil
	}
	written, err := daystore.Write(ctx, f.db, f.now.Table, f.Names.Build, query)
	f.now.Days = daystore.Sort(append(f.now.Days, written...))
	return err
}

// startAnew makes another table, from all the stored rows.
func (f *folding) startAnew(ctx context.Context) error {
	var types []string
	var name, chType string
	describing := clickhouse.WithSettings(ctx, clickhouse.Settings{"describe_compact_output": 1})
	err := f.db.Each(describing, "DESCRIBE ("+f.summed(nil, "1")+")", func() error { types = append(types, chType); return nil }, &name, &chType)
	if err != nil {
		return err
	}
	definitions := []string{"key String"}
	for i, chType := range types[2:] {
		definitions = append(definitions, partialName(i)+" "+chType)
	}
	f.now.Table = daystore.Name(f.Names, f.serial.Add(1))
	if err := daystore.Create(ctx, f.db, f.now.Table, definitions, nil); err != nil {
		return err
	}
	f.now.Days, err = daystore.Write(ctx, f.db, f.now.Table, f.Names.Build, f.summed(f.events.Days, "1"))
	return err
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
