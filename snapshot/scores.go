package snapshot

import (
	"context"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection"
)

// scorer returns nil if the pool has no score, or holds its members because its
// score no longer fits the catalogue.
func (r *Record) scorer(gen *generation.Generation) *selection.Scorer {
	scorer, _ := selection.ResolveScore(gen.Catalogue, r.Definition.Score)
	return scorer
}

// freezeScores keeps the members' scores, since an archive lacks the rest of the
// catalogue that they were ranked among.
func (s *Store) freezeScores(ctx context.Context, gen *generation.Generation, record *Record) (err error) {
	scorer := record.scorer(gen)
	if scorer == nil || record.Members.Len() == 0 {
		return nil
	}
	scores := segment{Numbers: record.Members.Set().Bitmap().ToArray()}
	if scores.Codes, err = s.deps.Reader.ScoreCodes(ctx, gen, scorer, scores.Numbers); err == nil {
		record.scores = record.unsaved.blobs.add(scores.encode())
	}
	return err
}

// scoresOf returns at least the scores of some members, whose numbers are in order.
func (s *Store) scoresOf(ctx context.Context, record *Record, scorer *selection.Scorer, numbers []uint32) (scores segment, err error) {
	if record.Current != nil {
		scores.Numbers = numbers
		scores.Codes, err = s.deps.Reader.ScoreCodes(ctx, record.Current, scorer, numbers)
		return scores, err
	}
	blobs := s.blobReader(ctx)
	scores = blobs.segment(record.scores)
	return scores, blobs.err
}

// explainScore returns nil where the pool has no score, or the product's is not known.
func (s *Store) explainScore(ctx context.Context, e *evidence, number uint32) (*selection.Scored, error) {
	scorer := e.scorer(e.gen)
	if scorer == nil || !e.catalogue.Contains(number) {
		return nil, nil
	}
	if e.gen.Archived {
		scores, err := s.scoresOf(ctx, e.Record, scorer, nil)
		if score, kept := scores.value(scorer.Tag, number); kept {
			return &selection.Scored{Score: score.(float64), Shares: []selection.Share{}}, nil
		}
		return nil, err
	}
	gen, err := s.thaw(ctx, e.gen, e.Record, nil, scorer.Tags())
	if err != nil {
		return nil, err
	}
	scored, err := s.deps.Reader.Scores(ctx, gen, scorer, []uint32{number})
	if err != nil {
		return nil, err
	}
	return &scored[0], nil
}
