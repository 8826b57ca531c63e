package widetable

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/daystore"
)

// cut is the days in which a new restatement takes stored rows away.
type cut struct{ first, last tags.Date }

// findRestatements tells, of each new export, whether it adds to the earlier
// ones or tells their story again, as a full or a rolling export does.
func (l *eventLoad) findRestatements(ctx context.Context, load *generation.EventLoad) (cuts []cut, err error) {
	if !l.source.accumulates() || l.source.History == historyAdd {
		return nil, nil
	}
	// Spans are in the time column's units, so they hold only while it reads alike.
	dated := l.dated()
	stand := l.before.Name != "" && l.Previous.Zone.String() == l.Zone.String() && (dated == nil || dated.was.Type == dated.Type && dated.Name == l.before.Time)
	if stand {
		load.Restated = slices.Clone(l.before.Loaded.Restated)
	}
	var exports []tags.Date
	for _, file := range l.in.files {
		if file.read && file.Loaded > 0 && (file.changed || !stand || l.source.History != l.before.Loaded.History) {
			exports = append(exports, file.Export)
		}
	}
	for _, export := range slices.Compact(slices.Sorted(slices.Values(exports))) {
		span, days, err := l.restates(ctx, export, load.Restated)
		if err != nil {
			return nil, fmt.Errorf("compare the export of %s with earlier ones: %w", export, err)
		}
		if span != nil {
			covered := func(r generation.Restatement) bool {
				return r.Export <= export && r.Since >= span.Since && r.From >= span.From && r.To <= span.To
			}
			load.Restated, cuts = append(slices.DeleteFunc(load.Restated, covered), *span), append(cuts, days)
		}
	}
	return cuts, nil
}

// restates returns the span that an export covers, if it repeats most of the rows that the latest earlier ones have there.
func (l *eventLoad) restates(ctx context.Context, export tags.Date, restated []generation.Restatement) (*generation.Restatement, cut, error) {
	days := cut{latest, earliest}
	own := l.in.ids(func(f *intakeFile) bool {
		if f.Export == export && f.Loaded > 0 {
			days = cut{min(days.first, f.First), max(days.last, f.Last)}
		}
		return f.Export == export
	})
	earlier := l.in.ids(func(f *intakeFile) bool {
		return f.Export < export && (f.Kept > 0 || f.read && f.Loaded > 0) && f.First <= days.last && f.Last >= days.first
	})
	span := &generation.Restatement{Export: export, From: l.firstMoment(days.first), To: l.firstMoment(days.last+1) - 1}
	if l.source.History == historyReplace {
		return span, days, nil
	}
	if len(earlier) == 0 {
		return nil, days, nil
	}
	// A rolling export may begin in the middle of a day.
	rows := l.rowsSQL(daystore.Where(l.before.Days, func(day tags.Date) bool { return days.first <= day && day <= days.last }), restated)
	isOwn, isEarlier := among(generation.FileColumn, own), among(generation.FileColumn, earlier)
	query := fmt.Sprintf("SELECT toInt64(ifNull(min(%s), 0)), toInt64(ifNull(max(%[1]s), 0)) FROM %s WHERE %s", l.momentSQL(), rows, isOwn)
	if err := l.db.Row(ctx, query, &span.From, &span.To); err != nil {
		return nil, days, err
	}
	overlaps, err := l.overlaps(ctx, rows, isOwn, isEarlier, span)
	if err != nil {
		return nil, days, err
	}
	// An export that is sent again may hold late rows of days whose other rows it never had.
	first := slices.IndexFunc(overlaps, overlap.restated)
	if first < 0 || !sumOf(overlaps[first:]).restated() {
		span, first = nil, len(overlaps)
	} else if first > 0 {
		span.Since = overlaps[first].export
	}
	if repeated := sumOf(overlaps[:first]).repeated; repeated > 0 {
		l.warn("%s: the export for %s was added to the earlier ones, though %d of its rows are in them too; set `history` to add or replace", l.source.Name, export, repeated)
	}
	return span, days, nil
}

// overlap is the rows that an earlier export has in a new one's span, and how many of them the new one repeats.
type overlap struct {
	export        tags.Date
	had, repeated uint64
}

func (o overlap) restated() bool { return o.repeated*2 > o.had }

func sumOf(overlaps []overlap) (sum overlap) {
	for _, o := range overlaps {
		sum.had, sum.repeated = sum.had+o.had, sum.repeated+o.repeated
	}
	return sum
}

// overlaps compares a new export with each earlier one that has rows in its span, oldest first.
func (l *eventLoad) overlaps(ctx context.Context, rows, isOwn, isEarlier string, span *generation.Restatement) ([]overlap, error) {
	values := slices.DeleteFunc(l.stored(), func(c *eventColumn) bool { return c.Folder && c != l.dated() })
	query := fmt.Sprintf(`SELECT toUInt64(holder), count(), countIf(nth <= has)
		FROM (SELECT groupArrayIf(%s, %s) AS holders, countIf(%s) AS has FROM %s WHERE %s BETWEEN %d AND %d GROUP BY %s)
		ARRAY JOIN holders AS holder, arrayEnumerateUniq(holders) AS nth GROUP BY holder`,
		generation.FileColumn, isEarlier, isOwn, rows, l.momentSQL(), span.From, span.To, hashSQL(values))
	byFile := map[uint64]overlap{}
	err := l.db.Read(ctx, query, func(block []vector.Vector) error {
		for row, file := range block[0].U64 {
			byFile[file] = overlap{had: block[1].U64[row], repeated: block[2].U64[row]}
		}
		return nil
	})
	byExport := map[tags.Date][]overlap{}
	for _, file := range l.in.files {
		if found, ok := byFile[uint64(file.ID)]; ok {
			byExport[file.Export] = append(byExport[file.Export], found)
		}
	}
	var overlaps []overlap
	for _, export := range slices.Sorted(maps.Keys(byExport)) {
		sum := sumOf(byExport[export])
		overlaps = append(overlaps, overlap{export, sum.had, sum.repeated})
	}
	return overlaps, err
}

// momentSQL is what a restatement's span is of.
func (l *eventLoad) momentSQL() string {
	if dated := l.dated(); dated != nil {
		return dated.sql()
	}
	return generation.DayColumn
}

func (l *eventLoad) firstMoment(day tags.Date) int64 {
	if dated := l.dated(); dated != nil && dated.Type == tags.Time {
		return day.Start(l.Zone).UnixMicro()
	}
	return int64(day)
}

// restatedSQL returns a condition that holds for the rows that a later export has restated.
func (l *eventLoad) restatedSQL(restated []generation.Restatement) string {
	conditions := []string{"0"}
	for _, r := range restated {
		applied := slices.Contains(l.before.Loaded.Restated, r)
		earlier := l.in.ids(func(f *intakeFile) bool {
			return r.Since <= f.Export && f.Export < r.Export && (f.read || f.Kept > 0 && !applied)
		})
		if len(earlier) > 0 {
			conditions = append(conditions, fmt.Sprintf("%s AND ifNull(%s BETWEEN %d AND %d, 0)", among(generation.FileColumn, earlier), l.momentSQL(), r.From, r.To))
		}
	}
	return strings.Join(conditions, " OR ")
}
