package keys

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
)

// Directory holds the newest Table. It reads none until one is asked for.
type Directory struct {
	db      *clickhouse.DB
	loading chan struct{} // a lock that a caller can stop waiting for
	newest  atomic.Pointer[edition]
}

// edition is a Table that was read once a build had numbered its products.
type edition struct {
	names generation.Names
	table *Table
}

// NewDirectory returns a Directory that holds nothing yet.
func NewDirectory(db *clickhouse.DB) *Directory {
	return &Directory{db: db, loading: make(chan struct{}, 1)}
}

// For returns a Table with the products of a build and of all builds before
// it. It takes no lock unless it has to read one.
func (d *Directory) For(ctx context.Context, names generation.Names) (*Table, error) {
	if table := d.covering(names); table != nil {
		return table, nil
	}
	select {
	case d.loading <- struct{}{}:
		defer func() { <-d.loading }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if table := d.covering(names); table != nil {
		return table, nil
	}
	var table *Table
	err := copies.Of(d.db).Read(ctx, func(ctx context.Context, on copies.Copy) (err error) {
		table, err = read(ctx, on.DB, names)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the products' keys: %w", err)
	}
	d.newest.Store(&edition{names, table})
	return table, nil
}

func (d *Directory) covering(names generation.Names) *Table {
	if e := d.newest.Load(); e != nil && e.names.Instance == names.Instance && e.names.Build >= names.Build {
		return e.table
	}
	return nil
}

func read(ctx context.Context, db *clickhouse.DB, names generation.Names) (*Table, error) {
	t := &Table{entries: make([]entry, 1)}
	sql := fmt.Sprintf("SELECT %s, %s FROM %s ORDER BY %[2]s", generation.NumberColumn, generation.KeyColumn, names.NumbersTable())
	err := db.Read(ctx, sql, func(block []vector.Vector) error {
		start := len(t.text)
		if t.text = append(t.text, block[1].Bytes...); len(t.text) > math.MaxUint32 {
			return errors.New("together they are longer than the limit of 4 GiB")
		}
		for i, number := range block[0].U32 {
			t.entries = append(t.entries, entry{end: uint32(start + block[1].TextEnds[i]), number: number})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	t.text, t.entries = slices.Clone(t.text), slices.Clone(t.entries) // without the room that append left
	t.index()
	return t, nil
}
