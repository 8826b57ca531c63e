package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/cespare/xxhash/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/locate"
	"github.com/assort-dev/assort/widetable/records"
)

// lookupRest is how long a lookup's files go without being looked at.
const lookupRest = time.Second

// lookups is the tables that hold a stream's lookup files.
type lookups struct {
	mu     sync.Mutex
	tables map[int]*lookupTable // by place in the settings
	looked time.Time
}

// lookupTable is one version of a lookup, as a table that joinGet reads.
type lookupTable struct {
	name    string
	columns []column
}

// addLookups adds the columns of each lookup, which is read again if its files have changed.
func (s *stream) addLookups(ctx context.Context, columns *tags.Catalogue) (found []generation.Lookup, err error) {
	s.lookups.mu.Lock()
	defer s.lookups.mu.Unlock()
	if time.Since(s.lookups.looked) >= lookupRest {
		if err := s.refreshLookups(ctx); err != nil {
			return nil, err
		}
		s.lookups.looked = time.Now()
	}
	for i, input := range s.Lookup {
		table, on := s.lookups.tables[i], columns.Lookup(input.Key)
		// A lookup may be found by a column of an earlier one, which the rows themselves never fill.
		lookup := generation.Lookup{Name: input.Path, On: on.Name, Version: table.name}
		for _, c := range table.columns {
			value := c.Slots[0].tag(c.Name, fmt.Sprintf("joinGet(%s, '%s', %s)", sqltext.String(s.db.Database()+"."+table.name), c.Slots[0].Name, on.Storage.Column))
			if own := columns.Lookup(c.Name); own != nil {
				*own = *value
			} else {
				columns.Add(value)
			}
			lookup.Columns = append(lookup.Columns, c.Name)
		}
		found = append(found, lookup)
	}
	return found, nil
}

// refreshLookups keeps the last good version of a lookup whose files are at fault.
func (s *stream) refreshLookups(ctx context.Context) error {
	if s.lookups.tables == nil {
		s.lookups.tables = map[int]*lookupTable{}
	}
	for i, input := range s.Lookup {
		known := s.lookups.tables[i]
		table, err := s.loadLookup(ctx, fmt.Sprintf("%s_lookup%d_", s.table, i), input, known)
		switch {
		case err == nil:
			s.lookups.tables[i] = table
		case known == nil:
			return fmt.Errorf("lookup %s of stream %s: %s", input.Path, s.Name, err.Error())
		default:
			s.report(ctx, fmt.Errorf("lookup %s stays as it was: %w", input.Path, err))
		}
	}
	return nil
}

func (s *stream) loadLookup(ctx context.Context, prefix string, input widetable.Input, known *lookupTable) (*lookupTable, error) {
	path, err := locate.Expand(input.Path, tags.DateOf(s.now().In(s.zone)))
	if err != nil {
		return nil, err
	}
	files, err := s.finder.List(ctx, path)
	if err != nil {
		return nil, err
	}
	digest := xxhash.New()
	_, _ = fmt.Fprint(digest, input)
	for _, file := range files {
		_, _ = fmt.Fprint(digest, file.Name, file.Size, file.Modified.UnixNano())
	}
	table := &lookupTable{name: fmt.Sprintf("%s%016x", prefix, digest.Sum64())}
	if known != nil && known.name == table.name {
		return known, nil
	}
	parts := make([]*batch, len(files))
	for i, file := range files {
		local, err := s.finder.Fetch(ctx, file)
		if err != nil {
			return nil, err
		}
		options := records.Options{Key: input.Key, Encoding: input.Encoding, Delimiter: input.Delimiter, Sheet: input.Sheet}
		if parts[i], err = readBatch(local, options, func(int) (uint64, time.Time) { return 0, time.Time{} }); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if err := s.fillLookup(ctx, table, input, joined(parts)); err != nil {
		return nil, err
	}
	return table, s.dropLookups(ctx, prefix, table, known)
}

func (s *stream) fillLookup(ctx context.Context, table *lookupTable, input widetable.Input, b *batch) error {
	var (
		l       layout
		columns []*values
	)
	for _, name := range b.names {
		if slices.ContainsFunc(append([]string{input.Key, s.Key, s.timeColumn()}, input.Drop...), func(left string) bool { return sameName(left, name) }) {
			continue
		}
		_, settings := settingsOf(input.Columns, name)
		if s.isText(name) {
			settings.Type = tags.String
		}
		c, err := b.read(&l, name, settings, "", false, s.zone)
		if err != nil {
			return fmt.Errorf("column %q: %w", name, err)
		}
		if c != nil {
			columns = append(columns, c)
		}
	}
	if at := slices.IndexFunc(b.rows, func(row origin) bool { return row.problem != "" }); at >= 0 {
		return fmt.Errorf("line %d: %s", b.rows[at].line, b.rows[at].problem)
	}
	if len(columns) == 0 {
		return errors.New("it has no column with values, besides its key")
	}
	keys, last := b.column(input.Key), map[string]int{}
	for row := range keys {
		keys[row] = tags.Clean(keys[row])
		last[keys[row]] = row
	}
	rows := slices.DeleteFunc(b.sound(), func(row int) bool { return keys[row] == "" || last[keys[row]] != row })
	sent, definitions := proto.Input{{Name: keyColumn, Data: pick(new(proto.ColStr), keys, rows)}}, []string{keyColumn + " String"}
	for _, c := range columns {
		sent, definitions = append(sent, c.input(rows)), append(definitions, c.Slots[0].Name+" "+c.Slots[0].sqlType())
	}
	table.columns = l.Columns
	err := s.db.Exec(ctx, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = Join(ANY, LEFT, key)", table.name, strings.Join(definitions, ", ")))
	if err != nil {
		return err
	}
	return s.db.Insert(ctx, table.name, sent)
}

// dropLookups spares the version before the newest, which a query may be about to read.
func (s *stream) dropLookups(ctx context.Context, prefix string, newest, previous *lookupTable) error {
	var (
		name string
		old  []string
	)
	err := s.db.Each(ctx, "SELECT name FROM system.tables WHERE database = currentDatabase() AND startsWith(name, '"+prefix+"')", func() error {
		if name != newest.name && (previous == nil || name != previous.name) {
			old = append(old, name)
		}
		return nil
	}, &name)
	for _, name := range old {
		err = errors.Join(err, s.db.Exec(ctx, "DROP TABLE IF EXISTS "+name))
	}
	return err
}
