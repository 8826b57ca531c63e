package pool

import (
	"context"

	"github.com/assort-dev/assort/selection"
)

// Trial is what publishing an unsaved draft would do.
type Trial struct {
	Preview
	First []string `json:"first" nullable:"false" doc:"The first members in order, as many as limit. Before starts: those that it would have then."`
}

// Try previews a draft as if it were the pool's next version, and saves
// nothing. The pool need not exist.
func (s *Service) Try(ctx context.Context, name string, draft Draft, limit int) (*Trial, error) {
	if _, err := selection.CheckLimit(&limit, DefaultSample, MaxSample); err != nil {
		return nil, err
	}
	if err := s.checkDraft(ctx, name, &draft); err != nil {
		return nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	row, err := lookUpPool(s.deps.Store.DB(ctx), name)
	if err != nil {
		return nil, err
	}
	if row == nil {
		row = &poolRow{Name: name}
	}
	row.Version, row.Mentions = row.Version+1, mentionsOf(name, &draft.Definition)
	p, err := s.proposeDefinition(ctx, st, row, draft.Definition, limit)
	if err != nil {
		return nil, err
	}
	trial := &Trial{Preview: p.preview, First: []string{}}
	trial.Token = "" // only what is saved can be published
	if p.chosen == nil {
		return trial, nil
	}
	table, err := s.deps.Reader.Keys(ctx, st.gen)
	if err != nil {
		return nil, err
	}
	trial.First = append(trial.First, table.Keys(run(p.chosen, 0, limit))...)
	return trial, nil
}
