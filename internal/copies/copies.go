// Package copies keeps the home tables on several ClickHouse servers. Those are
// the tables that are not sharded: product and visitor numbers, stored events
// with their lookups and rollups, and streams.
//
// The metadata lists the copies that are in step, and only those are read. The
// first of them leads: a write goes there, and is acknowledged once every other
// has it too or has been struck off. What the tables mean is their owners' business.
package copies

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
)

// Set is the copies of one installation's home tables.
type Set struct {
	// Headroom, if set before the first catching up, pauses that.
	Headroom *headroom.Governor

	db    *clickhouse.DB
	store *meta.Store // nil if db is the only copy
	log   *slog.Logger

	seen     sighting
	failed   sync.Map   // of time.Time, by token: when a copy last failed a read
	filling  sync.Map   // of *sync.Mutex, by address and table
	catching sync.Mutex // held while copies are caught up
}

// Copy is a server that holds the home tables.
type Copy struct {
	clickhouse.Node
	// Token is new each time that the server is caught up, and "" for a lone server.
	Token string

	joining bool
}

// entry is a copy's row in the metadata store.
type entry struct {
	Token   string `gorm:"primaryKey"`
	Address string
	Place   int64
	Joining bool
}

func (entry) TableName() string { return "copies" }

// Attach makes Of(db) keep copies on the first group of each cluster.
func Attach(ctx context.Context, store *meta.Store, db *clickhouse.DB, log *slog.Logger) (*Set, error) {
	s := &Set{db: db, store: store, log: log}
	if db.Lone() {
		if err := s.keepOnlyOwn(ctx); err != nil {
			return nil, err
		}
		s.store = nil
	}
	db.Home = s
	return s, nil
}

// Of returns the Set that was attached to db, or else one in which db is the only copy.
func Of(db *clickhouse.DB) *Set {
	if s, attached := db.Home.(*Set); attached {
		return s
	}
	return &Set{db: db}
}

func (s *Set) lone() Copy { return Copy{Node: clickhouse.Node{DB: s.db, Address: s.db.Address()}} }

// keepOnlyOwn is for a server that was one of several. The others miss its writes from now on.
func (s *Set) keepOnlyOwn(ctx context.Context) error {
	entries, err := listEntries(s.store.DB(ctx))
	if err != nil || len(entries) == 0 {
		return err
	}
	token, err := s.tokenOf(ctx, s.db)
	if err != nil {
		return err
	}
	if !inStep(entries, token) {
		return fault.Conflict("the ClickHouse at %s lacks some of the product numbers, events or streams; name the server that was at %s, or use `assort restore`",
			s.db.Address(), entries[0].Address)
	}
	if len(entries) == 1 {
		return nil
	}
	return s.store.Write(ctx, func(tx *gorm.DB) error { return tx.Where("token <> ?", token).Delete(&entry{}).Error })
}

// listEntries returns the leading copy first, and those that are joining last.
func listEntries(tx *gorm.DB) (entries []entry, err error) {
	if err := tx.Order("joining, place").Find(&entries).Error; err != nil {
		return nil, fmt.Errorf("read which ClickHouse servers are in step: %w", err)
	}
	return entries, nil
}

func inStep(entries []entry, token string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.Token == token && !e.Joining })
}

// list reads the store each time, as another process may have struck a copy off a moment ago.
// A copy that no cluster lists has no DB.
func (s *Set) list(ctx context.Context) ([]Copy, error) {
	if s.store == nil {
		return []Copy{s.lone()}, nil
	}
	entries, err := listEntries(s.store.DB(ctx))
	if err == nil && len(entries) == 0 {
		entries, err = s.adopt(ctx)
	}
	if err != nil {
		return nil, err
	}
	servers := s.servers(ctx)
	all := make([]Copy, len(entries))
	for i, e := range entries {
		all[i] = Copy{Node: clickhouse.Node{Address: e.Address}, Token: e.Token, joining: e.Joining}
		at := slices.IndexFunc(servers, func(found server) bool { return found.token == e.Token })
		if at < 0 {
			at = slices.IndexFunc(servers, func(found server) bool { return found.Address == e.Address })
		}
		if at >= 0 {
			all[i].Node = servers[at].Node
		}
	}
	return all, nil
}

var errDeposed = fault.Unavailable("another ClickHouse server has taken over the product numbers, events and streams; try again")

// edit changes the list, provided that a copy which is in step is still so.
func (s *Set) edit(ctx context.Context, witness Copy, change func(tx *gorm.DB, entries []entry) error) error {
	return s.store.Write(ctx, func(tx *gorm.DB) error {
		entries, err := listEntries(tx)
		if err != nil {
			return err
		}
		if !inStep(entries, witness.Token) {
			return errDeposed
		}
		return change(tx, entries)
	})
}

// strike takes a copy off the list. The witness is another, so the last is never struck off.
// An assort server that follows only passes over it: all that one writes, the leader writes too.
func (s *Set) strike(ctx context.Context, witness, gone Copy, cause error) error {
	if !s.store.Leading() {
		return nil
	}
	err := s.edit(ctx, witness, func(tx *gorm.DB, _ []entry) error { return tx.Delete(&entry{Token: gone.Token}).Error })
	if err == nil {
		s.log.WarnContext(ctx, "a ClickHouse server is no longer in step, and is not read until it has been caught up", "address", gone.Address, "error", cause)
	}
	return err
}

// promote makes a copy that is in step the leading one.
func (s *Set) promote(ctx context.Context, c Copy) error {
	return s.edit(ctx, c, func(tx *gorm.DB, entries []entry) error {
		first := slices.MinFunc(entries, func(a, b entry) int { return cmp.Compare(a.Place, b.Place) })
		return tx.Model(&entry{Token: c.Token}).Update("place", first.Place-1).Error
	})
}
