package selection

import (
	"context"
	"fmt"
	"math"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection/internal/ranks"
	"github.com/assort-dev/assort/tags"
)

// rankBytes bounds what a Reader keeps for ranks.
const rankBytes = 256 << 20

// makersOfRanks lets the parts of a usual score be ranked side by side.
const makersOfRanks = 3

// rankStore keeps groups and rank columns, two at most of each: that of the
// day table, and that of the newest live values that were asked about.
type rankStore struct {
	kept *otter.Cache[rankKey, ranked]
	// Few are made at a time, so that many requests for one cost few makings,
	// and a burst of different ones takes the memory of few.
	making chan struct{}
}

type rankKey struct {
	table       string
	tag, within string // storage columns; groups have no tag
	live        bool
	dayCodes    bool
}

// ranked is one of three things, and the last live change that it reflects.
type ranked struct {
	groups   *ranks.Groups
	column   *ranks.Column
	dayCodes []uint64 // of a live tag, so that a change needs no engine
	version  uint64
	bytes    int
}

func newRankStore() *rankStore {
	return &rankStore{making: make(chan struct{}, makersOfRanks), kept: otter.Must(&otter.Options[rankKey, ranked]{
		MaximumWeight: rankBytes,
		Weigher:       func(_ rankKey, r ranked) uint32 { return uint32(min(r.bytes, math.MaxInt32)) },
	})}
}

// ScoreCodes returns the scores of products, in the stored form of the Scorer's Tag.
func (r *Reader) ScoreCodes(ctx context.Context, gen *generation.Generation, scorer *Scorer, numbers []uint32) ([]uint64, error) {
	s, err := r.scoring(ctx, gen, scorer)
	if err != nil {
		return nil, err
	}
	return s.codes(numbers), nil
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
	var groups *ranks.Groups
	if scorer.within != nil {
		if groups, err = r.groups(ctx, gen, scorer.within); err != nil {
			return nil, fmt.Errorf("group products by %q: %w", scorer.within.Name, err)
		}
	}
	s = &scoring{Scorer: scorer, reader: r, columns: make([]*ranks.Column, len(scorer.parts))}
	var parts errgroup.Group
	parts.SetLimit(makersOfRanks)
	for i, tag := range scorer.parts {
		parts.Go(func() error {
			made, err := r.ranked.get(ctx, gen, tag, scorer.within, func() (made ranked, err error) {
				err = r.withCodes(ctx, gen, tag, sortableCodes, func(codes []uint64) {
					made.column = ranks.New(codes, groups)
					if made.bytes = made.column.Bytes(); changesOf(gen, scorer.within).Len() > 0 {
						made.bytes += groups.Bytes() // which it will soon be the last to hold
					}
				})
				return made, err
			})
			if s.columns[i] = made.column; err != nil {
				return fmt.Errorf("rank products by %q: %w", tag.Name, err)
			}
			return nil
		})
	}
	return s, parts.Wait()
}

// groups divides products by their value of a tag.
func (r *Reader) groups(ctx context.Context, gen *generation.Generation, tag *tags.Tag) (*ranks.Groups, error) {
	made, err := r.ranked.get(ctx, gen, nil, tag, func() (made ranked, err error) {
		err = r.withCodes(ctx, gen, tag, groupCodes, func(codes []uint64) {
			made.groups = ranks.NewGroups(codes)
			made.bytes = made.groups.Bytes()
		})
		return made, err
	})
	return made.groups, err
}

// get returns what is kept for two tags as gen has them, or else builds it. A
// nil store keeps nothing.
func (s *rankStore) get(ctx context.Context, gen *generation.Generation, tag, within *tags.Tag, build func() (ranked, error)) (ranked, error) {
	if s == nil {
		return build()
	}
	values, groups := changesOf(gen, tag), changesOf(gen, within)
	key := rankKey{table: gen.Table(), tag: columnOf(tag), within: columnOf(within), live: values.Len()+groups.Len() > 0}
	version := max(values.Version(), groups.Version())
	// A snapshot's values need not have the log's positions.
	keep := !key.live || !gen.Live.Frozen
	if kept, ok := s.kept.GetIfPresent(key); ok && keep && kept.version == version {
		return kept, nil
	}
	select {
	case s.making <- struct{}{}:
		defer func() { <-s.making }()
	case <-ctx.Done():
		return ranked{}, context.Cause(ctx)
	}
	kept, ok := s.kept.GetIfPresent(key)
	if ok && keep && kept.version == version {
		return kept, nil
	}
	made, err := build()
	if made.version = version; err == nil && keep && kept.version <= version {
		s.kept.Set(key, made)
	}
	return made, err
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
