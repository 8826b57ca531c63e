package columns

import (
	"sync"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

// Pools take at most this part of the cache, and this many are remembered.
const (
	poolsShare = 16
	mostPools  = 256
)

// poolSets remembers the rows of the pools that were used last, in room that
// columns leave free for them.
type poolSets struct {
	each   int64 // bytes
	places int

	mu     sync.Mutex
	byHash map[string]*poolSet
	uses   uint64
}

type poolSet struct {
	rows    bitset.Set
	lastUse uint64
}

func newPoolSets(rows int, limit int64) *poolSets {
	const entryBytes = 128
	each := bitset.Bytes(rows) + entryBytes
	return &poolSets{each: each, places: int(min(limit/poolsShare/each, mostPools)), byHash: map[string]*poolSet{}}
}

func (p *poolSets) room() int64 { return p.each * int64(p.places) }

func (p *poolSets) bytes() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.each * int64(len(p.byHash))
}

func (p *poolSets) get(hash string) bitset.Set {
	p.mu.Lock()
	defer p.mu.Unlock()
	held := p.byHash[hash]
	if held == nil {
		return nil
	}
	p.uses++
	held.lastUse = p.uses
	return held.rows
}

func (p *poolSets) put(hash string, rows bitset.Set) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.uses++
	if p.byHash[hash] = (&poolSet{rows, p.uses}); len(p.byHash) <= p.places {
		return
	}
	oldest := hash
	for other, held := range p.byHash {
		if held.lastUse < p.byHash[oldest].lastUse {
			oldest = other
		}
	}
	delete(p.byHash, oldest)
}

// among keeps a set's members or, if negate is set, all others.
func (v *view) among(products *members.Set, negate bool) filter {
	share := (float64(min(products.Len(), v.rows())) + 0.5) / float64(v.rows()+1)
	apply := bitset.Set.And
	if negate {
		share, apply = 1-share, bitset.Set.AndNot
	}
	return filter{cost: keyCost, share: func() float64 { return share }, keep: func(set bitset.Set) { apply(set, v.rowsOf(products)) }}
}

func (v *view) rowsOf(products *members.Set) bitset.Set {
	rows := v.pools.get(products.Hash())
	if rows == nil {
		rows = bitset.New(v.rows())
		products.Bitmap().Iterate(func(number uint32) bool {
			if row, found := v.rowOf(number); found {
				rows.Add(row)
			}
			return true
		})
		v.pools.put(products.Hash(), rows)
	}
	return rows
}
