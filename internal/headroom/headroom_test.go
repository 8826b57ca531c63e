package headroom

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var (
	busy    = reading{all: usage{cpu: 95}}
	ownLoad = reading{all: usage{cpu: 100, memory: 90, load: 300}, ownCPU: 97, ownMemory: 60}
)

func governor(r *atomic.Pointer[reading]) *Governor {
	return &Governor{config: DefaultConfig(), gauge: func(context.Context) map[string]reading {
		return map[string]reading{"a": *r.Load(), "idle": {}}
	}}
}

func TestWorkGivesWayToOthersButNotToItselfAndAlwaysEnds(t *testing.T) {
	queried, oneQuery := ownLoad, ownLoad
	queried.queries, oneQuery.queries = 100, 50
	for _, c := range []struct {
		name        string
		reading     reading
		priority    Priority
		server      []string
		beside      []Priority
		steps, want int // seconds of work, and in all
	}{
		{name: "a build ignores its own load", reading: ownLoad, priority: Build, steps: 60, want: 60},
		{name: "short work is never paused", reading: busy, priority: Build, steps: 10, want: 10},
		{name: "a build at most doubles", reading: busy, priority: Build, steps: 60, want: 110},
		{name: "memory counts", reading: reading{all: usage{memory: 71}}, priority: Build, steps: 60, want: 110},
		{name: "load counts", reading: reading{all: usage{cpu: 50, load: 61}}, priority: Build, steps: 60, want: 110},
		{name: "the limits themselves pass", reading: reading{all: usage{80, 70, 60}}, priority: Build, steps: 60, want: 60},
		{name: "another server's trouble does not count", reading: busy, priority: Build, server: []string{"idle"}, steps: 60, want: 60},
		{name: "a build gives way to users", reading: queried, priority: Build, steps: 60, want: 110},
		{name: "but not to one query on two processors", reading: oneQuery, priority: Build, steps: 60, want: 60},
		{name: "warming gives way to no query", reading: queried, priority: Warming, steps: 60, want: 60},
		{name: "background work gives way most", reading: busy, steps: 60, want: 260},
		{name: "background work ignores its own load", reading: ownLoad, steps: 60, want: 60},
		{name: "background work gives way to a build", reading: ownLoad, beside: []Priority{Build}, steps: 60, want: 260},
		{name: "and to a repair", reading: ownLoad, beside: []Priority{Repair}, steps: 60, want: 260},
		{name: "a repair at most doubles", reading: queried, priority: Repair, steps: 60, want: 110},
		{name: "a repair gives way to no build", reading: ownLoad, priority: Repair, beside: []Priority{Build}, steps: 60, want: 60},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var r atomic.Pointer[reading]
				r.Store(&c.reading)
				g, began := governor(&r), time.Now()
				for _, other := range c.beside {
					_, end := g.Begin(t.Context(), other, nil)
					defer end()
				}
				ctx, end := g.Begin(t.Context(), c.priority, nil)
				defer end()
				for range c.steps {
					time.Sleep(time.Second)
					if err := Wait(ctx, c.server...); err != nil {
						t.Fatal(err)
					}
				}
				if took := time.Since(began); took != time.Duration(c.want)*time.Second {
					t.Errorf("took %v, want %ds", took, c.want)
				}
			})
		})
	}
}

func TestAPauseIsShownAndBoundedAndEndsUnaided(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			r    atomic.Pointer[reading]
			told atomic.Value
		)
		r.Store(&busy)
		g := governor(&r)
		ctx, end := g.Begin(t.Context(), Build, func(reason string) { told.Store(reason) })
		defer end()
		time.Sleep(time.Hour)
		pause := func() time.Duration {
			began := time.Now()
			_ = Wait(ctx)
			return time.Since(began)
		}
		if took := pause(); took != g.config.MaxPause {
			t.Errorf("paused for %v", took)
		}
		time.AfterFunc(time.Minute, func() {
			if stats := g.Stats(); stats.Paused["build"] != 1 || stats.Others["cpu"] != 95 || !strings.Contains(told.Load().(string), "throttle.cpu") {
				t.Errorf("in a pause the figures are %+v, and the reason %q", stats, told.Load())
			}
			r.Store(&reading{})
		})
		if took := pause(); took < time.Minute || took > time.Minute+2*sampleEvery {
			t.Errorf("paused for %v", took)
		}
		if stats := g.Stats(); stats.Paused["build"] != 0 || stats.Seconds["build"] < 360 || told.Load() != "" {
			t.Errorf("afterwards the figures are %+v, and the reason %q", stats, told.Load())
		}
	})
}
