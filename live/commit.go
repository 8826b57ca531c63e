package live

import (
	"context"
	"sync"
)

// commitBytes is the size past which no more requests join a commit.
const commitBytes = 4 << 20

// request is checked updates on their way into the log.
type request struct {
	section
	judge *projection // whose source values count in saying what was newest

	done    chan struct{}
	applied int
	err     error
}

// queue holds the requests that came during a commit, and will share the next.
type queue struct {
	mu      sync.Mutex
	waiting []*request
}

func (q *queue) add(r *request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, r)
}

func (q *queue) take() (group []*request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for size := 0; len(q.waiting) > 0 && size < commitBytes; {
		size += len(q.waiting[0].data)
		group, q.waiting[0], q.waiting = append(group, q.waiting[0]), nil, q.waiting[1:]
	}
	return group
}

// commit returns once a request is on disk and in every overlay. Whoever finds
// no commit under way makes the next one, for all who wait.
func (s *Service) commit(ctx context.Context, r *request) error {
	r.done = make(chan struct{})
	s.queue.add(r)
	for {
		select {
		case <-r.done:
			return r.err
		case s.turn <- struct{}{}:
			s.commitGroup(context.WithoutCancel(ctx)) // others' requests are in it too
		}
	}
}

func (s *Service) commitGroup(ctx context.Context) {
	defer func() { <-s.turn }()
	group := s.queue.take()
	if len(group) == 0 {
		return
	}
	var row logRow
	for _, r := range group {
		row.Data, row.Entries = appendText(row.Data, r.data), row.Entries+int64(r.values)
	}
	err := s.append(ctx, &row)
	switch {
	case err != nil:
	case row.Position == s.position.Load()+1: // reading it back would give the same
		err = s.apply(row, group)
		s.publish()
	default:
		err = s.follow(ctx, row.Position, group)
	}
	for _, r := range group {
		r.err = err
		close(r.done)
	}
}

// CatchUp applies what the log holds past this server's position, which is how
// it learns of the updates that other servers took.
func (s *Service) CatchUp(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return s.follow(ctx, 0, nil)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// follow is CatchUp for one who has the turn, and whose requests are at position own.
func (s *Service) follow(ctx context.Context, own uint64, group []*request) error {
	err := s.readLog(ctx, s.position.Load(), func(row logRow) (bool, error) {
		if row.Position == own {
			return true, s.apply(row, group)
		}
		return true, s.apply(row, nil)
	})
	if err != nil {
		return err
	}
	// Part of a compacted log is no state that ever was, so only the end is shown.
	s.publish()
	s.loaded.Store(true)
	return nil
}

// apply is the only way that the state changes. The group, if any, is whose
// sections the row holds, and is told how many of its updates were newest.
func (s *Service) apply(row logRow, group []*request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := readRow(row.Data, func() func(*entry) {
		a := applier{state: s.state, projections: s.following, request: &request{}}
		if len(group) > 0 {
			a.request, group = group[0], group[1:]
		}
		return func(e *entry) {
			// A compacted row may begin before this server's position.
			if position := row.Position - e.back; position > s.position.Load() {
				a.apply(e, position)
			}
		}
	})
	if err == nil {
		s.position.Store(row.Position)
	}
	return err
}

// applier applies one section.
type applier struct {
	state       *state
	projections []*projection
	request     *request
	routes      []route // by a tag's place in the section
}

// route is where one tag's values go.
type route struct {
	column  *column
	targets []*target // by projection; nil where the tag takes no updates
}

func (a *applier) apply(e *entry, position uint64) {
	id := a.state.id(e.key)
	had := a.state.days[id] != 0
	if len(e.values) == 0 && a.state.days[id] <= e.day {
		a.state.forget(id)
	}
	newest := false
	for _, v := range e.values {
		r, fresh := a.route(v), cell{time: e.time, units: v.units, position: position, id: id, kind: v.kind}
		if !a.state.put(r.column, fresh, v.text) {
			continue
		}
		a.state.days[id] = max(a.state.days[id], e.day)
		for i, p := range a.projections {
			outdated := r.targets[i] != nil && p.lay(r.targets[i], fresh, v.value)
			newest = newest || p == a.request.judge && !outdated
		}
	}
	if newest {
		a.request.applied++
	}
	if has := a.state.days[id] != 0; has != had {
		for _, p := range a.projections {
			p.countKey(id, has)
		}
	}
}

func (a *applier) route(v tagged) *route {
	if lack := v.place + 1 - len(a.routes); lack > 0 {
		a.routes = append(a.routes, make([]route, lack)...)
	}
	r := &a.routes[v.place]
	if r.column == nil {
		r.column = a.state.column(v.name)
		for _, p := range a.projections {
			r.targets = append(r.targets, p.filled[v.name])
		}
	}
	return r
}

// publish shows readers the state as it is now.
func (s *Service) publish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.published == s.position.Load() {
		return
	}
	s.published = s.position.Load()
	for _, p := range s.following {
		p.publish(s.published)
	}
	s.announce()
}
