package app

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection/answers"
)

// shareAnswers returns the shared cache, or nil if there is none.
func (a *App) shareAnswers(config answers.SharedConfig, store *meta.Store, version string) (*answers.Shared, error) {
	var last atomic.Pointer[meta.Build]
	shared, err := answers.NewShared(config, func(ctx context.Context, id int64) (_ string, err error) {
		// A build's number comes again after a restore, but not its start.
		build := last.Load()
		if build == nil || build.ID != id {
			if build, err = store.Build(ctx, id); err != nil {
				return "", err
			}
			last.Store(build)
		}
		return fmt.Sprint(version, store.Instance(), store.History(), build.Started.UnixMilli()), nil
	}, a.log)
	if shared != nil {
		a.onClose(shared.Close)
	}
	return shared, err
}
