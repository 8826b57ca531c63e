package selectiontest

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/tags"
)

// Pools is a selection.Pools whose members a test sets.
type Pools struct {
	Published   selection.Published
	Generations map[tags.Date]*generation.Generation // of snapshots

	served *generation.Generation
	frozen map[string]*members.List // by ruletest.Pool.Test
}

// Served implements selection.Pools.
func (p *Pools) Served(context.Context) (*generation.Generation, selection.Published, error) {
	return p.served, p.Published, nil
}

// Frozen implements selection.Pools.
func (p *Pools) Frozen(_ context.Context, pool string, day tags.Date) (*generation.Generation, *members.List, error) {
	if list := p.frozen[ruletest.Pool{Name: pool, Day: &day}.Test()]; list != nil {
		return p.Generations[day], list, nil
	}
	return nil, nil, fault.NotFound("no snapshot of %q on %s", pool, day)
}

// servedFrom returns the same pools over another generation.
func (p Pools) servedFrom(gen *generation.Generation) *Pools {
	p.served, p.Generations = gen, map[tags.Date]*generation.Generation{gen.Day: gen}
	if gen.Live != nil {
		frozen := *gen.Live
		frozen.Frozen = true
		p.Generations[gen.Day] = gen.With(&frozen)
	}
	return &p
}

// Publish sets pools' members. Some also get hundreds or thousands of products
// that have left the catalogue, since larger sets travel in another form.
func (f *Fixture) Publish(t testing.TB, pools ...ruletest.Pool) {
	t.Helper()
	for _, pool := range pools {
		numbers := f.keys(t).Numbers(pool.Keys)
		for i := range []uint32{0, 300, 5000}[len(pool.Keys)%3] {
			numbers = append(numbers, 1000+17*i)
		}
		if pool.Day == nil {
			f.Pools.Published[pool.Name] = members.NewList(numbers)
		} else {
			f.Pools.frozen[pool.Test()] = members.NewList(numbers)
		}
	}
}

// PickPool draws the pool and day of a request, and mostly leaves both empty.
func (f *Fixture) PickPool(random *rand.Rand) (pool, day string) {
	if random.IntN(4) > 0 {
		return "", ""
	}
	picked := f.Shop.Pools[random.IntN(len(f.Shop.Pools))]
	if picked.Day != nil {
		day = picked.Day.String()
	}
	return picked.Name, day
}

// Within returns the rows that a request's pool and day leave.
func (f *Fixture) Within(t *testing.T, pool, day string) []ruletest.Row {
	t.Helper()
	if pool == "" {
		return f.Shop.Rows
	}
	text := "in pool " + rule.QuoteText(pool)
	if day != "" {
		text += " on " + rule.QuoteText(day)
	}
	return f.Matching(t, text, f.Shop.Rows)
}

// Compile reads a rule over the shop and its pools.
func (f *Fixture) Compile(t testing.TB, text string) *rule.Compiled {
	t.Helper()
	compiled, err := selection.Compile(f.Gen, text, f.Pools.Published.Resolver(t.Context(), f.Pools))
	must(t, err)
	return compiled
}

// Numbers returns the product number of each row.
func (f *Fixture) Numbers(t testing.TB, rows ...ruletest.Row) (numbers []uint32) {
	t.Helper()
	for _, row := range rows {
		numbers = append(numbers, f.keys(t).Number(row[ruletest.Key].(string)))
	}
	return numbers
}

func (f *Fixture) keys(t testing.TB) *keys.Table {
	t.Helper()
	table, err := f.directory.For(t.Context(), f.Gen.Names)
	must(t, err)
	return table
}
