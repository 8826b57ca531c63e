package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/live"
)

const (
	// A stream is looked at every watchRest, or less often if that would take over a fifth of the time.
	watchRest  = time.Second
	watchShare = 4
	// quietRest is how often windows move on while no row arrives.
	quietRest = 5 * time.Second
	// featureBatch is how many products' features go in one live batch.
	featureBatch = 10_000
)

// Watch keeps features and alerts up to date until ctx ends.
func (v *Service) Watch(ctx context.Context) {
	var running sync.WaitGroup
	for _, s := range v.streams {
		if len(s.Features)+len(s.Alerts) > 0 {
			running.Go(func() { (&watcher{stream: s}).run(ctx) })
		}
	}
	running.Wait()
}

// watcher follows one stream.
type watcher struct {
	*stream
	version string
	looked  time.Time
	sent    map[string]string // by key: its features as last set
}

func (w *watcher) run(ctx context.Context) {
	for {
		began := time.Now()
		w.report(ctx, w.look(ctx))
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(watchRest, watchShare*time.Since(began))):
		}
	}
}

// report logs a failure once, however long it lasts, and shows it in the stream's status.
func (s *stream) report(ctx context.Context, err error) {
	if err == nil || ctx.Err() != nil {
		return
	}
	if before := s.problem.Swap(&problem{err.Error(), time.Now()}); !before.stands() || before.text != err.Error() {
		s.log.Warn("a stream's features, alerts or lookups are not up to date", "error", err)
	}
}

// problem is a failure, which stands for as long as it keeps being reported.
type problem struct {
	text string
	at   time.Time
}

func (p *problem) stands() bool { return p != nil && time.Since(p.at) < time.Minute }

func (w *watcher) look(ctx context.Context) error {
	events, err := w.events(ctx)
	now := w.now()
	if err != nil || events.Version == w.version && now.Sub(w.looked) < quietRest {
		return err
	}
	r, err := w.load(ctx)
	if err != nil || r.Revision == 0 { // before its first row, a stream knows few of its columns
		return err
	}
	// Whatever was in a window when it was last looked at may have left it since.
	watched := now
	if r.WatchedMs > 0 {
		watched = time.UnixMilli(r.WatchedMs)
	}
	w.version, w.looked = events.Version, now
	if err := errors.Join(w.setFeatures(ctx, events, watched, now), w.raiseAlerts(ctx, events, watched, now)); err != nil {
		return err
	}
	return w.note(ctx, "watched_ms", now.UnixMilli())
}

// setFeatures sends the features that have changed as live updates.
func (w *watcher) setFeatures(ctx context.Context, events *generation.Events, watched, now time.Time) error {
	var (
		names, figures []string
		unready        error
	)
	since := now
	for _, name := range slices.Sorted(maps.Keys(w.Features)) {
		// One that lacks a column, as before the first order, must not hold up the others.
		figure, err := w.measureSQL(w.Features[name], events.Columns, now)
		if err != nil {
			unready = errors.Join(unready, fmt.Errorf("feature %s: %w", name, err))
			continue
		}
		names, figures = append(names, name), append(figures, figure)
		if start := w.Features[name].Window.start(watched, w.zone); start.Before(since) {
			since = start
		}
	}
	if len(names) == 0 {
		return unready
	}
	var updates []live.Update
	sent := make(map[string]string, len(w.sent))
	err := w.grouped(ctx, events, keyColumn, "arrayStringConcat(["+strings.Join(figures, ", ")+"], ' ')", since, now, func(block []vector.Vector, row int) {
		key, all := string(block[0].Text(row)), string(block[1].Text(row))
		before, known := w.sent[key]
		if sent[key] = all; known && before == all {
			return
		}
		update := live.Update{Key: key, Tags: make(map[string]any, len(names))}
		for i, figure := range strings.Split(all, " ") {
			if update.Tags[names[i]] = nil; figure != "" {
				update.Tags[names[i]] = json.Number(figure)
			}
		}
		updates = append(updates, update)
	})
	if err != nil {
		return fmt.Errorf("compute features: %w", err)
	}
	var refused error
	for part := range slices.Chunk(updates, featureBatch) {
		result, err := w.apply(ctx, part)
		if err != nil {
			w.sent = nil
			return fmt.Errorf("set features: %w", err)
		}
		for _, rejected := range result.Rejected {
			delete(sent, part[rejected.Index].Key)
			refused = fault.Invalid("set the features of %s, whose tags exist from the next build: %s", part[rejected.Index].Key, rejected.Reason)
		}
	}
	w.sent = sent
	return errors.Join(unready, refused)
}
