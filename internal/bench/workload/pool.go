package workload

import (
	"fmt"
	"math"

	"github.com/assort-dev/assort/internal/bench/synthetic"
)

// Pool is a selection to be saved.
type Pool struct {
	Name       string
	Conditions []Condition
	Best       string   // the tag that orders it, descending; "" for the order of keys
	Limit      int      // 0 for none
	PerBrand   int      // 0 for no cap
	Pinned     []string // keys
}

// Rule returns the conditions in assort's language.
func (p Pool) Rule() string { return Question{Conditions: p.Conditions}.Rule() }

// Pools returns n pools whose sizes are spread evenly, on a log scale, from a
// ten-thousandth of the catalogue to a tenth. Half take all that a rule selects,
// a quarter the best of many more, and a quarter those with a cap per brand too.
// funnel counts the products that are left after each condition of a question.
func (g *Generator) Pools(n, products int, funnel func(Question) ([]uint64, error)) ([]Pool, error) {
	const smallest, largest, fewestMembers, mostTries = 1e-4, 0.1, 10, 50
	pools := make([]Pool, n)
	for i := range pools {
		size := max(fewestMembers, int(float64(products)*smallest*math.Pow(largest/smallest, float64(i)/float64(n-1))))
		pool := Pool{Name: fmt.Sprintf("campaign-%03d", i+1)}
		matches, nearest := float64(size), math.Inf(1)
		if i%2 == 1 {
			pool.Best, pool.Limit, matches = g.columns(Top)[0], size, 4*matches
		}
		if i%4 == 3 {
			pool.PerBrand = max(3, size/50)
		}
		for try := 0; try < mostTries && nearest > math.Log(1.5); try++ {
			q := g.Questions(Funnel, 1)[0]
			counts, err := funnel(q)
			if err != nil {
				return nil, err
			}
			for step, count := range counts {
				if off := math.Abs(math.Log(float64(count) / matches)); off < nearest {
					pool.Conditions, nearest = q.Conditions[:step+1], off
				}
			}
		}
		pools[i] = pool
	}
	return pools, nil
}

// HalfOf returns the pool of the dearer half of a catalogue.
func HalfOf(products int) Pool { return Pool{Name: "half", Best: synthetic.Price, Limit: products / 2} }
