// Package fleet lets several servers share one PostgreSQL store. One leads: it runs
// the jobs and makes every change. The others keep their memory up with the store,
// pass on to the leader what they cannot answer, and take its place when it goes.
//
// Who leads, and the fence against one that no longer does, belong to package meta.
// Which routes a follower answers is for package api to say.
package fleet

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
)

const (
	// MaxLag bounds a follower's answers: each reflects all that was committed this long before its request came.
	MaxLag = time.Second

	pollPause = 100 * time.Millisecond
	// copyTimeout leaves room to read every pool after a publish.
	copyTimeout = 2 * time.Minute
)

// The waits for PostgreSQL and for other servers grow with the term, which says how long a stall is to be borne.

func (m *Member) askTimeout() time.Duration { return m.deps.Store.Term() - 2*meta.Beat }

// readPatience is how long a request waits for a follower to catch up.
func (m *Member) readPatience() time.Duration { return 3 * m.deps.Store.Term() }

// holdLimit is how long a request waits for a leader.
func (m *Member) holdLimit() time.Duration { return m.deps.Store.Term() + 25*time.Second }

// Deps is what a Member works with.
type Deps struct {
	Store *meta.Store
	Port  *Port
	// Copy brings this server's memory up to the store, after any write.
	Copy func(context.Context) error
	// CopyPeople does so for users, teams and tokens, after a change to them.
	CopyPeople func(context.Context) error
	// Recollect answers another server's Recall, with nil for nothing.
	Recollect func(key string) []byte
	// LocalSecret begins the tokens of commands on this server's data folder.
	LocalSecret string
	Log         *slog.Logger
}

// Member is one server among others. A nil Member is a server alone, which always leads.
type Member struct {
	deps Deps

	last     atomic.Pointer[look]
	floor    atomic.Pointer[time.Time] // no answer may come from a look that began before it
	hurry    chan struct{}
	open     chan struct{} // closed once it leads and takes the leader's requests
	draining atomic.Bool

	dialing sync.Mutex
	lines   map[string]*http.Transport // to other servers, by key
}

// look is the outcome of one look at the store.
type look struct {
	meta.Pulse           // as of the last look that succeeded
	began      time.Time // of this one
	copied     time.Time // when the last that succeeded began
	reached    time.Time // since when looks have succeeded without a break
	err        error
	replaced   chan struct{}
}

// New returns a Member, which answers nothing until Follow has looked at the store.
func New(deps Deps) *Member {
	m := &Member{deps: deps, hurry: make(chan struct{}, 1), open: make(chan struct{}), lines: map[string]*http.Transport{}}
	m.last.Store(&look{Pulse: meta.Pulse{Revision: -1, PeopleRevision: -1}, replaced: make(chan struct{})})
	m.floor.Store(new(time.Time))
	return m
}

// Follow keeps this server up with the store, and returns true once it leads,
// after which the caller readies it and calls Open. It returns false if ctx ends first.
func (m *Member) Follow(ctx context.Context) bool {
	for m != nil && !m.deps.Store.Leading() {
		now := m.look(ctx)
		vacant := now.PublicKey == "" || now.Silent && time.Since(now.reached) > meta.Settling
		if now.err == nil && vacant && !m.draining.Load() {
			taken, err := m.deps.Store.TakeLead(ctx, func(ctx context.Context) error { return m.look(ctx).err })
			if taken {
				break
			}
			if err != nil && ctx.Err() == nil {
				m.deps.Log.Warn("could not take the lead", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return false
		case <-m.hurry:
		case <-time.After(pollPause):
		}
	}
	return true
}

// Open begins to take the requests that only the leader answers.
func (m *Member) Open() {
	if m != nil {
		close(m.open)
	}
}

// Leading reports whether this server answers every request itself.
func (m *Member) Leading() bool {
	if m == nil {
		return true
	}
	select {
	case <-m.open:
		return true
	default:
		return false
	}
}

func (m *Member) look(ctx context.Context) *look {
	before := m.last.Load()
	now := &look{Pulse: before.Pulse, began: time.Now(), copied: before.copied, reached: before.reached, replaced: make(chan struct{})}
	pulse, err := m.copy(ctx, before.Pulse)
	if err != nil { // a connection may only be old, or a row have gone between two reads
		pulse, err = m.copy(ctx, before.Pulse)
	}
	if now.err = err; err == nil {
		if now.Pulse, now.copied = pulse, now.began; before.err != nil || time.Since(before.copied) > meta.Settling {
			now.reached = time.Now()
		}
		if pulse.PublicKey != before.PublicKey && pulse.PublicKey != "" && pulse.PublicKey != m.deps.Port.PublicKey() {
			m.deps.Log.Info("following", "leader", pulse.Name)
		}
	} else if before.err == nil && ctx.Err() == nil {
		m.deps.Log.Warn("cannot keep up with the metadata, and answers nothing meanwhile", "error", err)
	}
	m.last.Store(now)
	close(before.replaced)
	return now
}

func (m *Member) copy(ctx context.Context, known meta.Pulse) (meta.Pulse, error) {
	asking, cancel := context.WithTimeout(ctx, m.askTimeout())
	defer cancel()
	pulse, err := m.deps.Store.Pulse(asking)
	ctx, cancel = context.WithTimeout(ctx, copyTimeout)
	defer cancel()
	if err == nil && pulse.PeopleRevision != known.PeopleRevision {
		err = m.deps.CopyPeople(ctx)
	}
	if err == nil && pulse.Revision != known.Revision {
		err = m.deps.Copy(ctx)
	}
	return pulse, err
}

// Confirm returns nil once this server's memory is no more than MaxLag behind the store. It seldom has to wait.
func (m *Member) Confirm(ctx context.Context) error {
	if m == nil {
		return nil
	}
	since := time.Now().Add(-MaxLag)
	if floor := m.floor.Load(); floor.After(since) {
		since = *floor
	}
	return m.await(ctx, since)
}

// CatchUp returns nil once this server's memory has all that is in the store now.
func (m *Member) CatchUp(ctx context.Context) error {
	if m == nil {
		return nil
	}
	return m.await(ctx, time.Now())
}

// catchUpOrBar has this server reflect all that was in the store at a moment, or else answer nothing until it does.
func (m *Member) catchUpOrBar(ctx context.Context, moment time.Time) {
	if m.await(ctx, moment) == nil {
		return
	}
	// Waits do not end in the order in which they began.
	for floor := m.floor.Load(); floor.Before(moment) && !m.floor.CompareAndSwap(floor, &moment); {
		floor = m.floor.Load()
	}
}

var errBehind = fault.Unavailable("this server cannot keep up with the metadata database; `assort doctor` says why")

// await waits for a look that began no earlier than since.
func (m *Member) await(ctx context.Context, since time.Time) error {
	var timeout <-chan time.Time
	for {
		last := m.last.Load()
		switch {
		case m.deps.Store.Leading(), !last.copied.Before(since):
			return nil
		case !last.began.Before(since):
			return errBehind
		case timeout == nil:
			timeout = time.After(m.readPatience())
		}
		select {
		case m.hurry <- struct{}{}:
		default:
		}
		select {
		case <-last.replaced:
		case <-m.deps.Store.Leads():
		case <-timeout:
			return errBehind
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Drain says that this server is about to stop, and keeps it from taking the lead. If there
// are others, it then waits for a load balancer to notice, and returns true.
func (m *Member) Drain() (others bool) {
	if m == nil {
		return false
	}
	m.draining.Store(true)
	m.deps.Store.Announce(func(self *meta.Server) { self.Draining = true })
	ctx, cancel := context.WithTimeout(m.deps.Store.Claimed(), m.askTimeout())
	defer cancel()
	servers, _ := m.deps.Store.Servers(ctx) // without the store it has long been unready
	for _, server := range servers {
		others = others || server.ID != m.deps.Store.ServerID() && !server.Silent()
	}
	if !others {
		return false
	}
	pause := defaultDrain
	if set := m.deps.Port.config.Drain; set != nil {
		pause = *set
	}
	m.deps.Log.Info("draining: no longer ready, but still answering", "for", pause)
	select {
	case <-time.After(pause):
	case <-m.deps.Store.Claimed().Done():
	}
	return true
}

// Draining reports whether Drain has been called.
func (m *Member) Draining() bool { return m != nil && m.draining.Load() }
