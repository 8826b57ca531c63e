package snapshot

import (
	"time"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
)

// Definition says how a pool chooses its members. It is stored under these
// JSON names, which therefore never change.
type Definition struct {
	Rule    string           `json:"rule" required:"false" doc:"The condition that members must meet. Empty selects all."`
	Require string           `json:"require,omitempty" required:"false" doc:"A rule that every member must pass, even a pinned one."`
	Score   *selection.Score `json:"score,omitempty" required:"false" doc:"Gives _score, to sort by and show. With no sort, members are in order of -_score."`
	Sort    []string         `json:"sort,omitempty" required:"false" doc:"Tags to order members by, each with a leading - for descending. Missing values come last, and ties break by key."`
	Limit   *int             `json:"limit,omitempty" required:"false" doc:"The most members, pinned ones included. By default there is no limit."`
	Caps    []Cap            `json:"caps,omitempty" required:"false" doc:"Limits on the members that share a tag's value."`
	Include []string         `json:"include,omitempty" required:"false" doc:"Keys that come first, in this order, whatever the rule and caps say."`
	Exclude []string         `json:"exclude,omitempty" required:"false" doc:"Keys that are never members."`
	Starts  *time.Time       `json:"starts,omitempty" required:"false" doc:"Before this time the pool is empty."`
	Ends    *time.Time       `json:"ends,omitempty" required:"false" doc:"From this time on the pool is empty."`

	Proposals *Call `json:"proposals,omitempty" required:"false" doc:"Opens the pool for proposals, from when it is saved. The rule then chooses only among the accepted ones."`
	Frozen    bool  `json:"frozen,omitempty" required:"false" doc:"Keeps the published list and its order through builds and live updates, less the products that fail require."`
}

// Order returns Sort, or else what a score implies.
func (d *Definition) Order() []string {
	if d.Score != nil && len(d.Sort) == 0 {
		return []string{"-" + selection.ScoreName}
	}
	return d.Sort
}

// Cap limits the members that share a value of one tag.
type Cap struct {
	Per       string         `json:"per" doc:"The tag. Each item of a list is a group, and a product without the tag is not capped."`
	Max       int            `json:"max" doc:"The most members with any one value."`
	Overrides map[string]int `json:"overrides,omitempty" required:"false" doc:"Values that have a max of their own."`
}

// TopConditions takes a rule apart, so that one tag gone need not spoil all of it. It
// returns nothing for a rule that is not several conditions joined by `and`.
func TopConditions(text string) (steps []string) {
	if parsed, err := rule.Parse(text); err == nil {
		if top, ok := parsed.Root.(*rule.Junction); ok && !top.Any {
			for _, node := range top.Nodes {
				steps = append(steps, text[node.Where().Start:node.Where().End])
			}
		}
	}
	return steps
}
