package selection

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/internal/ranks"
	"github.com/assort-dev/assort/tags"
)

// rankBytes bounds the rank columns that a Reader keeps.
const rankBytes = 256 << 20

// makersOfRanks lets the parts of a usual score be ranked side by side.
const makersOfRanks = 3

// rankStore keeps rank columns, two at most for each tag and grouping: that of
// the day table, and that of the newest live values that were asked about.
type rankStore struct {
	kept *otter.Cache[rankKey, ranked]
	// Few columns are made at a time, so that many requests for one cost few
	// makings, and a burst of different ones takes the memory of few.
	making chan struct{}
}

type rankKey struct {
	table       string
	tag, within string // storage columns, or empty
	live        bool
}

// ranked is a column, and the last live change of its tags that it reflects.
type ranked struct {
	*ranks.Column
	version uint64
}

func newRankStore() *rankStore {
	return &rankStore{making: make(chan struct{}, makersOfRanks), kept: otter.Must(&otter.Options[rankKey, ranked]{
		MaximumWeight: rankBytes,
		Weigher:       func(_ rankKey, r ranked) uint32 { return uint32(min(r.Bytes(), math.MaxInt32)) },
	})}
}

// scoring finds the ranks of a score's parts.
func (r *Reader) scoring(ctx context.Context, gen *generation.Generation, scorer *Scorer) (s *scoring, err error) {
	if gen.Archived {
		return nil, fault.Gone("a score ranks products among the whole catalogue, and of %s only pools' members are still kept; sort by tags instead, or read the pool's members of that day, which are in its order", gen.Day)
	}
	if gen.Live != nil && gen.Live.Everyone != nil {
		if gen, err = gen.Live.Everyone(ctx, scorer.Tags()); err != nil {
			return nil, err
		}
	}
	s = &scoring{Scorer: scorer, reader: r, columns: make([]*ranks.Column, len(scorer.parts))}
	var parts errgroup.Group
	parts.SetLimit(makersOfRanks)
	for i, tag := range scorer.parts {
		parts.Go(func() (err error) {
			if s.columns[i], err = r.ranks(ctx, gen, tag, scorer.within); err != nil {
				return fmt.Errorf("rank products by %q: %w", tag.Name, err)
			}
			return nil
		})
	}
	return s, parts.Wait()
}

// ranks returns the standings by a tag, within the values of another. Either may be nil.
func (r *Reader) ranks(ctx context.Context, gen *generation.Generation, tag, within *tags.Tag) (*ranks.Column, error) {
	store := r.ranked
	if store == nil {
		return r.readRanks(ctx, gen, tag, within)
	}
	values, groups := changesOf(gen, tag), changesOf(gen, within)
	base := rankKey{table: gen.Table(), tag: columnOf(tag), within: columnOf(within)}
	key, version := base, max(values.Version(), groups.Version())
	key.live = values.Len()+groups.Len() > 0
	// A snapshot's values need not have the log's positions.
	keep := !key.live || !gen.Live.Frozen
	if kept, ok := store.kept.GetIfPresent(key); ok && keep && kept.version == version {
		return kept.Column, nil
	}
	select {
	case store.making <- struct{}{}:
		defer func() { <-store.making }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	from, ok := store.kept.GetIfPresent(key)
	if ok && keep && from.version == version {
		return from.Column, nil
	}
	keep = keep && from.version <= version
	var (
		column *ranks.Column
		err    error
	)
	switch {
	case !key.live || len(values.Texts)+len(groups.Texts) > 0: // text has no codes to change
		column, err = r.readRanks(ctx, gen, tag, within)
	case ok && keep:
		column = from.With(coded(groups.After(from.version)), coded(values.After(from.version)))
	default:
		if from, ok = store.kept.GetIfPresent(base); !ok {
			if from.Column, err = r.readRanks(ctx, gen.With(nil), tag, within); err != nil {
				return nil, err
			}
			store.kept.Set(base, from)
		}
		column = from.With(coded(groups), coded(values))
	}
	if err == nil && keep {
		store.kept.Set(key, ranked{column, version})
	}
	return column, err
}

func changesOf(gen *generation.Generation, tag *tags.Tag) generation.Changes {
	if tag == nil {
		return generation.Changes{}
	}
	return gen.Live.Of(tag)
}

func columnOf(tag *tags.Tag) string {
	if tag == nil {
		return ""
	}
	return tag.Storage.Column
}

func coded(changes generation.Changes) ranks.Changes {
	return ranks.Changes{Numbers: changes.Numbers, Codes: changes.Codes}
}

func (r *Reader) readRanks(ctx context.Context, gen *generation.Generation, tag, within *tags.Tag) (*ranks.Column, error) {
	wanted := slices.DeleteFunc([]*tags.Tag{tag, within}, func(tag *tags.Tag) bool { return tag == nil })
	all, err := r.gatherAll(ctx, gen, ScanQuery{Cond: rule.Const(true), Tags: wanted})
	if err != nil {
		return nil, err
	}
	var values, groups []uint64
	if tag != nil {
		values = sortableCodes(&all.Columns[0])
	}
	if within != nil {
		groups = groupCodes(&all.Columns[len(wanted)-1])
	}
	return ranks.New(all.Numbers, groups, values), nil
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
