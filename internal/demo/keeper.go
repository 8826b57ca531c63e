package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/web/api"
)

const (
	// HistoryDays is how many days before today the demo builds by default, so that its pools have a past.
	HistoryDays = 14
	// MostDays is as far back as snapshots last by default.
	MostDays = 90

	progressFile = "demo-progress.json"
	buildPoll    = 60 * time.Millisecond
)

// Keeper runs the shop on a server whose config is the one in Dir.
type Keeper struct {
	API  *client.Client
	Dir  string // of the shop
	Data string // the server's data folder, where the keeper notes how far it has come
	Days int    // of history
	Say  func(format string, args ...any)

	began         tags.Date
	read, watched time.Time // up to when the meters and the views have been sent
}

// progress lets a run carry on from an earlier one, and leave alone what the user has changed since.
type progress struct {
	Began tags.Date `json:"began"` // the day of the first run
	Built tags.Date `json:"built"`
	Steps int       `json:"steps"`
}

// Open brings the shop up to today: it exports and builds each day that is
// missing, and sets up on each what the shop's staff would have by then.
func (k *Keeper) Open(ctx context.Context, today tags.Date) error {
	steps, err := k.steps(today)
	if err != nil {
		return err
	}
	done, err := k.recall(today)
	if err != nil {
		return err
	}
	first := min(today, max(done.Built+1, today-tags.Date(k.Days)))
	for day := first; day <= today; day++ {
		k.Say("Building %s (%d of %d)...", day, day-first+1, today-first+1)
		if err := Write(k.Dir, day); err != nil {
			return err
		}
		if err := k.build(ctx, nightly.Request{Day: &day, Force: true, SkipSearch: day < today}); err != nil {
			return fmt.Errorf("build %s: %w", day, err)
		}
		for done.Steps < len(steps) && steps[done.Steps].ago >= int(today-day) {
			if err := steps[done.Steps].take(ctx); err != nil {
				return fmt.Errorf("set up the demo's %s: %w", steps[done.Steps].what, err)
			}
			done.Steps++
			if err := k.note(done); err != nil {
				return err
			}
		}
		done.Built = day
		if err := k.note(done); err != nil {
			return err
		}
	}
	k.began = done.Began
	return k.catchUp(ctx, time.Now())
}

func (k *Keeper) recall(today tags.Date) (done progress, err error) {
	path := filepath.Join(k.Data, progressFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return progress{Began: today}, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &done)
	}
	if err != nil {
		return done, fmt.Errorf("read %s: %w", path, err)
	}
	return done, nil
}

func (k *Keeper) note(done progress) error {
	return replaceFile(filepath.Join(k.Data, progressFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(done) })
}

func (k *Keeper) build(ctx context.Context, request nightly.Request) error {
	var started api.StartedBuild
	if err := k.API.Do(ctx, "/builds", request, &started); err != nil {
		return err
	}
	for poll := time.Tick(buildPoll); ; <-poll {
		var build meta.Build
		switch err := k.API.Get(ctx, fmt.Sprint("/builds/", started.ID), &build); {
		case err != nil || build.State == meta.Published:
			return err
		case build.State != meta.Running:
			return fmt.Errorf("%s: %s", build.State, build.Error)
		}
	}
}
