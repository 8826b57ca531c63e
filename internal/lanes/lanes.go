// Package lanes bounds how many queries run at once, light and heavy ones apart,
// so that long scans never keep a count waiting. Past a bounded queue it refuses.
//
// What a query is, and which lane it belongs in, is its caller's business.
package lanes

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

// Kind names a lane.
type Kind string

// The lanes.
const (
	Light Kind = "light"
	Heavy Kind = "heavy"
)

// Config is how many queries may run and wait.
type Config struct {
	Light int `yaml:"light"`
	Heavy int `yaml:"heavy"`
	Queue int `yaml:"queue"` // of the heavy lane; that of the light one is lightQueue times as long
}

const (
	lightQueue = 16
	// maxRunning leaves some of the 32 connections to ClickHouse for builds and pools.
	maxRunning = 28
)

// DefaultConfig suits a ClickHouse of a few cores.
func DefaultConfig() Config { return Config{Light: 16, Heavy: 3, Queue: 32} }

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	var faults []error
	if c.Light < 1 {
		faults = append(faults, fault.Setting("light", "use 1 or more"))
	}
	if c.Heavy < 1 {
		faults = append(faults, fault.Setting("heavy", "use 1 or more"))
	}
	if c.Light > maxRunning-c.Heavy {
		faults = append(faults, fault.Setting("light", "light and heavy may come to %d at most", maxRunning))
	}
	if c.Queue < 0 || c.Queue > 10_000 {
		faults = append(faults, fault.Setting("queue", "use 0 to 10000"))
	}
	return errors.Join(faults...)
}

// Lanes is one lane of each kind.
type Lanes struct{ byKind map[Kind]*lane }

type lane struct {
	slots   chan struct{}
	queue   int64
	waiting atomic.Int64
	usual   atomic.Int64 // a moving mean of how long a query runs

	admitted, refused atomic.Uint64
	waited            atomic.Int64
}

// New returns empty lanes.
func New(config Config) *Lanes {
	return &Lanes{map[Kind]*lane{
		Light: {slots: make(chan struct{}, config.Light), queue: int64(config.Queue) * lightQueue},
		Heavy: {slots: make(chan struct{}, config.Heavy), queue: int64(config.Queue)},
	}}
}

type kindKey struct{}

// With returns a context whose queries go in a lane.
func With(ctx context.Context, kind Kind) context.Context {
	return context.WithValue(ctx, kindKey{}, kind)
}

// Of returns the lane of a context's queries, or "" for work that no caller waits for.
func Of(ctx context.Context) Kind {
	kind, _ := ctx.Value(kindKey{}).(Kind)
	return kind
}

// Enter waits, first come first served, for a place in the context's lane. Work
// that has no lane, such as a build's, neither waits nor is refused.
func (l *Lanes) Enter(ctx context.Context) (leave func(), err error) {
	kind := Of(ctx)
	if l == nil || kind == "" {
		return func() {}, nil
	}
	lane := l.byKind[kind]
	select {
	case lane.slots <- struct{}{}:
	default:
		if err := lane.wait(ctx, kind); err != nil {
			return nil, err
		}
	}
	lane.admitted.Add(1)
	began := time.Now()
	return func() {
		lane.usual.Add((int64(time.Since(began)) - lane.usual.Load()) / 8)
		<-lane.slots
	}, nil
}

func (l *lane) wait(ctx context.Context, kind Kind) error {
	defer l.waiting.Add(-1)
	if l.waiting.Add(1) > l.queue {
		l.refused.Add(1)
		drains := time.Duration(l.usual.Load() * l.queue / int64(cap(l.slots)))
		drains = min(drains.Truncate(time.Second)+time.Second, 30*time.Second)
		return fault.TooMany(drains, "%d %s queries are running and %d are waiting; try again in %v", cap(l.slots), kind, l.queue, drains)
	}
	began := time.Now()
	defer func() { l.waited.Add(int64(time.Since(began))) }()
	select {
	case l.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Stats is one lane's state, and its totals so far.
type Stats struct {
	Running, Waiting  int
	Admitted, Refused uint64
	Waited            time.Duration
}

// Stats returns those of a lane.
func (l *Lanes) Stats(kind Kind) Stats {
	lane := l.byKind[kind]
	return Stats{len(lane.slots), int(min(lane.waiting.Load(), lane.queue)), lane.admitted.Load(), lane.refused.Load(), time.Duration(lane.waited.Load())}
}
