package pool

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// namedGroups is how many groups without an override an UnfilledCap names.
const namedGroups = 100

// Unfilled is the places that a pool has left over.
type Unfilled struct {
	Limit int           `json:"limit" doc:"The places left under the limit; 0 if there is no limit."`
	Caps  []UnfilledCap `json:"caps" nullable:"false" doc:"The caps that have places left."`
}

// UnfilledCap is the places left under one cap.
type UnfilledCap struct {
	Per    string          `json:"per" doc:"The cap's tag."`
	Places int             `json:"places" doc:"Left in all of its groups: the values that have an override or a member."`
	Groups int             `json:"groups" doc:"How many groups have places left."`
	Values []UnfilledGroup `json:"values" nullable:"false" doc:"Those groups: all with an override, and then 100 others at most, the emptiest first."`
}

// UnfilledGroup is the places left for one value of a cap's tag.
type UnfilledGroup struct {
	Value    any  `json:"value" doc:"The value, or item of a list."`
	Override bool `json:"override,omitempty" doc:"Whether max is the value's own."`
	Max      int  `json:"max" doc:"The places that it has."`
	Members  int  `json:"members" doc:"The places that are taken."`
	Unfilled int  `json:"unfilled" doc:"The places that are left."`
}

// unfilled returns nil if no place is left. It passes over a cap that does not fit gen.
func (s *Service) unfilled(ctx context.Context, gen *generation.Generation, d *Definition, list *members.List) (*Unfilled, error) {
	left := &Unfilled{Caps: []UnfilledCap{}}
	if d.Limit != nil {
		left.Limit = max(0, *d.Limit-list.Len())
	}
	var (
		caps  []capPlan
		query selection.ScanQuery
	)
	for _, limit := range d.Caps {
		if plan, err := planCap(gen.Catalogue, limit); err == nil {
			caps, query.Tags = append(caps, plan), append(query.Tags, plan.tag)
		}
	}
	taken := newQuotas(caps)
	if len(caps) > 0 {
		query.Cond = rule.InSet(list.Set())
		err := s.deps.Reader.Scan(ctx, gen, query, func(_ uint32, groups [][]selection.Stored) bool {
			taken.take(groups)
			return true
		})
		if err != nil {
			return nil, fmt.Errorf("count the members under each cap: %w", err)
		}
	}
	for _, q := range taken {
		if report := q.unfilled(gen); report.Places > 0 {
			left.Caps = append(left.Caps, report)
		}
	}
	if left.Limit == 0 && len(left.Caps) == 0 {
		return nil, nil
	}
	return left, nil
}

func (q *quota) unfilled(gen *generation.Generation) UnfilledCap {
	type group struct {
		spelt string
		value tags.Value
		UnfilledGroup
	}
	// The cap has been planned, so its overrides can be read.
	unseen, _ := q.Overridden(q.tag)
	var groups []group
	for stored, left := range q.left {
		value := stored.Decode(q.tag)
		spelt := snapshot.Spell(value)
		_, own := unseen[spelt]
		delete(unseen, spelt)
		groups = append(groups, group{spelt, value, UnfilledGroup{Override: own, Max: q.maxFor(stored), Unfilled: left}})
	}
	for spelt, override := range unseen {
		groups = append(groups, group{spelt, override.Value, UnfilledGroup{Override: true, Max: override.Max, Unfilled: override.Max}})
	}
	groups = slices.DeleteFunc(groups, func(g group) bool { return g.Unfilled <= 0 })
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(b.Unfilled, a.Unfilled), cmp.Compare(a.spelt, b.spelt))
	})
	report := UnfilledCap{Per: q.tag.Name, Groups: len(groups)}
	var others []UnfilledGroup
	for _, g := range groups {
		g.Value, g.Members = tags.JSON(g.value, gen.Zone.Location), g.Max-g.Unfilled
		if report.Places += g.Unfilled; g.Override {
			report.Values = append(report.Values, g.UnfilledGroup)
		} else if len(others) < namedGroups {
			others = append(others, g.UnfilledGroup)
		}
	}
	report.Values = append(report.Values, others...)
	return report
}
