package widetable

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/daystore"
)

// Rows are kept under the days that have four digits to their year, and earliest is before them all.
const (
	earliest tags.Date = -719528 // 0000-01-01
	latest   tags.Date = 2932896 // 9999-12-31
)

// smallSource is the most rows, stored and fresh, at which a source's statements
// are too short to use a second processor or much memory.
const smallSource = 2_000_000

// eventLoad brings a source with features from what the served generation holds
// of it to what its files hold now, reading only those that differ.
type eventLoad struct {
	*build
	source Source
	before *generation.Events // an empty one if nothing can be carried on from
	reload bool               // every file that is still there is read
	since  tags.Date          // earlier days have expired
	small  bool

	in           *intake
	fresh        *table // the rows of the files that are read
	columns      []*eventColumn
	dictionaries []*dictionary
	report       generation.SourceReport
}

// readEvents reads the new and changed files. The part is complete after storeEvents.
func (b *build) readEvents(ctx context.Context, source Source) (*part, error) {
	l := &eventLoad{build: b, source: source, since: earliest}
	if source.Keep > 0 {
		l.since = b.Day - source.Keep.days()
	}
	if err := l.findBefore(ctx); err != nil {
		return nil, err
	}
	err := l.readFresh(ctx)
	if errors.Is(err, errReadOtherwise) {
		l.reload = true
		err = l.readFresh(ctx)
	}
	if err != nil {
		return nil, err
	}
	own := slices.Clone(l.fresh.columns)
	var lookups []generation.SourceReport
	for _, input := range source.Lookup {
		report, err := l.addDictionary(ctx, input)
		if err != nil {
			return nil, fmt.Errorf("lookup %s: %w", input.Path, err)
		}
		lookups = append(lookups, report)
	}
	joined := slices.Clone(l.fresh.columns)
	if err := b.completeColumns(l.fresh, source.Input); err != nil {
		return nil, err
	}
	if err := l.fresh.useTime(source.Time, true); err != nil {
		return nil, err
	}
	sifted, err := b.sift(ctx, l.fresh, source.Input, false)
	if err != nil {
		return nil, err
	}
	l.small = sifted.Rows+l.before.Rows <= smallSource
	for _, c := range l.fresh.columns {
		if slices.Contains(joined, c) { // what is left is the formulas
			continue
		}
		if err := l.keepColumn(c); err != nil {
			return nil, err
		}
	}
	// A lookup's column may have taken the place of a dropped one.
	l.columns = slices.DeleteFunc(l.columns, func(c *eventColumn) bool {
		return slices.Contains(own, c.fresh) && !slices.Contains(l.fresh.columns, c.fresh)
	})
	l.report = describeFiles(&table{name: source.Name, files: l.in.current}, time.Duration(source.MaxAge))
	l.report.Lookups = lookups
	return &part{events: l, weight: rowsColumn}, nil
}

// findBefore settles what there is to carry on from, and whether it was read as the files would be now.
func (l *eventLoad) findBefore(ctx context.Context) error {
	l.before, l.reload = &generation.Events{Loaded: &generation.EventLoad{}}, true
	before := l.Previous.Source(l.source.Name)
	if before == nil || before.Loaded == nil {
		return nil
	}
	intact, err := daystore.Intact(ctx, l.db, before.Loaded.Table, before.Days)
	if err != nil {
		return err
	}
	if !intact {
		l.warn("%s: ClickHouse has lost rows that were stored, so the files that are still there were read again", l.source.Name)
		for _, file := range before.Loaded.Files {
			l.before.Loaded.Files = append(l.before.Loaded.Files, generation.EventFile{ID: file.ID, Name: file.Name, Export: file.Export})
		}
		l.before.Loaded.NextFile = before.Loaded.NextFile
		return nil
	}
	settings, err := l.readingSettings(ctx, l.source, before)
	l.before, l.reload = before, settings != before.Loaded.Settings || l.since < before.Loaded.Since
	return err
}

func (l *eventLoad) readFresh(ctx context.Context) (err error) {
	if l.in, err = l.takeIn(ctx, l.source, l.before.Loaded, l.reload); err != nil {
		return err
	}
	l.fresh, err = l.readFiles(ctx, l.source.Name, l.source.Input, l.wishesFor(l.source), l.in.listed, func(i int) bool { return l.in.files[i].read })
	if err != nil {
		return err
	}
	return l.matchColumns()
}

func (l *eventLoad) addDictionary(ctx context.Context, input Input) (generation.SourceReport, error) {
	lookup, report, err := l.readLookup(ctx, l.fresh, l.source, input)
	if err != nil {
		return report, err
	}
	d, err := l.makeDictionary(ctx, lookup, input)
	if err != nil {
		return report, err
	}
	l.dictionaries = append(l.dictionaries, d)
	_, err = l.attach(l.fresh, l.source, d)
	return report, err
}

// storeEvents stores the rows that were read, and computes the features. Small
// sources go side by side, and large ones one at a time.
func (b *build) storeEvents(ctx context.Context, parts []*part) error {
	if !slices.ContainsFunc(parts, func(p *part) bool { return p.events != nil }) {
		return nil
	}
	// Products go first, so that their numbers follow their file.
	products := parts[0]
	listed := fmt.Sprintf("(SELECT %s AS key, %s AS position FROM (%s))", keyAlias, positionAlias,
		products.query(fmt.Sprintf("%s AS %s, %s AS %s", products.key, keyAlias, products.position, positionAlias)))
	if err := b.numberProducts(ctx, listed); err != nil {
		return fmt.Errorf("number the products: %w", products.readError(err))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	if slices.ContainsFunc(parts, func(p *part) bool { return p.events != nil && !p.events.small }) {
		group.SetLimit(1)
	}
	for _, p := range parts {
		if l := p.events; l != nil {
			group.Go(func() error {
				b.step("storing %s", l.source.Name)
				if err := l.complete(ctx, p); err != nil {
					return fmt.Errorf("source %s: %w", l.source.Name, l.nameEmptyLookup(l.fresh.readError(err)))
				}
				return nil
			})
		}
	}
	return group.Wait()
}

// nameEmptyLookup adds the likely cause to a fault in the settings, since an empty file has no columns.
func (l *eventLoad) nameEmptyLookup(err error) error {
	for i, report := range l.report.Lookups {
		if report.Rows == 0 && errors.Is(err, fault.ErrInvalid) {
			return fmt.Errorf("%w; lookup %s is empty", err, l.source.Lookup[i].Path)
		}
	}
	return err
}

func (l *eventLoad) complete(ctx context.Context, p *part) error {
	events, err := l.store(ctx)
	if err != nil {
		return err
	}
	rows, err := l.describe(events)
	if err != nil {
		return err
	}
	if events.Loaded.Settings, err = l.readingSettings(ctx, l.source, events); err != nil {
		return err
	}
	if err := l.account(ctx, events); err != nil {
		return err
	}
	p.report, p.described = l.report, events
	p.table, err = l.computeFeatures(ctx, rows, events)
	return err
}

// describe fills in the columns of the stored rows, and returns those as a table.
func (l *eventLoad) describe(events *generation.Events) (*table, error) {
	rows := &table{name: l.source.Name, from: events.From, visitors: events.Visitors, rowless: l.fresh.rowless}
	for _, c := range l.columns {
		rows.columns = append(rows.columns, storedColumn(c.EventColumn))
	}
	key, err := rows.find("key", l.source.Key, tags.String)
	if err != nil {
		return nil, err
	}
	rows.key, events.Key = key.sql(), key.Name
	for _, d := range l.dictionaries {
		lookup, err := l.attach(rows, l.source, d)
		if err != nil {
			return nil, err
		}
		events.Lookups = append(events.Lookups, lookup)
	}
	if l.source.Time != "" {
		dated, err := rows.find("time", l.source.Time, tags.Time)
		if err != nil {
			return nil, err
		}
		events.Time = dated.Name
	}
	events.Columns = tags.NewCatalogue()
	configs := byKey(l.source.Columns)
	for _, c := range rows.columns {
		if shown := *c; !c.hidden || c.Name == events.Time {
			shown.settle(tags.String)
			config := configs[tags.Key(c.Name)]
			shown.Source, shown.Label, shown.Description, shown.Group, shown.Unit = l.source.Name, config.Label, config.Description, config.Group, config.Unit
			events.Columns.Add(&shown.Tag)
		}
	}
	events.Version = hashOf(events.From, events.Lookups, events.Columns.Names())
	return rows, nil
}

// account makes the report, and the list of rejects, true of the whole source.
func (l *eventLoad) account(ctx context.Context, events *generation.Events) error {
	rejects, source := l.Names.Table(generation.RejectsRole), sqltext.String(l.source.Name)
	var carried []string
	var places []int
	for i, file := range l.in.files {
		if !file.read && file.Loaded > 0 && file.Kept == 0 { // its rejects go with its rows
			file.Rejected = 0
		}
		if !file.read && file.Rejected > 0 {
			carried, places = append(carried, file.Name), append(places, i)
		}
	}
	var place, count uint64
	query := fmt.Sprintf("SELECT bitShiftRight(position, %d) AS place, count() FROM %s WHERE source = %s GROUP BY place", lineBits, rejects, source)
	if err := l.db.Each(ctx, query, func() error { l.in.files[place].Rejected = count; return nil }, &place, &count); err != nil {
		return err
	}
	if len(carried) > 0 {
		err := l.db.Exec(ctx, fmt.Sprintf(`INSERT INTO %s SELECT %s, bitShiftLeft(toUInt64(transform(toString(file), [%s], [%s], 0)), %d) + position %% %d, file, reason, text
			FROM %s WHERE source = %s AND file IN (%[3]s)`, rejects, source, sqltext.Strings(carried), joinNumbers(places), lineBits, 1<<lineBits,
			l.Previous.Names.Table(generation.RejectsRole), sqltext.String(l.before.Name)))
		if err != nil {
			return fmt.Errorf("carry rejected rows over: %w", err)
		}
	}
	r, newest := &l.report, generation.Export{}
	for _, file := range l.in.files {
		events.Loaded.Files = append(events.Loaded.Files, file.EventFile)
		if r.Rejected += file.Rejected; file.read {
			r.FilesRead++
		}
		if file.changed || file.Export == l.Day {
			newest.Rows, newest.Rejected = newest.Rows+file.Loaded+file.Rejected, newest.Rejected+file.Rejected
		}
	}
	r.Files, r.Loaded, r.Rows = len(l.in.files), events.Rows, events.Rows+r.Rejected
	if l.source.accumulates() {
		r.Latest = &newest
	}
	if stale := l.in.carried(); stale > 0 && l.before.Loaded.Settings != events.Loaded.Settings {
		l.warn("%s: the settings have changed, but %d of its files are gone, so their rows stay as they were first read", l.source.Name, stale)
	}
	return nil
}

// findStored returns the stored column that a setting names.
func (l *eventLoad) findStored(setting, name string) (*eventColumn, error) {
	for _, c := range l.columns {
		if tags.Key(c.Name) == tags.Key(name) {
			return c, nil
		}
	}
	switch {
	case l.fresh.rowless:
		return &eventColumn{}, nil
	case l.fresh.lookup(name) != nil:
		return nil, fault.Invalid("%s: column %s is a lookup's, and only the source's own are stored", setting, name)
	}
	return nil, fault.Invalid("%s: there is no column %q%s", setting, name, l.fresh.hint(name))
}

func joinNumbers[N ~int | ~int32 | ~uint32](numbers []N) string {
	return sqltext.Join(numbers, func(n N) string { return fmt.Sprint(int64(n)) })
}

// among returns a condition that a column holds one of the numbers.
func among[N ~int32 | ~uint32](column string, numbers []N) string {
	if len(numbers) == 0 {
		return "0"
	}
	return column + " IN (" + joinNumbers(numbers) + ")"
}
