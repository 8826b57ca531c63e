package ingest

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
)

// Prepare makes every stream's tables now, since servers that follow read them and cannot.
// A stream that fails says so in its status, and is tried again when it is next used.
func (v *Service) Prepare(ctx context.Context) {
	for _, s := range v.streams {
		_, err := s.current(ctx)
		s.report(ctx, err)
	}
}

// asLed returns the stream's record as the leading server keeps it.
func (s *stream) asLed(ctx context.Context) (record, error) {
	r, err := s.load(ctx)
	if errors.Is(err, gorm.ErrRecordNotFound) {
		err = fault.Unavailable("the leading server has yet to set up stream %s; if it is new in the config, restart that server too", s.Name)
	}
	return r, err
}
