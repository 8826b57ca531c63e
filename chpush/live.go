package chpush

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
)

const (
	// liveRole starts the role of a live table, which is swept with its day table.
	liveRole = generation.DayRole + "_live"
	// A table is written afresh once it has twice the overlay's changes and this many more.
	spareRows     = 200_000
	liveBlockRows = 65_536
	// readGrace is how long a table outlives its use, for the queries that are reading it.
	readGrace = time.Minute
)

// liveStore is one server's copy of an overlay. Its methods that write need the lock.
//
// Each batch adds the last change of each product and tag, with its position, and
// nothing is overwritten. So the table can be read as of the end of any batch.
type liveStore struct {
	db      *clickhouse.DB
	current atomic.Pointer[liveCopy] // nil for none

	writing sync.Mutex
	tables  map[string]time.Time // all that exist, and when each was last current
}

// liveCopy is a table as it stands after a batch.
type liveCopy struct {
	names   generation.Names
	table   string
	batches []uint64 // the position that each reached
	tally   liveTally
}

// liveTally counts rows and sums a hash of each.
type liveTally struct{ rows, hashes uint64 }

func newLiveStore(db *clickhouse.DB) *liveStore {
	return &liveStore{db: db, tables: map[string]time.Time{}}
}

func (l *liveStore) copyOf(gen *generation.Generation) *liveCopy {
	if l == nil || gen.Live == nil || gen.Live.Frozen {
		return nil
	}
	if held := l.current.Load(); held != nil && held.names == gen.Names {
		return held
	}
	return nil
}

// holding returns the copy, if any, that has gen's overlay up to a position.
func (l *liveStore) holding(gen *generation.Generation) (held *liveCopy, through uint64) {
	if held := l.copyOf(gen); held != nil {
		if next, _ := slices.BinarySearch(held.batches, gen.Live.Position+1); next > 0 {
			return held, held.batches[next-1]
		}
	}
	return nil, 0
}

// changesAfter returns, by tag, the changes of gen's overlay after a position.
func changesAfter(gen *generation.Generation, through uint64) (lacking []generation.Changes) {
	for _, tag := range gen.Live.Changed(gen.Catalogue.Tags...) {
		if changes := gen.Live.Of(tag).After(through); changes.Len() > 0 {
			lacking = append(lacking, changes)
		}
	}
	return lacking
}

// lost reports whether a query failed for want of the table or of its rows.
func (c *liveCopy) lost(err error) bool {
	code := clickhouse.Code(err)
	return (code == clickhouse.UnknownTable || code == clickhouse.Thrown) && strings.Contains(clickhouse.Message(err), c.table)
}

func (l *liveStore) forget() { l.current.Store(nil) }

func (l *liveStore) follow(ctx context.Context, gen *generation.Generation) error {
	if _, through := l.holding(gen); len(changesAfter(gen, through)) == 0 {
		return nil
	}
	changes := uint64(0)
	for _, of := range gen.Live.Tags {
		changes += uint64(of.Len())
	}
	before, held := l.current.Load(), l.copyOf(gen)
	if held == nil || held.tally.rows > 2*changes+spareRows {
		held = &liveCopy{names: gen.Names, table: gen.Names.Table(liveRole + strconv.FormatInt(time.Now().UnixNano(), 36))}
		l.tables[held.table] = time.Time{}
		err := l.db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s, position UInt64) ENGINE = MergeTree ORDER BY tag SETTINGS old_parts_lifetime = 0", held.table, changeColumns))
		if err != nil {
			return fmt.Errorf("create table %s: %w", held.table, err)
		}
	}
	next, err := l.write(ctx, gen, *held)
	if err != nil {
		l.forget() // some of the batch may be there
		return fmt.Errorf("write live values to table %s: %w", held.table, err)
	}
	l.current.CompareAndSwap(before, next) // unless it was forgotten meanwhile
	l.tables[next.table] = time.Now()
	return nil
}

// write adds a batch.
func (l *liveStore) write(ctx context.Context, gen *generation.Generation, held liveCopy) (*liveCopy, error) {
	var (
		tag, text      proto.ColStr
		product        proto.ColUInt32
		code, position proto.ColUInt64
		items          = new(proto.ColStr).Array()
		row            []byte
	)
	input := proto.Input{
		{Name: "tag", Data: &tag}, {Name: "product", Data: &product}, {Name: "code", Data: &code},
		{Name: "text", Data: &text}, {Name: "items", Data: items}, {Name: "position", Data: &position},
	}
	err := l.db.Write(ctx, held.table, input, func(send func() error) error {
		for _, changed := range gen.Live.Changed(gen.Catalogue.Tags...) {
			changes := gen.Live.Of(changed)
			if len(held.batches) > 0 {
				changes = changes.After(held.batches[len(held.batches)-1])
			}
			for _, i := range changes.Holding() {
				c, t, list := changes.At(i)
				tag.Append(changed.Storage.Column)
				product.Append(changes.Numbers[i])
				code.Append(c)
				text.Append(t)
				items.Append(list)
				position.Append(changes.Positions[i])
				row = appendRow(row[:0], changed, changes, i)
				held.tally.rows++
				held.tally.hashes += uint64(crc32.ChecksumIEEE(row))
				if product.Rows() == liveBlockRows {
					if err := send(); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
	// A query is pinned to a position for seconds at most.
	const remembered = 256
	held.batches = append(slices.Clone(held.batches[max(0, len(held.batches)-remembered):]), gen.Live.Position)
	return &held, err
}

func (l *liveStore) check(ctx context.Context, gen *generation.Generation) (repaired bool, err error) {
	held := l.copyOf(gen)
	if held == nil {
		return false, nil
	}
	var found liveTally
	sql := "SELECT count(), sum(CRC32(formatRowNoNewline('RowBinary', tag, product, code, text, items, position))) FROM " + held.table
	err = l.db.Row(clickhouse.WithSettings(ctx, clickhouse.Settings{"max_threads": 1}), sql, &found.rows, &found.hashes)
	if err != nil && clickhouse.Code(err) != clickhouse.UnknownTable {
		return false, fmt.Errorf("sum up table %s: %w", held.table, err)
	}
	if found == held.tally {
		return false, nil
	}
	l.forget()
	return true, l.follow(ctx, gen)
}

func (l *liveStore) dropUnused(ctx context.Context, grace time.Duration) error {
	for _, table := range slices.Sorted(maps.Keys(l.tables)) {
		if held := l.current.Load(); held != nil && held.table == table {
			l.tables[table] = time.Now()
		} else if time.Since(l.tables[table]) >= grace {
			if err := l.db.Exec(ctx, "DROP TABLE IF EXISTS "+table+" SYNC"); err != nil {
				return fmt.Errorf("drop table %s: %w", table, err)
			}
			delete(l.tables, table)
		}
	}
	return nil
}
