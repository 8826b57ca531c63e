package widetable

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/daystore"
)

// maxDays bounds the days of one source, each of which is a partition.
const maxDays = 20_000

// store writes the days whose rows have changed, and returns all of the source's.
func (l *eventLoad) store(ctx context.Context) (*generation.Events, error) {
	was := l.before.Loaded
	load := &generation.EventLoad{Table: was.Table, History: l.source.History, Since: l.since, NextFile: l.in.nextID}
	events := &generation.Events{Name: l.source.Name, Stored: true, Loaded: load}
	if err := l.chooseTypes(ctx); err != nil {
		return nil, err
	}
	lay, err := l.layOut(events)
	if err != nil {
		return nil, err
	}
	touched, err := l.surveyFresh(ctx)
	if err != nil {
		return nil, err
	}
	cuts, err := l.findRestatements(ctx, load)
	if err != nil {
		return nil, err
	}
	anew := load.Shape != was.Shape
	if anew {
		load.Table = daystore.Name(l.Names, l.serial.Add(1))
		if err := daystore.Create(ctx, l.db, load.Table, lay.definitions, lay.orderBy); err != nil {
			return nil, err
		}
	}
	reopens := func(day tags.Date) bool {
		return anew || l.reload || day < l.since || touched[day] || slices.ContainsFunc(cuts, func(c cut) bool { return c.first <= day && day <= c.last }) ||
			slices.ContainsFunc(l.in.gone, func(f generation.EventFile) bool { return f.Kept > 0 && f.First <= day && day <= f.Last })
	}
	reopened := daystore.Where(l.before.Days, reopens)
	events.Days = daystore.Where(l.before.Days, func(day tags.Date) bool { return !reopens(day) })
	if len(reopened)+len(touched) > 0 {
		rows := l.rowsSQL(reopened, load.Restated)
		days, err := l.tally(ctx, rows, reopened)
		if err != nil {
			return nil, err
		}
		if anew {
			reopened = nil
		}
		if days, err = l.write(ctx, load.Table, lay, rows, days, reopened); err != nil {
			return nil, err
		}
		events.Days = daystore.Sort(append(events.Days, days...))
	}
	for _, day := range events.Days {
		events.Rows += day.Rows
	}
	events.From = daystore.From(load.Table, events.Days)
	return events, nil
}

// dayOf returns an expression for the day of a date or a time.
func (b *build) dayOf(dated *tags.Tag) string {
	if dated.Type == tags.Time {
		return daySQL(dated.OpenSQL(), b.Zone)
	}
	return dated.OpenSQL()
}

// freshSQL selects the rows that were read, as the table has them but for their numbers.
func (l *eventLoad) freshSQL() string {
	day := "0"
	if l.source.Time != "" {
		day = l.dayOf(&l.fresh.lookup(l.source.Time).Tag)
	}
	ids := l.in.ids(func(*intakeFile) bool { return true })[:len(l.in.listed)]
	file := fmt.Sprintf("[%s][bitShiftRight(%s, %d) + 1]", joinNumbers(ids), l.fresh.position, lineBits)
	return l.selectStored(l.fresh, day, file, func(c *eventColumn) *column { return c.fresh })
}

// oldSQL is freshSQL for the stored rows of some days that are not being read again.
func (l *eventLoad) oldSQL(days []daystore.Day) string {
	day := generation.DayColumn
	if dated := l.dated(); l.reload && dated != nil && dated.old != nil { // the zone may have changed
		day = fmt.Sprintf("ifNull(%s, %s)", l.dayOf(&dated.old.Tag), day)
	}
	old := &table{from: daystore.From(l.before.Loaded.Table, days)}
	old.filters = []string{among(generation.FileColumn, l.in.ids(func(f *intakeFile) bool { return !f.read && f.Kept > 0 }))}
	return l.selectStored(old, day, generation.FileColumn, func(c *eventColumn) *column { return c.old })
}

func (l *eventLoad) selectStored(t *table, day, file string, values func(*eventColumn) *column) string {
	var inner []string
	outer := []string{
		l.alias(&inner, fmt.Sprintf("toInt32(least(greatest(toInt64(assumeNotNull(%s)), %d), %d))", day, int32(earliest+1), int32(latest))) + " AS " + generation.DayColumn,
		l.alias(&inner, "toUInt32("+file+")") + " AS " + generation.FileColumn,
	}
	for _, c := range l.stored() {
		value := c.fresh.literal(nil)
		if own := values(c); own != nil {
			value = own.sql()
		}
		outer = append(outer, fmt.Sprintf("CAST(%s AS %s) AS %s", l.alias(&inner, value), c.Stored, c.sql()))
	}
	return fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(outer, ", "), t.query(strings.Join(inner, ", ")))
}

// dated returns the time column, or nil if the table does not have it.
func (l *eventLoad) dated() *eventColumn {
	if c, err := l.findStored("time", l.source.Time); err == nil && l.source.Time != "" && c.Stored != "" {
		return c
	}
	return nil
}

// rowsSQL returns what to select from: the fresh rows and those that stay of some stored days.
func (l *eventLoad) rowsSQL(days []daystore.Day, restated []generation.Restatement) string {
	rows := l.freshSQL()
	if len(days) > 0 && l.in.carried() > 0 {
		rows += " UNION ALL " + l.oldSQL(days)
	}
	return fmt.Sprintf("(SELECT * FROM (%s) WHERE %s >= %d AND NOT (%s))", rows, generation.DayColumn, int32(l.since), l.restatedSQL(restated))
}

// eachFileDay visits each file's rows of each day, with their count and the sum of an expression.
func (l *eventLoad) eachFileDay(ctx context.Context, rows, summed string, visit func(file *intakeFile, day tags.Date, count, sum uint64)) error {
	files := map[uint32]*intakeFile{}
	for _, file := range l.in.files {
		files[file.ID] = file
	}
	var (
		id         uint32
		day        int32
		count, sum uint64
	)
	query := fmt.Sprintf("SELECT %s, %s, count(), toUInt64(sum(%s)) FROM %s GROUP BY 1, 2", generation.FileColumn, generation.DayColumn, summed, rows)
	return l.db.Each(ctx, query, func() error {
		if file := files[id]; file != nil {
			visit(file, tags.Date(day), count, sum)
		}
		return nil
	}, &id, &day, &count, &sum)
}

// surveyFresh notes what each file that was read holds, and returns the days that they have rows of.
func (l *eventLoad) surveyFresh(ctx context.Context) (map[tags.Date]bool, error) {
	for _, file := range l.in.files {
		if file.read {
			file.Loaded, file.Rejected, file.Kept = 0, 0, 0
		}
	}
	days := map[tags.Date]bool{}
	err := l.eachFileDay(ctx, "("+l.freshSQL()+")", "0", func(file *intakeFile, day tags.Date, count, _ uint64) {
		if file.Loaded == 0 {
			file.First, file.Last = day, day
		}
		file.First, file.Last, file.Loaded = min(file.First, day), max(file.Last, day), file.Loaded+count
		if day >= l.since {
			days[day] = true
		}
	})
	if len(days) > maxDays {
		return nil, fault.Invalid("its rows are of %d days, and the most is %d; check that %s is what dates them, or set `keep`", len(days), maxDays, l.source.Time)
	}
	return days, err
}

// tally finds what the reopened and the new days are to hold, and how many rows each file then has.
func (l *eventLoad) tally(ctx context.Context, rows string, reopened []daystore.Day) ([]daystore.Day, error) {
	if len(reopened) > 0 && l.in.carried() > 0 {
		err := l.eachFileDay(ctx, daystore.From(l.before.Loaded.Table, reopened), "0", func(file *intakeFile, _ tags.Date, count, _ uint64) {
			if !file.read {
				file.Kept -= count
			}
		})
		if err != nil {
			return nil, err
		}
	}
	days := map[tags.Date]daystore.Day{}
	err := l.eachFileDay(ctx, rows, hashSQL(l.stored(), generation.FileColumn), func(file *intakeFile, day tags.Date, count, sum uint64) {
		file.First, file.Last, file.Kept = min(file.First, day), max(file.Last, day), file.Kept+count
		days[day] = daystore.Day{Day: day, Version: l.Names.Build, Rows: days[day].Rows + count, Sum: days[day].Sum + sum}
	})
	return daystore.Sort(slices.Collect(maps.Values(days))), err
}

// write stores those of the days that the table does not hold already, as it does most days of a file that only grew.
func (l *eventLoad) write(ctx context.Context, table string, lay layout, rows string, days, held []daystore.Day) ([]daystore.Day, error) {
	old := map[tags.Date]daystore.Day{}
	for _, day := range held {
		old[day.Day] = day
	}
	var changed []daystore.Day
	var dates []tags.Date
	for i, day := range days {
		if was := old[day.Day]; was.Rows == day.Rows && was.Sum == day.Sum {
			days[i] = was
		} else {
			changed, dates = append(changed, day), append(dates, day.Day)
		}
	}
	if len(changed) == 0 {
		return days, nil
	}
	rows = fmt.Sprintf("(SELECT * FROM %s WHERE %s)", rows, among(generation.DayColumn, dates))
	from := rows + " AS events"
	var numbers []string
	for i, c := range append([]*eventColumn{{EventColumn: generation.EventColumn{Name: l.source.Key, Type: tags.String}}}, lay.visitors...) {
		names, text := l.Names.NumbersTable(), "CAST("+storedColumn(c.EventColumn).textSQL()+" AS String)"
		if i > 0 {
			names = visitorsTable(l.Names, l.source.Name, c.Name)
		}
		numbered, err := l.numberValues(ctx, names, fmt.Sprintf("SELECT DISTINCT %s AS key FROM %s WHERE key != ''", text, rows))
		if err != nil {
			return nil, fmt.Errorf("number the values of %s: %w", c.Name, err)
		}
		from += fmt.Sprintf(" LEFT ANY JOIN %s AS numbers%d ON %s = numbers%[2]d.key", numbered, i, text)
		numbers = append(numbers, fmt.Sprintf("numbers%d.number", i))
	}
	list := append([]string{generation.DayColumn, generation.FileColumn, numbers[0], sqltext.Join(l.stored(), (*eventColumn).sql)}, numbers[1:]...)
	written, err := daystore.Write(ctx, l.db, table, l.Names.Build, "SELECT "+strings.Join(list, ", ")+" FROM "+from)
	if err == nil && !slices.EqualFunc(written, changed, func(a, b daystore.Day) bool { return a.Day == b.Day && a.Rows == b.Rows }) {
		return nil, fault.Conflict("the files changed while they were read; build again once they are complete, or use a `ready` marker")
	}
	return days, err
}

// numberValues gives each of a query's distinct keys a number for good, and returns what to select key and number from.
func (b *build) numberValues(ctx context.Context, numbers, query string) (string, error) {
	values, err := b.materialise(ctx, "values", query)
	if err != nil {
		return "", err
	}
	// Only the night's values are held in memory, and not every visitor there ever was.
	known := fmt.Sprintf("(SELECT key, number FROM %s WHERE key IN (SELECT key FROM %s))", numbers, values)
	return known, b.number(ctx, numbers, "(SELECT key, key AS position FROM "+values+")", known)
}
