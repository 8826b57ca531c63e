package upkeep

import (
	"context"
	"sort"
	"sync"
	"time"
)

// EngineLag says how well one engine keeps up with the log.
type EngineLag struct {
	Engine     string     `json:"engine" enum:"clickhouse,search"`
	LagUpdates int        `json:"lag_updates" doc:"Changes of a product's tag that the engine has yet to be given. Answers have them all the same."`
	LagSeconds float64    `json:"lag_seconds" doc:"How long this server has known the oldest of them."`
	Checked    *time.Time `json:"checked,omitempty" doc:"When the engine was last compared with the log, by count and checksum. Tags that it was behind with were passed over."`
	Repairs    uint64     `json:"repairs" doc:"Checks that found a difference and repaired it, since the server started."`
	Failing    bool       `json:"failing" doc:"The last write or check failed. The server's log says why."`
}

// Status describes each engine.
func (k *Keeper) Status(ctx context.Context) []EngineLag {
	gen, all := k.served(ctx), make([]EngineLag, len(k.followers))
	for i, f := range k.followers {
		f.mu.Lock()
		all[i] = f.status
		f.mu.Unlock()
		if all[i].Engine = f.name; gen == nil {
			continue
		}
		for _, changes := range f.lacking(gen) {
			all[i].LagUpdates += changes.Len()
			all[i].LagSeconds = max(all[i].LagSeconds, time.Since(k.seen.when(changes.Positions[0])).Round(time.Millisecond).Seconds())
		}
	}
	return all
}

const mostSightings = 4096

// sightings dates positions in the log, the older ones more coarsely.
type sightings struct {
	mu  sync.Mutex
	all []sighting // in order
}

// sighting says that positions up to one came no earlier than a time, unless the sighting before covers them.
type sighting struct {
	position uint64
	time     time.Time
}

func (s *sightings) add(position uint64, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.all) > 0 && position <= s.all[len(s.all)-1].position {
		return
	}
	if s.all = append(s.all, sighting{position, now}); len(s.all) == mostSightings {
		for i := range mostSightings / 4 {
			s.all[i] = sighting{s.all[2*i+1].position, s.all[2*i].time}
		}
		s.all = append(s.all[:mostSightings/4], s.all[mostSightings/2:]...)
	}
}

// when returns the time of a position that is no later than one that was added.
func (s *sightings) when(position uint64) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all[sort.Search(len(s.all)-1, func(i int) bool { return s.all[i].position >= position })].time
}
