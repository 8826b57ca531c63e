package rollup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
)

const (
	// lookEvery is how soon a generation that another server published gets its rollups.
	lookEvery = 5 * time.Second
	// retryAfter is the rest after a refresh that failed.
	retryAfter = 30 * time.Second
)

var refreshSettings = clickhouse.Settings{
	"max_bytes_before_external_group_by": 768 << 20,
	"max_bytes_before_external_sort":     768 << 20,
	"os_thread_priority":                 10, // questions come first
}

// Work counts the days of all rollups that a refresh brought up to date.
type Work struct {
	Kept     int // as an earlier generation had them
	Patched  int // in the cells that products moved into or out of
	Computed int // from all their rows
}

// Wake tells Follow that a generation was published.
func (s *Store) Wake() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Follow refreshes each generation that comes to be served, until it is stopped.
func (s *Store) Follow() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for refreshed := int64(0); ctx.Err() == nil; {
			rest := lookEvery
			if gen, err := s.generations.Current(ctx); err == nil && gen.Names.Build != refreshed {
				if refreshed = gen.Names.Build; !s.refreshAndLog(ctx, gen) {
					refreshed, rest = 0, retryAfter
				} else {
					_ = s.Warm(ctx, gen) // a question reads what it lacks, and reports any failure
				}
			}
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-time.After(rest):
			}
		}
	}()
	return func() { cancel(); <-done }
}

// CatchUp refreshes the generation being served, for a process that will not stay to Follow.
func (s *Store) CatchUp(ctx context.Context) {
	if gen, err := s.generations.Current(ctx); err == nil {
		s.refreshAndLog(ctx, gen)
	}
}

func (s *Store) refreshAndLog(ctx context.Context, gen *generation.Generation) bool {
	began := time.Now()
	work, err := s.Refresh(ctx, gen)
	if err != nil && ctx.Err() == nil {
		s.log.WarnContext(ctx, "rollups are behind, so queries read raw rows", "build", gen.Names.Build, "error", err)
	} else if err == nil && work != (Work{}) {
		s.log.InfoContext(ctx, "rollups are up to date", "build", gen.Names.Build,
			"days_kept", work.Kept, "days_patched", work.Patched, "days_computed", work.Computed, "took", time.Since(began).Round(time.Millisecond))
	}
	return err == nil
}

// Refresh gives a generation all its dictionaries and rollups, newest days
// first. What it has done stays done if it is stopped.
func (s *Store) Refresh(ctx context.Context, gen *generation.Generation) (work Work, err error) {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	outcome := &refreshed{build: gen.Names.Build}
	defer func() {
		if err != nil {
			outcome.problems = append(outcome.problems, err.Error())
		}
		s.Forget()
		s.last.Store(outcome)
	}()
	s.dropCopies() // they are of other builds, which are seldom read again
	ctx, end := s.Headroom.Begin(clickhouse.WithSettings(ctx, refreshSettings), headroom.Background, nil)
	defer end()
	err = copies.Of(s.db).Derive(ctx, copies.Under(gen.Names.Table(generation.EventsRole)), func(ctx context.Context, on copies.Copy) (err error) {
		work, err = site{s, on.DB}.refresh(ctx, gen, outcome)
		return err
	})
	return work, err
}

func (s site) refresh(ctx context.Context, gen *generation.Generation, outcome *refreshed) (work Work, err error) {
	earlier, err := s.earlier(ctx, gen)
	if err != nil {
		return work, err
	}
	var wanted []outline
	if wanted, outcome.problems, err = s.wanted(ctx, gen, earlier); err != nil {
		return work, err
	}
	for _, problem := range outcome.problems {
		s.log.WarnContext(ctx, "a rollup is left out", "reason", problem)
	}
	var chunks []chunk
	for _, o := range wanted {
		r := define(gen, o)
		lacking, err := s.prepare(ctx, gen, r, earlier)
		if err != nil {
			return work, fmt.Errorf("rollup %s: %w", r.Name, err)
		}
		chunks = append(chunks, lacking...)
	}
	slices.SortStableFunc(chunks, func(a, b chunk) int { return b.urgency() - a.urgency() })
	for i, c := range chunks {
		if err := headroom.Wait(ctx); err != nil {
			return work, err
		}
		if err := s.fill(ctx, gen, c); err != nil {
			return work, fmt.Errorf("rollup %s: %w", c.rollup.Name, err)
		}
		work.Kept, work.Patched, work.Computed = work.Kept+len(c.kept), work.Patched+len(c.patched), work.Computed+len(c.computed)
		if next := i + 1; next < len(chunks) && !chunks[next].whole {
			s.Forget() // so that queries use what there is meanwhile
		}
	}
	return work, nil
}

// wanted makes a generation's dictionaries, and lists the rollups that it should have.
func (s site) wanted(ctx context.Context, gen *generation.Generation, earlier []*Rollup) (wanted []outline, problems []string, err error) {
	asked, problems := s.config.configured(gen)
	large := false
	for _, source := range gen.Sources {
		outlines, configured := asked[source]
		if source.Stored && source.Rows >= max(s.config.MinRows, 1) {
			if large = true; !configured {
				if outlines, err = s.choose(ctx, gen, source, earlier); err != nil {
					return nil, nil, err
				}
			}
		}
		wanted = append(wanted, outlines...)
	}
	if !large {
		return wanted, problems, nil
	}
	mapped := [][]string{gen.Catalogue.Category}
	for _, name := range s.config.Mapped {
		mapped = append(mapped, []string{name})
	}
	for _, names := range mapped {
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !mappable(gen.Catalogue.Lookup(name)) }) {
			err = errors.Join(err, s.createMapping(ctx, gen, newMapping(gen, names)))
		}
	}
	return wanted, problems, err
}

// earlier returns the rollups of the other generations that are still whole, newest first.
func (s site) earlier(ctx context.Context, gen *generation.Generation) (rollups []*Rollup, err error) {
	builds, err := s.tables(ctx, gen.Names.Instance)
	if err != nil {
		return nil, err
	}
	delete(builds, gen.Names.Build)
	for _, build := range slices.Backward(slices.Sorted(maps.Keys(builds))) {
		// One that is being swept away costs only the work that it would have saved.
		if other, err := s.generations.ByID(ctx, build); err == nil && !other.Archived {
			if shelf, err := s.survey(ctx, other); err == nil {
				rollups = append(rollups, shelf.Rollups...)
			}
		}
	}
	return rollups, ctx.Err()
}
