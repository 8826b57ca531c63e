package selection

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
)

// spareCodes lends the slices that ranks are made from, as fresh memory costs more than the ranking.
var spareCodes = sync.Pool{New: func() any { return new([]uint64) }}

// withCodes lends use a tag's codes, by product number.
func (r *Reader) withCodes(ctx context.Context, gen *generation.Generation, tag *tags.Tag, toCodes func(*vector.Vector) []uint64, use func([]uint64)) error {
	known, err := r.Keys(ctx, gen)
	if err != nil {
		return err
	}
	size, spare := int(known.Greatest())+1, spareCodes.Get().(*[]uint64)
	defer spareCodes.Put(spare)
	*spare = slices.Grow((*spare)[:0], size)[:size]
	codes := *spare
	if r.ranked != nil && len(gen.Live.Of(tag).Codes) > 0 {
		err = r.patchCodes(ctx, gen, tag, codes)
	} else {
		err = r.readCodes(ctx, gen, tag, toCodes, codes)
	}
	if err == nil {
		use(codes)
	}
	return err
}

// patchCodes is readCodes for a coded tag with live changes. It keeps the day's
// codes and lays the changes over them, so that the next change needs no engine.
func (r *Reader) patchCodes(ctx context.Context, gen *generation.Generation, tag *tags.Tag, codes []uint64) error {
	key := rankKey{table: gen.Table(), tag: columnOf(tag), dayCodes: true}
	if day, ok := r.ranked.kept.GetIfPresent(key); ok {
		clear(codes[copy(codes, day.dayCodes):])
	} else {
		if err := r.readCodes(ctx, gen.With(nil), tag, sortableCodes, codes); err != nil {
			return err
		}
		r.ranked.kept.Set(key, ranked{dayCodes: slices.Clone(codes), bytes: 8 * len(codes)})
	}
	changes := gen.Live.Of(tag)
	for i, number := range changes.Numbers {
		codes[number] = changes.Codes[i]
	}
	return nil
}

// readCodes fills codes, which is indexed by product number, with a tag's
// values as toCodes numbers them.
func (r *Reader) readCodes(ctx context.Context, gen *generation.Generation, tag *tags.Tag, toCodes func(*vector.Vector) []uint64, codes []uint64) error {
	clear(codes)
	if r.cache != nil && tag.Storage.Coded() {
		if err := r.cache.Codes(ctx, gen, tag, codes); !PassOn(ctx, EngineCache, err) {
			return err
		}
	}
	all, err := r.Column(ctx, gen, tag)
	if err != nil {
		return err
	}
	for row, code := range toCodes(&all.Columns[0]) {
		codes[all.Numbers[row]] = code
	}
	return nil
}

// sortableCodes returns numbers that sort as a column's values do, with 0 for missing.
func sortableCodes(column *vector.Vector) []uint64 {
	if column.U64 != nil {
		return column.U64
	}
	codes := make([]uint64, column.Rows())
	if column.TextEnds == nil {
		for row := range codes {
			codes[row] = column.Uint(row)
		}
		return codes
	}
	rows := make([]int, len(codes))
	for row := range rows {
		rows[row] = row
	}
	slices.SortFunc(rows, func(a, b int) int { return bytes.Compare(column.Text(a), column.Text(b)) })
	code, last := uint64(0), []byte(nil)
	for _, row := range rows {
		if text := column.Text(row); !bytes.Equal(text, last) {
			code, last = code+1, text
		}
		codes[row] = code
	}
	return codes
}

// groupCodes is sortableCodes for where only equality matters, which spares text a sort.
func groupCodes(column *vector.Vector) []uint64 {
	if column.TextEnds == nil {
		return sortableCodes(column)
	}
	codes, known := make([]uint64, column.Rows()), map[string]uint64{"": 0}
	for row := range codes {
		code, ok := known[string(column.Text(row))]
		if !ok {
			code = uint64(len(known))
			known[string(column.Text(row))] = code
		}
		codes[row] = code
	}
	return codes
}
