package espush

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
)

const (
	pollEvery = 200 * time.Millisecond
	maxRanges = 256 // in the condition of one pass
	// The push can be paused after so many rows, when it has no query open.
	rowsPerStep = 1 << 17
)

// follow pushes each row once, as it appears in the table, until loaded is
// closed and no row is left.
func (r *rowPusher) follow(ctx context.Context, loaded <-chan struct{}) error {
	pushed := roaring.New()
	for last := false; !last; {
		select {
		case <-loaded:
			last = true
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		// Counting is free, and spares most polls the reading of every number.
		var rows uint64
		if err := r.db.Row(ctx, "SELECT count() FROM "+r.table, &rows); err != nil {
			return err
		}
		if !last && rows <= pushed.GetCardinality() {
			continue
		}
		fresh, err := r.numbers(ctx)
		if err != nil {
			return err
		}
		for fresh.AndNot(pushed); !fresh.IsEmpty(); {
			if err := headroom.Wait(ctx); err != nil {
				return err
			}
			step := firstOf(fresh, rowsPerStep)
			if err := r.push(ctx, cover(step), pushed.CheckedAdd); err != nil {
				return err
			}
			fresh.AndNot(step)
			fresh.AndNot(pushed)
		}
	}
	return nil
}

// firstOf returns the n least of numbers, or all.
func firstOf(numbers *roaring.Bitmap, n uint32) *roaring.Bitmap {
	first := numbers.Clone()
	if next, err := numbers.Select(n); err == nil {
		first.RemoveRange(uint64(next), math.MaxUint32+1)
	}
	return first
}

// numbers returns the numbers of the products that the table holds now.
func (r *rowPusher) numbers(ctx context.Context) (*roaring.Bitmap, error) {
	var text string
	sql := fmt.Sprintf("SELECT CAST(groupBitmapState(%s) AS String) FROM %s", generation.NumberColumn, r.table)
	if err := r.db.Row(ctx, sql, &text); err != nil {
		return nil, err
	}
	// After a form and a length comes a portable bitmap or, for a small set, a plain list.
	state := []byte(text)
	_, width := binary.Uvarint(state[1:])
	body, numbers := state[1+width:], roaring.New()
	if state[0] != 0 {
		return numbers, numbers.UnmarshalBinary(body)
	}
	for ; len(body) >= 4; body = body[4:] {
		numbers.Add(binary.LittleEndian.Uint32(body))
	}
	return numbers, nil
}

// cover returns a short condition on the sort key that holds for all of
// numbers, and for few others if those come in runs.
func cover(numbers *roaring.Bitmap) string {
	stride := uint64(numbers.Maximum()-numbers.Minimum())/maxRanges + 1
	var ranges [][2]uint64
	for next := numbers.Iterator(); next.HasNext(); {
		first := uint64(next.PeekNext())
		if n := len(ranges); n > 0 && ranges[n-1][1] == first {
			ranges[n-1][1] += stride
		} else {
			ranges = append(ranges, [2]uint64{first, first + stride})
		}
		if first+stride > math.MaxUint32 {
			break
		}
		next.AdvanceIfNeeded(uint32(first + stride))
	}
	conditions := make([]string, len(ranges))
	for i, r := range ranges {
		conditions[i] = fmt.Sprintf("%s BETWEEN %d AND %d", generation.NumberColumn, r[0], r[1]-1)
	}
	return strings.Join(conditions, " OR ")
}
