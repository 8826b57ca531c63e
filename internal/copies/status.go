package copies

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// Standing is how one server stands that holds a copy, or should.
type Standing struct {
	clickhouse.Node
	// InStep says that it answers, and has all that was acknowledged.
	InStep bool
}

// InStep reports whether a copy is in step as a transaction of the store sees it.
func (s *Set) InStep(tx *gorm.DB, c Copy) (bool, error) {
	if s.store == nil {
		return true, nil
	}
	entries, err := listEntries(tx)
	return inStep(entries, c.Token), err
}

// Status looks at the servers afresh, and changes nothing. It is empty for a
// lone server, and until something has been written.
func (s *Set) Status(ctx context.Context) (standings []Standing, err error) {
	if s.store == nil {
		return nil, nil
	}
	entries, err := listEntries(s.store.DB(ctx))
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	for _, found := range s.survey(ctx) {
		if ready := inStep(entries, found.token); ready || found.wanted() {
			standings = append(standings, Standing{found.Node, ready})
		}
	}
	return standings, nil
}

// Behind counts the servers that should hold a copy and are not listed as in step. It waits for none of them.
// A cluster that has never said which servers it has counts as one.
func (s *Set) Behind(ctx context.Context) (behind int, err error) {
	known := s.seen.servers.Load()
	if known == nil {
		return 0, nil
	}
	entries, err := listEntries(s.store.DB(ctx))
	if len(entries) == 0 {
		return 0, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.Joining })
	for _, found := range *known {
		before := len(entries)
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.Address == found.Address || e.Token == found.token })
		if found.wanted() && len(entries) == before {
			behind++
		}
	}
	// The entries that are left are of those clusters, and have missed nothing.
	return behind + max(0, int(s.seen.unlisted.Load())-len(entries)), nil
}
