package pool

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/snapshot"
)

// Explain says why a product is in or out of a pool: now, by the live values of
// this moment, or else in the snapshot of a day or revision.
func (s *Service) Explain(ctx context.Context, pool, day string, revision int, key string) (*snapshot.Explanation, error) {
	st, record, err := s.find(ctx, pool, day, revision)
	if err != nil {
		return nil, err
	}
	if record.Current != nil && st.follows(pool) {
		if record, err = s.reconsider(ctx, st, st.entries[pool]); err != nil {
			return nil, err
		}
	}
	return s.deps.Snapshots.Explain(ctx, record, key)
}

// reconsider works out whom a pool leaves out at present, and why. Live rounds do not keep that.
func (s *Service) reconsider(ctx context.Context, st *state, e *entry) (*snapshot.Record, error) {
	r := s.newRound(ctx, st)
	if err := r.freshen(); err != nil {
		return nil, err
	}
	r.like = e.record
	p, req, flag, err := r.diagnose(e)
	if err != nil {
		return nil, err
	}
	now := &entry{record: e.view(r.gen, e.served())}
	now.record.Cut, now.record.Uses = snapshot.Cut{}, req.uses
	if p != nil {
		now.record.Uses = slices.Concat(p.uses, req.uses)
	}
	switch {
	case e.Flag != nil || flag != nil && !e.keeps():
		err = r.hold(e, now, req)
	case e.keeps():
		err = r.keep(now, e.good, requirement{cond: req.cond, uses: now.record.Uses})
	default:
		var chosen choice
		chosen, err = r.choose(p, req.cond)
		now.record.Cut = chosen.cut
	}
	now.record.Members = e.served()
	return now.record, err
}
