package pool

import (
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/members"
)

const (
	passedMembers  = 32 << 20 // in all the lists that are kept, at 4 bytes each
	passedLifetime = 15 * time.Minute
)

// passed keeps the lists that cursors are reading and that no snapshot holds, as
// live updates made them and may since have replaced them.
type passed struct {
	mutex sync.Mutex
	lists map[[2]int64]*passedList // by serial and position in the feed
	size  int
	swept time.Time
}

type passedList struct {
	*members.List
	used    time.Time
	resumed bool
}

// weight counts the room that even an empty list takes, which also bounds the number of lists.
func (l *passedList) weight() int { return l.Len() + 4096 }

func (p *passed) keep(at cursor, list *members.List) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	key, now := [2]int64{at.serial, at.seq}, time.Now()
	if kept := p.lists[key]; kept != nil {
		kept.used = now
		return
	}
	if p.lists == nil {
		p.lists = map[[2]int64]*passedList{}
	}
	if now.Sub(p.swept) > time.Minute {
		for key, kept := range p.lists {
			if now.Sub(kept.used) > passedLifetime {
				p.drop(key)
			}
		}
		p.swept = now
	}
	added := &passedList{List: list, used: now}
	for p.size+added.weight() > passedMembers && len(p.lists) > 0 {
		p.drop(p.leastNeeded(now))
	}
	p.lists[key], p.size = added, p.size+added.weight()
}

// leastNeeded favours those who are paging on, as most readers of a first page never ask for a second.
func (p *passed) leastNeeded(now time.Time) (least [2]int64) {
	longest := time.Duration(-1)
	for key, kept := range p.lists {
		idle := now.Sub(kept.used)
		if kept.resumed {
			idle /= 10
		}
		if idle > longest {
			least, longest = key, idle
		}
	}
	return least
}

// find returns nil if the list is no longer kept.
func (p *passed) find(at cursor) *members.List {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	kept := p.lists[[2]int64{at.serial, at.seq}]
	if kept == nil {
		return nil
	}
	kept.used, kept.resumed = time.Now(), true
	return kept.List
}

func (p *passed) drop(key [2]int64) {
	p.size -= p.lists[key].weight()
	delete(p.lists, key)
}
