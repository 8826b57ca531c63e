package columns

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
	"github.com/assort-dev/assort/selection/columns/internal/texts"
	"github.com/assort-dev/assort/tags"
)

// fillSettings leave ClickHouse to the questions that it is answering meanwhile.
var fillSettings = clickhouse.Settings{"max_threads": 1, "max_block_size": 32768, "max_execution_time": 600}

var errChanged = errors.New("the table does not hold what its build left there")

// extent is what must be asked of ClickHouse to know the size of a part whose rows differ in length.
type extent struct {
	known   bool
	length  int64 // of all rows: bytes of text, or items of lists
	numbers int64 // one past the greatest product number
	words   int64 // about how many different values a live tag has
}

func (p part) fixedWidth() bool { return p.tag.Storage.Coded() && p.tag.Type != tags.List }

func (p part) sql() string {
	if p.search {
		return tags.FoldSQL(p.tag.Storage.Column)
	}
	return p.tag.Storage.Column
}

// peakBytes bounds the memory that reading a part takes, the result included.
func (p part) peakBytes(rows int, size extent) int64 {
	seen, starts := bitset.Bytes(rows), 4*int64(rows+1)
	switch {
	case size.length > math.MaxUint32 || rows > math.MaxInt32:
		return math.MaxInt64
	case p.tag.Live:
		const itemBytes = 32
		text := size.length
		if p.tag.Type == tags.List {
			text *= itemBytes
		}
		return seen + 8*int64(rows) + sliced.PeakBytes(rows, math.MaxUint64) + size.words*2*(wordBytes+text/int64(max(rows, 1)))
	case p.fixedWidth():
		return seen + int64(rows*p.tag.Storage.Bits/8) + sliced.PeakBytes(rows, p.tag.Stats.MaxCode)
	case p.tag.Type == tags.List:
		return 2*seen + starts + listBytes(rows, int(size.length), len(p.tag.Storage.Dictionary))
	case p.search:
		return 2*seen + starts + size.length + texts.IndexBytes(rows, size.length)
	case p.isLayout():
		return 2*starts + size.length + 4*max(size.numbers, int64(rows))
	}
	return 2*seen + starts + size.length
}

// reader reads parts from a day table.
type reader struct {
	db     *clickhouse.DB
	gen    *generation.Generation
	layout *layout // nil while that is being read
}

func (r reader) query(ctx context.Context, columns, order string, visit func([]vector.Vector) error) error {
	sql := fmt.Sprintf("SELECT %s FROM %s %s", columns, r.gen.Table(), order)
	return r.db.Holding(r.gen.Need()).Read(clickhouse.WithSettings(ctx, fillSettings), sql, visit)
}

func (r reader) measure(ctx context.Context, p part) (size extent, err error) {
	columns := fmt.Sprintf("sum(length(%s)), max(%s)", p.sql(), generation.NumberColumn)
	if p.tag.Live {
		columns += ", uniq(" + p.sql() + ")"
	}
	err = r.query(ctx, columns, "", func(block []vector.Vector) error {
		size = extent{known: true, length: int64(block[0].Uint(0)), numbers: int64(block[1].Uint(0)) + 1}
		if p.tag.Live {
			size.words = int64(block[2].Uint(0))
		}
		return nil
	})
	return size, err
}

func (r reader) read(ctx context.Context, p part, size extent) (column, error) {
	switch bits := p.tag.Storage.Bits; {
	case p.isLayout():
		return r.readLayout(ctx, size)
	case p.tag.Live:
		return r.readLive(ctx, p)
	case p.tag.Type == tags.List:
		return r.readList(ctx, p, size)
	case bits == 8:
		return readCodes(ctx, r, p, func(v *vector.Vector) []uint8 { return v.U8 })
	case bits == 16:
		return readCodes(ctx, r, p, func(v *vector.Vector) []uint16 { return v.U16 })
	case bits == 32:
		return readCodes(ctx, r, p, func(v *vector.Vector) []uint32 { return v.U32 })
	case bits == 64:
		return readCodes(ctx, r, p, func(v *vector.Vector) []uint64 { return v.U64 })
	}
	text, err := r.readText(ctx, p, size)
	if err == nil && p.search {
		return texts.NewIndex(text), nil
	}
	return text, err
}

// scan passes each block of an expression's values to visit, with the row of
// each. It fails unless every product comes exactly once.
func (r reader) scan(ctx context.Context, expr string, visit func(values *vector.Vector, rows []uint32) error) error {
	seen, total := bitset.New(r.layout.rows()), 0
	err := r.query(ctx, generation.NumberColumn+", "+expr, "", func(block []vector.Vector) error {
		rows := block[0].U32
		for i, number := range rows {
			row, found := r.layout.rowOf(number)
			if !found {
				return errChanged
			}
			rows[i] = uint32(row)
			seen.Add(row)
		}
		total += len(rows)
		return visit(&block[1], rows)
	})
	if different := seen.Count(); err == nil && (total != r.layout.rows() || different != total) {
		return fmt.Errorf("%w: %d rows of %d products, and not %d", errChanged, total, different, r.layout.rows())
	}
	return err
}

func readCodes[T sliced.Code](ctx context.Context, r reader, p part, field func(*vector.Vector) []T) (*sliced.Column, error) {
	codes := make([]T, r.layout.rows())
	err := r.scan(ctx, p.sql(), func(values *vector.Vector, rows []uint32) error {
		for i, code := range field(values) {
			codes[rows[i]] = code
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sliced.New(codes), nil
}

// readStarts reads the rows' lengths first, so that their contents can then go
// straight to their places.
func (r reader) readStarts(ctx context.Context, p part, size extent) ([]uint32, error) {
	starts := make([]uint32, r.layout.rows()+1)
	err := r.scan(ctx, "toUInt32(length("+p.sql()+"))", func(lengths *vector.Vector, rows []uint32) error {
		for i, length := range lengths.U32 {
			starts[rows[i]+1] = length
		}
		return nil
	})
	var total int64
	for i, length := range starts {
		total += int64(length)
		starts[i] = uint32(total)
	}
	if err == nil && total != size.length {
		err = errChanged
	}
	return starts, err
}

func (r reader) readText(ctx context.Context, p part, size extent) (*texts.Column, error) {
	starts, err := r.readStarts(ctx, p, size)
	if err != nil {
		return nil, err
	}
	text := &texts.Column{Starts: starts, Data: make([]byte, size.length)}
	return text, r.scan(ctx, p.sql(), func(values *vector.Vector, rows []uint32) error {
		for i, row := range rows {
			place, value := text.At(int(row)), values.Text(i)
			if len(place) != len(value) {
				return errChanged
			}
			copy(place, value)
		}
		return nil
	})
}

func (r reader) readList(ctx context.Context, p part, size extent) (*list, error) {
	starts, err := r.readStarts(ctx, p, size)
	if err != nil {
		return nil, err
	}
	items, words := make([]uint32, size.length), len(p.tag.Storage.Dictionary)
	err = r.scan(ctx, p.sql(), func(values *vector.Vector, rows []uint32) error {
		for i, row := range rows {
			place := items[starts[row]:starts[row+1]]
			first, end := values.Items(i)
			if len(place) != end-first {
				return errChanged
			}
			for k := range place {
				if place[k] = uint32(values.Uint(first + k)); int(place[k]) > words {
					return errChanged
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newList(starts, items, words), nil
}
