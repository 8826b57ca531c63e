package clickhouse

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/vector"
)

// heldBytes is how much of an answer is kept from the caller until all of it has
// come. A read that breaks off within that can begin again elsewhere.
const heldBytes = 8 << 20

// Visitor takes a block of rows, whose vectors are reused once it returns.
type Visitor = func(block []vector.Vector) error

// Read is DB.Read on a holder. If the read breaks off, another takes over,
// unless visit has had some of the rows.
func (h Holders) Read(ctx context.Context, sql string, visit Visitor) error {
	return h.ReadBy(ctx, func(ctx context.Context, on *DB, visit Visitor) error { return on.Read(ctx, sql, visit) }, visit)
}

// ReadBy is Read for a query that depends on which server is asked.
func (h Holders) ReadBy(ctx context.Context, read func(ctx context.Context, on *DB, visit Visitor) error, visit Visitor) error {
	var (
		held     [][]vector.Vector
		size     int
		visitErr error
	)
	h.committed = &atomic.Bool{}
	release := func() error {
		h.committed.Store(true)
		for ; len(held) > 0 && visitErr == nil; held = held[1:] {
			visitErr = visit(held[0])
		}
		return visitErr
	}
	err := h.Do(ctx, func(ctx context.Context, on *DB) error {
		held, size = nil, 0
		err := read(ctx, on, func(block []vector.Vector) error {
			if size += sizeOf(block); size <= heldBytes && !h.db.Lone() {
				held = append(held, clone(block))
				return nil
			}
			held = append(held, block)
			return release()
		})
		if visitErr != nil {
			return nil // the server is not to blame, and release reports it
		}
		return err
	})
	if err != nil {
		return err
	}
	return release()
}

func sizeOf(block []vector.Vector) (bytes int) {
	for _, v := range block {
		bytes += len(v.U8) + len(v.Bytes) + 2*len(v.U16) + 4*len(v.U32) + 8*(len(v.U64)+len(v.Ends)+len(v.TextEnds))
	}
	return bytes
}

func clone(block []vector.Vector) []vector.Vector {
	copies := make([]vector.Vector, len(block))
	for i, v := range block {
		copies[i] = vector.Vector{
			U8: slices.Clone(v.U8), U16: slices.Clone(v.U16), U32: slices.Clone(v.U32), U64: slices.Clone(v.U64),
			Bytes: slices.Clone(v.Bytes), TextEnds: slices.Clone(v.TextEnds), Ends: slices.Clone(v.Ends),
		}
	}
	return copies
}
