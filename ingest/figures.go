package ingest

import (
	"context"
	"errors"
)

// Figures sums up all streams, naming none.
type Figures struct {
	Streams, Failing int
	Writes           int64 // ever
	Firing           int64 // pairs of alert and subject
	Records          uint64
	Behind           int64
}

// Figures needs no engine, and reads no rows.
func (v *Service) Figures(ctx context.Context) (Figures, error) {
	f := Figures{Streams: len(v.streams)}
	for _, s := range v.streams {
		failing := s.problem.Load().stands()
		if s.consumer != nil {
			topic := s.consumer.Status()
			f.Records, f.Behind, failing = f.Records+topic.Records, f.Behind+topic.Behind, failing || topic.Error != ""
		}
		if failing {
			f.Failing++
		}
	}
	if len(v.streams) == 0 {
		return f, nil
	}
	store := v.streams[0].store
	err := errors.Join(store.DB(ctx).Model(&firing{}).Count(&f.Firing).Error,
		store.DB(ctx).Model(&record{}).Select("CAST(COALESCE(SUM(revision), 0) AS BIGINT)").Scan(&f.Writes).Error)
	return f, err
}
