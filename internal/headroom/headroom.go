// Package headroom slows work down while a ClickHouse server is busy with
// something else, so that users' queries keep their speed.
//
// Work pauses between its steps, and only for a bounded multiple of the time
// that it has worked, so it always ends. Users' queries never wait here: they
// are package lanes' business.
package headroom

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// Priority says how readily a kind of work gives way.
type Priority int

// The priorities, lowest first.
const (
	// Background work gives way to repairs and builds too, and may take five times as long.
	Background Priority = iota
	// Warming may take three times as long. It does not give way to users'
	// queries, which it is about to relieve the server of.
	Warming
	// Repair gives a server or a cluster a copy that it lacks. Until it ends one more
	// loss may be an outage, so it gives way to no build, and may take twice as long.
	Repair
	// Build may take twice as long.
	Build
)

var priorities = [...]struct {
	name string
	rest int // the most, for each unit of work
}{Background: {"background", 4}, Warming: {"warming", 2}, Repair: {"repair", 1}, Build: {"build", 1}}

const (
	sampleEvery   = time.Second
	shortestPause = sampleEvery / 10
)

// Governor watches the servers while there is work. A nil one never pauses any.
type Governor struct {
	config Config
	gauge  func(context.Context) map[string]reading // by address

	mu       sync.Mutex
	readings map[string]reading
	jobs     [len(priorities)]int
	paused   [len(priorities)]int
	lost     [len(priorities)]time.Duration
	unwatch  context.CancelFunc
}

// New returns a Governor for db's servers. An embedded one is judged by this machine.
func New(config Config, db *clickhouse.DB, embedded bool) *Governor {
	g := &gauge{db: db, metrics: "system.asynchronous_metrics"}
	if embedded {
		g.machine = &machine{}
	}
	return &Governor{config: config, gauge: g.read}
}

// Pressed returns a Governor for tests, which finds these servers busy and pauses each step for a moment.
func Pressed(addresses ...string) *Governor {
	g := &Governor{config: Config{CPU: 1, Grace: -time.Hour, MaxPause: shortestPause}, readings: map[string]reading{}, unwatch: func() {}}
	for _, address := range addresses {
		g.readings[address] = reading{all: usage{cpu: 100}}
	}
	g.jobs[Background]++ // so that the readings stay
	return g
}

// job is one piece of work, which may run in several goroutines.
type job struct {
	*Governor
	priority Priority
	began    time.Time
	tell     func(string)

	// These are guarded by mu.
	ended   bool
	waiters int
	since   time.Time     // when the first of them began to wait
	rested  time.Duration // before that
}

type jobKey struct{}

// Begin returns the context for a piece of work, under which Wait may pause.
// tell, unless nil, is given the reason for each pause, and "" at its end.
func (g *Governor) Begin(ctx context.Context, priority Priority, tell func(reason string)) (_ context.Context, end func()) {
	if g == nil || g.config.MaxPause == 0 {
		return ctx, func() {}
	}
	if tell == nil {
		tell = func(string) {}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.jobs[priority]++; g.unwatch == nil {
		var watching context.Context
		watching, g.unwatch = context.WithCancel(context.Background())
		go g.watch(watching)
	}
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"log_comment": ownMark})
	j := &job{Governor: g, priority: priority, began: time.Now(), tell: tell}
	return context.WithValue(ctx, jobKey{}, j), sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		j.ended = true
		if g.jobs[priority]--; slices.Max(g.jobs[:]) == 0 {
			g.unwatch()
			g.unwatch, g.readings = nil, nil
		}
	})
}

// Mark returns what a log_comment must hold to keep a statement counted as ctx's own work, or "" if it has none.
func Mark(ctx context.Context) string {
	if ctx.Value(jobKey{}) == nil {
		return ""
	}
	return ownMark
}

func (g *Governor) watch(ctx context.Context) {
	for sleep(ctx, sampleEvery) == nil {
		readings := g.gauge(ctx)
		g.mu.Lock()
		if ctx.Err() == nil {
			g.readings = readings
		}
		g.mu.Unlock()
	}
}

// Wait returns once these servers, or all if none is named, have room for the
// next step of ctx's work, or that work has rested as long as it may. It fails
// only if ctx ends.
func Wait(ctx context.Context, addresses ...string) error {
	j, _ := ctx.Value(jobKey{}).(*job)
	if j == nil {
		return nil
	}
	reason, allowed := j.judge(addresses)
	if reason == "" || allowed < shortestPause {
		return nil
	}
	defer j.pause()()
	for deadline := time.Now().Add(allowed); reason != "" && time.Now().Before(deadline); reason, _ = j.judge(addresses) {
		j.tell(reason)
		if err := sleep(ctx, min(sampleEvery/4, time.Until(deadline))); err != nil {
			return err
		}
	}
	return nil
}

// judge says why the job should pause, if it should, and for how long it may.
func (j *job) judge(addresses []string) (reason string, allowed time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended {
		return "", 0
	}
	rested := j.rested
	if j.waiters > 0 {
		rested += time.Since(j.since)
	}
	worked := time.Since(j.began) - rested - j.config.Grace
	allowed = min(worked*time.Duration(priorities[j.priority].rest)-rested, j.config.MaxPause)
	if len(addresses) == 0 {
		addresses = slices.Sorted(maps.Keys(j.readings))
	}
	for _, address := range addresses {
		r := j.readings[address]
		used := r.others(j.priority != Warming)
		if j.priority < Repair && (j.jobs[Repair] > j.paused[Repair] || j.jobs[Build] > j.paused[Build]) {
			used[cpu], used[load] = r.all[cpu], r.all[load]
		}
		for i, limit := range j.config.limits() {
			if limit > 0 && used[i] > limit {
				return fmt.Sprintf("other work has ClickHouse at %s past throttle.%s, which is %v%%", address, resources[i], limit), allowed
			}
		}
	}
	return "", allowed
}

// pause counts the job as waiting, once however many of its goroutines do.
func (j *job) pause() (resume func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.waiters++; j.waiters == 1 {
		j.since = time.Now()
		j.paused[j.priority]++
	}
	return func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.waiters--; j.waiters == 0 {
			j.rested += time.Since(j.since)
			j.lost[j.priority] += time.Since(j.since)
			j.paused[j.priority]--
			j.tell("")
		}
	}
}

// Stats is what a Governor has seen and done.
type Stats struct {
	Paused  map[string]int     // pieces of work that wait now, by priority
	Seconds map[string]float64 // of the pauses that have ended, by priority
	// Others is the percentage of each resource that other work takes on the busiest
	// server. It is 0 while there is no work, as nothing is watched then.
	Others map[string]float64
}

// Stats returns the figures as of now.
func (g *Governor) Stats() Stats {
	g.mu.Lock()
	defer g.mu.Unlock()
	stats := Stats{map[string]int{}, map[string]float64{}, map[string]float64{}}
	for i, priority := range priorities {
		stats.Paused[priority.name], stats.Seconds[priority.name] = g.paused[i], g.lost[i].Seconds()
	}
	for i, name := range resources {
		stats.Others[name] = 0
		for _, r := range g.readings {
			stats.Others[name] = max(stats.Others[name], r.others(true)[i])
		}
	}
	return stats
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
