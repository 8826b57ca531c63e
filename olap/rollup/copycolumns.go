package rollup

import (
	"context"
	"encoding/binary"
	"math/big"
	"slices"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/olap/internal/distinct"
	"github.com/assort-dev/assort/olap/internal/floatsum"
	"github.com/assort-dev/assort/olap/internal/opentext"
	"github.com/assort-dev/assort/tags"
)

// Item is a value, and its text as opentext reads it.
type Item struct {
	Value tags.Value
	Text  string
}

// Kind is what the cells of different days have in common.
type Kind struct {
	Known bool    // its rows are of known products
	Items []*Item // by dimension; those of equal values are the same
}

// kinds numbers the kinds of one table as they are met.
type kinds struct {
	listed atomic.Pointer[[]Kind]
	top    atomic.Uint32 // the greatest number of a visitor so far

	// Only a read of hold uses these.
	numbers map[string]uint32
	items   []map[string]*Item // by dimension
}

// Position returns the place of a dimension among a Kind's items.
func (r *Rollup) Position(field *tags.Tag) int { return slices.Index(r.by, field) }

// Kinds returns each cell's position in a list of kinds, which may have those of other days too.
func (c *Copy) Kinds(ctx context.Context) (cells [][]uint32, list []Kind, err error) {
	exprs := []string{"toString(" + PlaceColumn + " != 0)"}
	for _, field := range c.by {
		column := c.dimensions[field].Storage.Column
		if field.Type == tags.Float {
			column += " + 0" // so that -0 is 0
		}
		exprs = append(exprs, opentext.SQL("CAST("+column+" AS "+plainKind(field)+")"))
	}
	cells, err = hold(ctx, c, func(block []vector.Vector, row int) (uint32, int) { return c.kinds.number(c.by, block, row), 0 }, exprs...)
	if listed := c.kinds.listed.Load(); listed != nil {
		list = *listed
	}
	return cells, list, err
}

func plainKind(field *tags.Tag) string {
	if field.Type == tags.String {
		return "String"
	}
	return openKind(field)
}

func (k *kinds) number(by []*tags.Tag, block []vector.Vector, row int) uint32 {
	if k.numbers == nil {
		k.numbers, k.items = map[string]uint32{}, make([]map[string]*Item, len(by))
		for d := range by {
			k.items[d] = map[string]*Item{}
		}
		k.listed.Store(new([]Kind))
	}
	id := make([]byte, 0, 128)
	for i := range block {
		text := block[i].Text(row)
		id = append(binary.AppendUvarint(id, uint64(len(text))), text...)
	}
	if number, found := k.numbers[string(id)]; found {
		return number
	}
	kind := Kind{Known: string(block[0].Text(row)) == "1", Items: make([]*Item, len(by))}
	for d, field := range by {
		text := string(block[1+d].Text(row))
		if k.items[d][text] == nil {
			k.items[d][text] = &Item{opentext.Value(field, text), text}
		}
		kind.Items[d] = k.items[d][text]
	}
	list := append(*k.listed.Load(), kind)
	k.listed.Store(&list)
	k.numbers[string(id)] = uint32(len(list) - 1)
	return uint32(len(list) - 1)
}

// Counts returns RowsColumn, or a States.Count.
func (c *Copy) Counts(ctx context.Context, column string) ([][]uint64, error) {
	return hold(ctx, c, func(block []vector.Vector, row int) (uint64, int) { return block[0].U64[row], 0 }, column)
}

// Whole is a number of 128 bits, in two's complement.
type Whole struct{ High, Low uint64 }

// WholeSums returns the sums of a field that is not a float.
func (c *Copy) WholeSums(ctx context.Context, field *tags.Tag) ([][]Whole, error) {
	sum := c.states[field].Sum
	return hold(ctx, c, func(block []vector.Vector, row int) (Whole, int) {
		return Whole{block[0].U64[row], block[1].U64[row]}, 0
	},
		"toUInt64(bitShiftRight("+sum+", 64))", "toUInt64("+sum+")")
}

// FloatSums returns the sums of a float, as floatsum.Read does.
func (c *Copy) FloatSums(ctx context.Context, field *tags.Tag) ([][]*big.Int, error) {
	const bigBytes = 32
	return hold(ctx, c, func(block []vector.Vector, row int) (*big.Int, int) {
		sum := floatsum.Read(&block[0], &block[1], row)
		return sum, bigBytes + 8*cap(sum.Bits())
	}, floatsum.Readable(c.states[field].Sum)...)
}

// Extremes returns a field's States.Min or States.Max.
func (c *Copy) Extremes(ctx context.Context, field *tags.Tag, column string) ([][]Item, error) {
	const valueBytes = 64
	return hold(ctx, c, func(block []vector.Vector, row int) (Item, int) {
		text := string(block[0].Text(row))
		return Item{opentext.Value(field, text), text}, len(text) + valueBytes
	}, opentext.SQL(column))
}

// Sets returns the numbers of a field's visitors, none of which is above top.
func (c *Copy) Sets(ctx context.Context, field *tags.Tag) (sets [][]distinct.Set, top uint32, err error) {
	sets, err = hold(ctx, c, func(block []vector.Vector, row int) (distinct.Set, int) {
		first, end := block[0].Items(row)
		set := slices.Clone(block[0].U32[first:end])
		if len(set) > 0 {
			c.kinds.top.Store(max(c.kinds.top.Load(), slices.Max(set)))
		}
		return set, visitorBytes * cap(set)
	}, "bitmapToArray("+c.states[field].Set+")")
	return sets, c.kinds.top.Load(), err
}
