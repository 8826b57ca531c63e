package selection

import (
	"context"
	"fmt"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Column returns every product's stored value of one tag, in no order.
func (r *Reader) Column(ctx context.Context, gen *generation.Generation, tag *tags.Tag) (Batch, error) {
	batch, err := r.gatherAll(ctx, gen, ScanQuery{Cond: rule.Const(true), Tags: []*tags.Tag{tag}})
	if err != nil {
		return Batch{}, fmt.Errorf("read tag %q: %w", tag.Name, err)
	}
	return batch, nil
}

// ScoreCodes returns the scores of products, in the stored form of the Scorer's Tag.
func (r *Reader) ScoreCodes(ctx context.Context, gen *generation.Generation, scorer *Scorer, numbers []uint32) ([]uint64, error) {
	s, err := r.scoring(ctx, gen, scorer)
	if err != nil {
		return nil, err
	}
	return s.codes(numbers), nil
}
