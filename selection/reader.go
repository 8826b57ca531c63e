package selection

import (
	"context"
	"fmt"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/tags"
)

// Reader reads products in bulk, by their numbers, from any generation: one
// that is served, one that is still being built, or an archive, of which it
// sees only the rows that were kept. Its conditions need not be lowered.
//
// It holds the table of keys and the ranks behind scores, so a process should share one.
type Reader struct {
	table  DayTable
	cache  Cache
	keys   *keys.Directory
	ranked *rankStore
}

// NewReader returns a Reader. The cache may be nil.
func NewReader(db *clickhouse.DB, cache Cache) *Reader {
	return &Reader{table: DayTable{DB: db}, cache: cache, keys: keys.NewDirectory(db), ranked: newRankStore()}
}

// UseLiveTable spares the reader's queries the changes that a table holds. It
// must come before any of them.
func (r *Reader) UseLiveTable(table *chpush.LiveTable) { r.table.Live = table }

// uncached returns a Reader that asks ClickHouse for everything but keys.
func (r *Reader) uncached() *Reader {
	plain := *r
	plain.cache, plain.ranked = nil, nil
	return &plain
}

// Keys returns the keys of the products of gen and of all builds before it.
func (r *Reader) Keys(ctx context.Context, gen *generation.Generation) (*keys.Table, error) {
	return r.keys.For(ctx, gen.Names)
}

// Matching returns a new bitmap of the products that meet cond.
func (r *Reader) Matching(ctx context.Context, gen *generation.Generation, cond rule.Cond) (*roaring.Bitmap, error) {
	if cond = rule.Lower(cond); cond == rule.Const(false) {
		return roaring.New(), nil
	}
	if r.cache != nil {
		if matching, err := r.cache.Matching(ctx, gen, cond); !PassOn(ctx, EngineCache, err) {
			return matching, err
		}
	}
	var numbers []uint32
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s", generation.NumberColumn, chpush.From(gen, cond), tosql.Where(cond))
	if err := r.table.readBlocks(ctx, gen, sql, func(block []vector.Vector) { numbers = append(numbers, block[0].U32...) }); err != nil {
		return nil, fmt.Errorf("list the matching products: %w", err)
	}
	return members.BitmapOf(numbers), nil
}

// Verdicts says how some products fare against conditions.
type Verdicts struct {
	// Held is those that the generation has a row for. The others were not in its
	// catalogue or, if it is an archive, may not have been kept.
	Held *roaring.Bitmap
	// Passed is, for each condition by itself, those of Held that meet it.
	Passed []*roaring.Bitmap
}

// Judge tests some products against each of conds.
func (r *Reader) Judge(ctx context.Context, gen *generation.Generation, products *members.Set, conds []rule.Cond) (Verdicts, error) {
	if r.cache != nil {
		if verdicts, err := r.judgeCached(ctx, gen, products, conds); !PassOn(ctx, EngineCache, err) {
			return verdicts, err
		}
	}
	var tests strings.Builder
	for i, cond := range conds {
		fmt.Fprintf(&tests, ", toUInt8(%s) AS passed%d", tosql.Where(cond), i)
	}
	var held []uint32
	passed := make([][]uint32, len(conds))
	err := r.table.readOf(ctx, gen, products, tests.String(), tagsOfConds(conds...), func(block []vector.Vector, row int) {
		number := block[0].U32[row]
		held = append(held, number)
		for i := range passed {
			if block[i+1].U8[row] != 0 {
				passed[i] = append(passed[i], number)
			}
		}
	})
	if err != nil {
		return Verdicts{}, fmt.Errorf("test products against conditions: %w", err)
	}
	verdicts := Verdicts{Held: members.BitmapOf(held), Passed: make([]*roaring.Bitmap, len(conds))}
	for i, numbers := range passed {
		verdicts.Passed[i] = members.BitmapOf(numbers)
	}
	return verdicts, nil
}

func (r *Reader) judgeCached(ctx context.Context, gen *generation.Generation, products *members.Set, conds []rule.Cond) (verdicts Verdicts, err error) {
	among := rule.InSet(products)
	verdicts.Passed = make([]*roaring.Bitmap, len(conds))
	verdicts.Held, err = r.cache.Matching(ctx, gen, among)
	for i := 0; i < len(conds) && err == nil; i++ {
		verdicts.Passed[i], err = r.cache.Matching(ctx, gen, rule.Lower(rule.All(among, conds[i])))
	}
	return verdicts, err
}

// Rows is the tags of a run of products.
type Rows struct {
	Values [][]tags.Value // by tag and then by product; nil where missing or not held
	Held   []bool         // by product, as in Verdicts
}

// Rows reads tags of distinct products. Each call may read the whole of those
// columns, so long runs are cheaper than many short ones.
func (r *Reader) Rows(ctx context.Context, gen *generation.Generation, numbers []uint32, wanted []*tags.Tag) (Rows, error) {
	if r.cache == nil {
		return r.table.rows(ctx, gen, numbers, wanted)
	}
	hits, held := make([]Hit, len(numbers)), make([]bool, len(numbers))
	for i, number := range numbers {
		hits[i].Number, held[i] = number, true
	}
	values, err := r.cache.Fetch(ctx, gen, hits, wanted)
	if PassOn(ctx, EngineCache, err) {
		return r.table.rows(ctx, gen, numbers, wanted)
	} else if err != nil {
		return Rows{}, err
	}
	var lacking []*tags.Tag
	for t, tag := range wanted {
		if values[t] == nil {
			lacking = append(lacking, tag)
		}
	}
	if lacking == nil {
		return Rows{Values: values, Held: held}, nil
	}
	rest, err := r.table.rows(ctx, gen, numbers, lacking)
	if err != nil {
		return Rows{}, err
	}
	for t := range values {
		if values[t] == nil {
			values[t], rest.Values = rest.Values[0], rest.Values[1:]
		}
	}
	return Rows{Values: values, Held: rest.Held}, nil
}
