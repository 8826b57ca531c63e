package target_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/selection/target"
	"github.com/assort-dev/assort/tags"
)

type request = target.TargetRequest

func TestFind(t *testing.T) {
	service := selection.New(selectiontest.Load(t, selectiontest.Grocer()).Deps)
	for name, test := range map[string]struct {
		request request
		want    string
	}{
		"a rule's only threshold needs no naming":       {request{Rule: "price>0", Count: 1}, "price >= 3: 1"},
		"equal values leave a choice of two":            {request{Rule: "price > 0", Count: 2}, "price >= 2: 3, or price >= 3: 1"},
		"the rest of the rule keeps its text":           {request{Rule: "stock>=1  AND (price < 1)", Condition: "(PRICE<1)", Count: 2}, "stock>=1  AND (price <= 2): 2"},
		"a target out of reach gives all there are":     {request{Rule: "stock > 50", Count: 99}, "stock >= 0: 5"},
		"a new condition binds all of an or":            {request{Rule: "stock = 5 or stock = 0", Tag: "price", Keep: "lowest", Count: 1}, "(stock = 5 or stock = 0) and price <= 1: 1"},
		"between moves one end":                         {request{Rule: "price between 1 and 1.5", Keep: "lowest", Count: 3}, "price between 1 and 3: 3"},
		"within stays relative to today":                {request{Rule: "listed within 90 days", Count: 3}, "listed within 1 day: 3"},
		"a date stays relative to today":                {request{Rule: "listed < today", Count: 1}, "listed <= today - 30: 1"},
		"keep picks one of two conditions on the tag":   {request{Rule: "price > 1 and price < 9", Tag: "price", Keep: "lowest", Count: 1}, "price > 1 and price <= 2: 1"},
		"several thresholds need a choice":              {request{Rule: "price > 1 and stock < 9", Count: 1}, `error: say which condition to move: "price > 1", "stock < 9"`},
		"a threshold under or cannot be moved":          {request{Rule: "price > 1 or stock < 9", Count: 1}, "error: the rule has no threshold"},
		"a new condition needs a direction":             {request{Tag: "price", Count: 1}, "error: say whether to keep"},
		"text has no threshold":                         {request{Tag: "title", Count: 1}, `error: tag: "title" is a string`},
		"a rule that fails elsewhere cannot be rescued": {request{Rule: "stock = 7 and price > 1", Count: 1}, "error: no threshold on"},
		"a count is needed":                             {request{Rule: "price > 1"}, "error: count is 0"},
	} {
		t.Run(name, func(t *testing.T) {
			advice, err := target.Find(t.Context(), service, test.request)
			if err != nil {
				if got := "error: " + err.Error(); !errors.Is(err, fault.ErrInvalid) || !strings.HasPrefix(got, test.want) {
					t.Fatalf("got %s, want %s", got, test.want)
				}
				return
			}
			got := fmt.Sprintf("%s: %d", advice.Rule, advice.Count)
			if other := advice.Alternative; other != nil {
				got += fmt.Sprintf(", or %s: %d", other.Rule, other.Count)
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestNoThresholdComesNearerToTheTarget(t *testing.T) {
	for seed := range 3 {
		f, random := selectiontest.Load(t, ruletest.Shops().Example(seed+1)), rand.New(rand.NewPCG(uint64(seed), 0))
		service := selection.New(f.Deps)
		for _, column := range f.Shop.Columns {
			for keep, sign := range map[string]int{target.Highest: 1, target.Lowest: -1} {
				if column.Type == tags.String || column.Type == tags.List || column.Type == tags.Bool {
					continue
				}
				wanted, nearest := 1+random.IntN(len(f.Shop.Rows)), -1
				miss := func(count int) int { return max(count-wanted, wanted-count) }
				for _, bound := range f.Shop.Rows {
					count := 0
					for _, row := range f.Shop.Rows {
						if a, b := row[column.Name], bound[column.Name]; a != nil && b != nil && sign*tags.Compare(a, b) >= 0 {
							count++
						}
					}
					if count > 0 && (nearest < 0 || miss(count) < nearest) {
						nearest = miss(count)
					}
				}
				advice, err := target.Find(t.Context(), service, request{Tag: column.Name, Keep: keep, Count: wanted})
				if nearest < 0 && errors.Is(err, fault.ErrInvalid) {
					continue
				} else if err != nil {
					t.Fatalf("%s: %v", column.Name, err)
				}
				if count := len(f.Matching(t, advice.Rule, f.Shop.Rows)); uint64(count) != advice.Count || miss(count) != nearest {
					t.Errorf("%s selects %d, and is said to select %d; the target of %d can be met within %d", advice.Rule, count, advice.Count, wanted, nearest)
				}
			}
		}
	}
}
