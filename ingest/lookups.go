package ingest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

const (
	// lookupRest is how long a lookup's files go without being looked at.
	lookupRest = time.Second
	// idleLookupRest is how long that is under KeepLookups, if nobody asks.
	idleLookupRest = 5 * time.Second
)

// lookups is the dictionaries that hold a stream's lookup files.
type lookups struct {
	mu     sync.Mutex
	loaded map[int]*widetable.Lookup // by place in the settings
	looked time.Time
	led    bool // whether they were loaded as the leader, and so onto every copy
}

// addLookups adds the columns of each lookup, which is read again if its files have changed.
func (s *stream) addLookups(ctx context.Context, columns *tags.Catalogue) (found []generation.Lookup, err error) {
	s.lookups.mu.Lock()
	defer s.lookups.mu.Unlock()
	if err := s.refreshLookups(ctx); err != nil {
		return nil, err
	}
	for i, input := range s.Lookup {
		loaded, on := s.lookups.loaded[i], columns.Lookup(input.Key)
		// A lookup may be found by a column of an earlier one, which the rows themselves never fill.
		lookup := generation.Lookup{Name: input.Path, On: on.Name, Version: loaded.Table}
		for _, value := range loaded.Columns(s.db, on.Storage.Column) {
			switch own := columns.Lookup(value.Name); {
			case sameName(value.Name, s.Key), sameName(value.Name, s.timeColumn()):
				continue
			case own != nil:
				*own = *value
			default:
				columns.Add(value)
			}
			lookup.Columns = append(lookup.Columns, value.Name)
		}
		found = append(found, lookup)
	}
	return found, nil
}

// KeepLookups reads changed lookups until ctx ends, whether or not they are asked for. It is for one of several
// servers: all then have the same last good version, and the leader gives it to the copies that others passed over.
func (v *Service) KeepLookups(ctx context.Context) {
	for {
		for _, s := range v.streams {
			s.lookups.mu.Lock()
			s.report(ctx, s.refreshLookups(ctx))
			s.lookups.mu.Unlock()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(idleLookupRest):
		}
	}
}

// refreshLookups keeps the last good version of a lookup whose files are at fault. The caller has the lock.
func (s *stream) refreshLookups(ctx context.Context) error {
	if time.Since(s.lookups.looked) < lookupRest {
		return nil
	}
	if s.lookups.loaded == nil {
		s.lookups.loaded = map[int]*widetable.Lookup{}
	}
	leading := s.store.Leading()
	for i, input := range s.Lookup {
		known := s.lookups.loaded[i]
		loaded, err := s.loadLookup(ctx, fmt.Sprintf("lookup%s_%d_", strings.TrimPrefix(s.table, "stream"), i), input, known)
		switch {
		case err == nil:
			s.lookups.loaded[i] = loaded
		case known == nil && errors.Is(err, fault.ErrUnavailable):
			return err
		case known == nil:
			return fmt.Errorf("lookup %s of stream %s: %s", input.Path, s.Name, err.Error())
		default:
			s.report(ctx, fmt.Errorf("lookup %s stays as it was: %w", input.Path, err))
		}
	}
	s.lookups.looked, s.lookups.led = time.Now(), leading
	return nil
}

func (s *stream) loadLookup(ctx context.Context, prefix string, input widetable.Input, known *widetable.Lookup) (*widetable.Lookup, error) {
	job := widetable.LookupJob{Input: input, Texts: s.texts(), Prefix: prefix, Finder: s.finder, Day: tags.DateOf(s.now().In(s.zone)), Zone: s.zone}
	if changed, err := job.Changed(ctx, known); err != nil || !changed && s.lookups.led == s.store.Leading() {
		return known, err
	}
	var loaded *widetable.Lookup
	err := s.home.Add(ctx, copies.Under(prefix), func(ctx context.Context, on copies.Copy) (err error) {
		loaded, err = job.Load(ctx, on.DB)
		return err
	})
	if err != nil {
		return nil, err
	}
	if s.store.Leading() { // a follower does not know which version the leader is using
		s.report(ctx, s.home.Each(ctx, func(ctx context.Context, on copies.Copy) error { return dropLookups(ctx, on.DB, prefix, loaded, known) }))
	}
	return loaded, nil
}

// dropLookups spares the version before the newest, which a query may be about to read.
func dropLookups(ctx context.Context, db *clickhouse.DB, prefix string, newest, previous *widetable.Lookup) error {
	var tables []string
	err := db.Row(ctx, "SELECT groupArray(name) FROM system.tables WHERE database = currentDatabase() AND engine != 'Dictionary' AND startsWith(name, '"+prefix+"')", &tables)
	for _, table := range tables {
		if table != newest.Table && (previous == nil || table != previous.Table) {
			err = errors.Join(err, db.Exec(ctx, "DROP DICTIONARY IF EXISTS "+table+widetable.DictionarySuffix), db.Exec(ctx, "DROP TABLE IF EXISTS "+table))
		}
	}
	return err
}
