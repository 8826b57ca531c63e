package ruletest

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Pool is a pool's current members or, with a Day, those of a snapshot.
type Pool struct {
	Name string
	Day  *tags.Date
	Keys []string
}

// Test returns the condition that selects the pool's members.
func (p Pool) Test() string {
	if p.Day == nil {
		return "in pool " + rule.QuoteText(p.Name)
	}
	return fmt.Sprintf("in pool %s on '%s'", rule.QuoteText(p.Name), p.Day)
}

// RandomPools generates pools for the shop's Pools, which its Rules then use. Each
// has current members, and a snapshot of the shop's day with other ones.
func (s *Shop) RandomPools() *rapid.Generator[[]Pool] {
	return rapid.Custom(func(t *rapid.T) (pools []Pool) {
		for _, name := range []string{"summer", "blocked", "o'clock", "夏"} {
			for _, day := range []*tags.Date{nil, &s.Day} {
				pool, tenths := Pool{Name: name, Day: day}, pick(t, 5, 8, 2, 5, 1, 10, 0)
				for _, row := range s.Rows {
					if upTo(t, 1<<30)%10 < tenths {
						pool.Keys = append(pool.Keys, row[Key].(string))
					}
				}
				pools = append(pools, pool)
			}
		}
		return pools
	})
}

func (r Reference) inPool(test *rule.PoolTest, row Row) bool {
	for _, pool := range r.Pools {
		if pool.Name == test.Pool.Text && (pool.Day == nil) == (test.Day == nil) && (pool.Day == nil || pool.Day.String() == test.Day.Text) {
			return slices.Contains(pool.Keys, row[Key].(string))
		}
	}
	panic(fmt.Sprintf("ruletest: no pool %q", test.Pool.Text))
}

// resolve numbers each product by its place in Rows.
func (s *Shop) resolve(name string, day *tags.Date) (*members.Set, error) {
	at := slices.IndexFunc(s.Pools, func(pool Pool) bool { return pool.Test() == Pool{Name: name, Day: day}.Test() })
	if at < 0 {
		return nil, fault.NotFound("unknown pool %q", name)
	}
	var numbers []uint32
	for i, row := range s.Rows {
		if slices.Contains(s.Pools[at].Keys, row[Key].(string)) {
			numbers = append(numbers, uint32(i))
		}
	}
	return members.SetOf(numbers...), nil
}
