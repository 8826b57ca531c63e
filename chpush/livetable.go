package chpush

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
)

// LiveTable copies one generation's overlay to every ClickHouse server, so that a
// query need bring only the newest changes. The copies are this process's own.
// Each is kept apart from the rest, and is written afresh whenever it is in doubt.
type LiveTable struct {
	db       *clickhouse.DB
	stores   sync.Map                     // of *liveStore, by address
	followed atomic.Pointer[[]*liveStore] // those that were up at the last Follow
}

// NewLiveTable returns a LiveTable that holds nothing yet.
func NewLiveTable(db *clickhouse.DB) *LiveTable { return &LiveTable{db: db} }

// at returns nil for a server that has never been written to.
func (l *LiveTable) at(address string) *liveStore {
	if l == nil {
		return nil
	}
	found, _ := l.stores.Load(address)
	store, _ := found.(*liveStore)
	return store
}

// each visits the stores of the servers that are up, all at once, and returns them.
func (l *LiveTable) each(ctx context.Context, visit func(context.Context, *liveStore) error) (visited []*liveStore, err error) {
	var mu sync.Mutex
	err = l.db.EachUp(ctx, func(ctx context.Context, on *clickhouse.DB) error {
		l.stores.LoadOrStore(on.Address(), newLiveStore(on))
		store := l.at(on.Address())
		mu.Lock()
		visited = append(visited, store)
		mu.Unlock()
		store.writing.Lock()
		defer store.writing.Unlock()
		return visit(ctx, store)
	})
	return visited, err
}

// Follow brings the copies up to gen's overlay, which is no older than the one before.
func (l *LiveTable) Follow(ctx context.Context, gen *generation.Generation) error {
	followed, err := l.each(ctx, func(ctx context.Context, store *liveStore) error {
		return errors.Join(store.follow(ctx, gen), store.dropUnused(ctx, readGrace))
	})
	l.followed.Store(&followed)
	return err
}

// Lacking returns, by tag, the changes of gen's overlay that some server that is up has yet to be given.
func (l *LiveTable) Lacking(gen *generation.Generation) []generation.Changes {
	var least uint64
	if followed := l.followed.Load(); followed != nil {
		for i, store := range *followed {
			if _, through := store.holding(gen); i == 0 || through < least {
				least = through
			}
		}
	}
	return changesAfter(gen, least)
}

// Check compares each copy with all that was written to it from the overlay, by
// count and checksum. It writes anew any that differs, and then reports a repair.
func (l *LiveTable) Check(ctx context.Context, gen *generation.Generation) (repaired bool, err error) {
	var repairs atomic.Int32
	_, err = l.each(ctx, func(ctx context.Context, store *liveStore) error {
		repaired, err := store.check(ctx, gen)
		if repaired {
			repairs.Add(1)
		}
		return err
	})
	return repairs.Load() > 0, err
}

// Close drops the tables. Those of a server that is down, or of a process that was killed, go with their generation.
func (l *LiveTable) Close(ctx context.Context) error {
	if l.followed.Load() == nil {
		return nil
	}
	_, err := l.each(ctx, func(ctx context.Context, store *liveStore) error {
		store.forget()
		return store.dropUnused(ctx, 0)
	})
	return err
}

// Read runs a query of gen's table, which may use From, on a server that can read
// that whole. What the server's copy lacks goes with the query. A nil LiveTable has no copies.
func (l *LiveTable) Read(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, sql string, visit clickhouse.Visitor) error {
	need, changed := gen.Need(), changedIn(gen, sql)
	if len(changed) == 0 {
		return db.Holding(need).Read(ctx, sql, visit)
	}
	need.Prefer = func(address string) bool { return l.at(address).copyOf(gen) != nil }
	return db.Holding(need).ReadBy(ctx, func(ctx context.Context, on *clickhouse.DB, visit clickhouse.Visitor) error {
		store := l.at(on.Address())
		held, through := store.holding(gen)
		err := on.Read(ctx, withChanges(gen, changed, held, through)+sql, visit)
		if held == nil || !held.lost(err) {
			return err
		}
		// The changes are read before any product, so no row has come yet.
		store.forget()
		return on.Read(ctx, withChanges(gen, changed, nil, 0)+sql, visit)
	}, visit)
}
