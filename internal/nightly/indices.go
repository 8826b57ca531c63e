package nightly

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
)

// withoutIndices starts the warning of a build that the search engine lacks. It goes when the indices come.
const withoutIndices = "ClickHouse alone holds this build until a server has made its search indices, as "

// longestRetry is the most time between two tries at indices that keep failing.
const longestRetry = 10 * time.Minute

var errSuperseded = errors.New("the build is no longer served, or has its indices")

// tendIndices sees to it that the search engine holds the served generation, until ctx ends.
func (b *Builder) tendIndices(ctx context.Context) {
	var (
		failed int64 // the build of the last failure
		retry  time.Duration
		due    time.Time
	)
	for sleep(ctx, b.pace.indices) == nil {
		gen, err := b.deps.Store.Current(ctx)
		if err != nil || gen.PlannedIndices == 0 || gen.Names.Build == failed && time.Now().Before(due) {
			continue
		}
		client := b.readySearch(ctx)
		if client == nil {
			continue
		}
		switch {
		case len(gen.Indices) == 0:
			err = b.catchUp(ctx, client, gen)
		case espush.New(client, b.deps.DB).Lost(ctx, gen):
			err = b.forgetIndices(ctx, gen)
		}
		if err == nil || errors.Is(err, errSuperseded) || ctx.Err() != nil {
			retry = 0
			continue
		}
		failed, retry = gen.Names.Build, min(max(2*retry, b.pace.indices), longestRetry)
		due = time.Now().Add(retry)
		b.deps.Log.Warn("could not make the search indices; ClickHouse answers, and they are tried again", "build", failed, "in", retry, "error", err)
	}
}

// catchUp lets requests use the indices only once they are reconciled.
func (b *Builder) catchUp(ctx context.Context, client *search.Client, gen *generation.Generation) error {
	build, began := gen.Names.Build, time.Now()
	b.deps.Log.Info("making the search indices that the served build lacks", "build", build)
	pushing, end := b.deps.Headroom.Begin(ctx, headroom.Background, nil)
	defer end()
	pushing, cancel := context.WithCancelCause(pushing)
	defer cancel(nil)
	pushing, holder, err := b.deps.DB.Holding(gen.Need()).Pick(pushing)
	if err != nil {
		return err
	}
	indices, found, err := espush.New(client, holder).CatchUp(pushing, gen, func(uint64) {
		if served, err := b.deps.Store.Current(ctx); err == nil && served.Names != gen.Names {
			cancel(errSuperseded)
		}
	})
	if err != nil {
		return err
	}
	err = b.deps.Store.Amend(ctx, build, func(stored *generation.Generation, report *meta.Report, categories []meta.Category) error {
		if len(stored.Indices) > 0 {
			return errSuperseded
		}
		stored.Indices = indices
		for i := range categories {
			categories[i].Search = &found.Counts[i]
		}
		report.Warnings = slices.DeleteFunc(report.Warnings, func(warning string) bool { return strings.HasPrefix(warning, withoutIndices) })
		report.Repairs = append(report.Repairs, found.Repairs...)
		report.Stages = append(report.Stages, stageSince("catch up search", began))
		return nil
	})
	if err != nil {
		return fmt.Errorf("record the indices: %w", err)
	}
	b.deps.Log.Info("the search engine has caught up", "build", build)
	return nil
}

func (b *Builder) forgetIndices(ctx context.Context, gen *generation.Generation) error {
	b.deps.Log.Warn("the search engine has lost an index of the served build, so ClickHouse answers until it is made again", "build", gen.Names.Build)
	return b.deps.Store.Amend(ctx, gen.Names.Build, func(stored *generation.Generation, report *meta.Report, categories []meta.Category) error {
		if !slices.Equal(stored.Indices, gen.Indices) {
			return errSuperseded
		}
		stored.Indices = nil
		for i := range categories {
			categories[i].Search = nil
		}
		report.Warnings = append(report.Warnings, withoutIndices+"the search engine has lost them")
		return nil
	})
}
