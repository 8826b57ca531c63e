package widetable

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/daystore"
)

// How the partials of a distinct count are put together: sets of visitors' numbers, or of any other values.
const (
	mergeNumbers = "groupBitmapMergeState"
	mergeValues  = "groupUniqArrayArray"
)

// partial is what a product's rows of one day add to a feature.
type partial struct {
	*column        // an aggregate over the rows
	fn      string // by which partials are put together
}

// merge puts together the partials, stored under a name, of the days that meet a condition.
func (p partial) merge(name, days string) string {
	switch {
	case p.fn == mergeNumbers, p.fn == mergeValues:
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
	return &rollup{[]partial{{newColumn("", tags.Int, 0, "toNullable(toInt64(count()))"), fnSum}}}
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
	if l.source.Per != "" {
		if err := groupByPer(rows, features, l.source.Per); err != nil {
			return nil, err
		}
	}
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
	blanks, err := l.findBlanks(compute)
	if err != nil {
		return nil, err
	}
	daily, err := l.rollUp(ctx, r, rows.key, events)
	if err != nil {
		return nil, fmt.Errorf("sum up each day: %w", err)
	}
	events.Loaded.Daily = daily
	query := fmt.Sprintf("SELECT %s FROM %s GROUP BY key", strings.Join(rolled, ", "), daystore.From(daily.Table, daily.Days))
	if len(raw) > 1 {
		rows.from = daystore.From(events.Loaded.Table, daystore.Where(events.Days, func(day tags.Date) bool { return day >= rawSince }))
		query = fmt.Sprintf("SELECT * FROM (%s) AS rolled LEFT ANY JOIN (%s GROUP BY %s) AS raw USING (%[3]s)", query, rows.query(strings.Join(raw, ", ")), keyAlias)
	}
	if features.from, err = l.materialise(ctx, "features", query); err != nil {
		return nil, fmt.Errorf("compute features: %w", err)
	}
	var blank string
	return features, l.db.Each(ctx, fmt.Sprintf("SELECT arrayJoin(arrayFilter(notEmpty, [%s])) FROM %s", blanks, features.from), func() error {
		feature := l.source.Features[blank]
		l.warn("%s: column %s has no value in any row, so feature %s has nothing to go by; check the export", l.source.Name, feature.Of, blank)
		return nil
	}, &blank)
}

// findBlanks returns a list of aggregates over the features' table. Each is a
// feature's name if there are rows and none has its column, and else empty.
func (l *eventLoad) findBlanks(compute func(Feature) (*column, error)) (string, error) {
	counts, tests := map[Feature]string{}, []string{"any('')"}
	for _, name := range slices.Sorted(maps.Keys(l.source.Features)) {
		feature := l.source.Features[name]
		if feature.Fn == fnCount { // how often a column is filled is a fair question
			continue
		}
		if !l.usesLookup(Feature{Of: feature.Of}) {
			feature.Window = 0
		}
		all, filled := Feature{Fn: fnCount, Window: feature.Window}, Feature{Fn: fnCount, Of: feature.Of, Window: feature.Window}
		for _, count := range []Feature{all, filled} {
			if counts[count] != "" {
				continue
			}
			c, err := compute(count)
			if err != nil {
				return "", err
			}
			counts[count] = "ifNull(sum(" + c.sql() + "), 0)"
		}
		tests = append(tests, fmt.Sprintf("if(%s > 0 AND %s = 0, %s, '')", counts[all], counts[filled], sqltext.String(name)))
	}
	return strings.Join(tests, ", "), nil
}

// rollsUp reports whether a feature comes from the rollup. With a window, the
// rows are no more than the days' sets would be, and a new lookup costs nothing.
func (l *eventLoad) rollsUp(feature Feature) bool {
	return !usesToday(feature.Where) && (feature.Window == 0 || feature.Fn != fnDistinct && !l.usesLookup(feature))
}

func (l *eventLoad) usesLookup(feature Feature) bool {
	return slices.ContainsFunc(feature.inputs(), func(name string) bool {
		_, err := l.findStored("", name)
		return err != nil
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
	case fnDistinct:
		return l.distinctFromRollup(r, rows, feature, days)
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

// distinctFromRollup counts the values in the union of the days' sets.
func (l *eventLoad) distinctFromRollup(r *rollup, rows *table, feature Feature, days string) (string, error) {
	cond, err := l.compile(rows, feature.Where)
	if err != nil {
		return "", err
	}
	of := rows.lookup(feature.Of)
	gather, merge, size, values := "groupUniqArray", mergeValues, "length", of.sql()
	if numbers := rows.visitors[of.Name]; numbers != "" {
		gather, merge, size, values = "groupBitmapState", mergeNumbers, "bitmapCardinality", numbers
	} else if of.Type == tags.List {
		gather = mergeValues
	}
	set := newColumn("", tags.Int, 0, fmt.Sprintf("%sIf(%s, ifNull(%s, 0))", gather, values, tosql.Where(rule.All(cond, rule.Present{Tag: &of.Tag}))))
	return fmt.Sprintf("toNullable(%s(%s))", size, r.over(partial{set, merge}, days)), nil
}
