package workload

import (
	"slices"

	"github.com/assort-dev/assort/internal/bench/synthetic"
)

// ScoredRows is the length of a scored answer.
const ScoredRows = 100

// Weights are those of every Score's tags.
var Weights = []float64{0.6, 0.3, -0.1}

// Score is a weighted sum of percent ranks.
type Score struct {
	Tags   []string
	Within string // "" for the whole catalogue
}

// Scored is a product and its score.
type Scored struct {
	Key   string
	Score float64
}

// Score draws three numbers, to rank within each category one time in two.
func (g *Generator) Score(columns []synthetic.Column) (score Score) {
	for len(score.Tags) < len(Weights) {
		if c := pick(g, columns); c.Type.Numeric() && !slices.Contains(score.Tags, c.Name) {
			score.Tags = append(score.Tags, c.Name)
		}
	}
	if g.oneIn(2) {
		score.Within = synthetic.Category
	}
	return score
}
