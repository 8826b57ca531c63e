package nightly

import (
	"fmt"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/meta"
)

// journal is a running build's report, which its steps write and its heartbeat reads.
type journal struct {
	mu      sync.Mutex
	report  meta.Report // its slices are only appended to or replaced, so copies are safe to read
	version int
}

func (j *journal) edit(change func(*meta.Report)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.report)
	j.version++
}

func (j *journal) read() (report meta.Report, version int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.report, j.version
}

func (j *journal) progress(text string) { j.edit(func(r *meta.Report) { r.Progress = text }) }

// advance is progress through a known number of products.
func (j *journal) advance(done, total uint64, what string) {
	j.edit(func(r *meta.Report) {
		r.Progress, r.Fraction = fmt.Sprintf("%s of %s products %s", count(done), count(total), what), float64(done)/float64(max(total, 1))
	})
}

func (j *journal) warn(format string, args ...any) {
	j.edit(func(r *meta.Report) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...)) })
}

func (j *journal) enter(stage string) {
	j.edit(func(r *meta.Report) { r.Stage, r.Progress, r.Fraction = stage, "", 0 })
}

// stage runs step as the build's present stage.
func (j *journal) stage(name string, step func() error) error {
	j.enter(name)
	return j.timed(name, step)
}

// timed records how long step takes, if it succeeds.
func (j *journal) timed(name string, step func() error) error {
	start := time.Now()
	if err := step(); err != nil {
		return err
	}
	took := stageSince(name, start)
	j.edit(func(r *meta.Report) { r.Stages = append(r.Stages, took) })
	return nil
}

func stageSince(name string, start time.Time) meta.Stage {
	return meta.Stage{Name: name, Seconds: float64(time.Since(start).Milliseconds()) / 1000}
}
