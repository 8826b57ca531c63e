package selection_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

const rulesPerShop = 40

func TestEveryEngineAgreesWithTheReference(t *testing.T) {
	selectiontest.EachShop(t, func(t *testing.T, f *selectiontest.Fixture, random *rand.Rand) {
		routes := f.Routes(t)
		services := make([]*selection.Service, len(routes))
		for i, route := range routes {
			services[i] = selection.New(route.Deps)
		}
		// Every pool as a step of one funnel, where shards group by its test.
		requests := []selection.Request{{Rule: "sku is not missing", Funnel: true, Limit: new(0)}}
		for _, pool := range f.Shop.Pools {
			requests[0].Rule += " and (" + pool.Test() + " or stock is missing)"
		}
		for range rulesPerShop {
			request := randomRequest(f, random)
			request.Pool, request.Day = f.PickPool(random)
			requests = append(requests, request)
		}
		for _, request := range requests {
			want := expect(t, f, request)
			check := func(name string, next func(page int) int) {
				got := walk(t, request, func(page int, request selection.Request) (*selection.Answer, error) {
					request.Engine = routes[next(page)].Engine
					return services[next(page)].Select(t.Context(), request)
				})
				if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("%s: %s\nin pool %q on %q, sorted by %q, %d a page (-want +got):\n%s", name, request.Rule, request.Pool, request.Day, request.Sort, *request.Limit, diff)
				}
			}
			for i, route := range routes {
				check(route.Name, func(int) int { return i })
			}
			if len(want.Items) > 2**request.Limit {
				check("the engines in turn", func(page int) int { return page % len(routes) })
			}
		}
	})
}

func randomRequest(f *selectiontest.Fixture, random *rand.Rand) selection.Request {
	request := selection.Request{
		Rule: f.Shop.Rules().Example(random.Int()), Funnel: random.IntN(3) > 0,
		Limit: new([]int{0, 7, 11, 19, 40}[random.IntN(5)]), Columns: []string{"*"}, Cache: new(false),
	}
	switch random.IntN(6) {
	case 0:
		request.Rule = ""
	case 1, 2:
		request.Rule = "not (" + f.Shop.Rules().Example(random.Int()) + ") and " + request.Rule
	}
	for _, column := range f.Pick(random, 3) {
		if column.Type != tags.List {
			request.Sort = append(request.Sort, []string{"", "-"}[random.IntN(2)]+column.Name)
		}
	}
	return request
}

// expect answers a request, all pages at once, with the reference evaluator.
func expect(t *testing.T, f *selectiontest.Fixture, request selection.Request) (want selection.Answer) {
	left := f.Within(t, request.Pool, request.Day)
	rows := f.Matching(t, request.Rule, left)
	want.Count = uint64(len(rows))
	if request.Funnel {
		for _, step := range f.Compile(t, request.Rule).Steps {
			left = f.Matching(t, step.Text, left)
			want.Funnel = append(want.Funnel, selection.FunnelStep{Condition: step.Text, Count: uint64(len(left))})
		}
	}
	if *request.Limit == 0 {
		return want
	}
	selectiontest.SortRows(rows, append(slices.Clone(request.Sort), ruletest.Key))
	for _, row := range rows {
		item := selection.Item{Key: row[ruletest.Key].(string), Tags: map[string]any{}}
		for _, column := range f.Shop.Columns {
			item.Tags[column.Name] = tags.JSON(row[column.Name], f.Shop.Zone)
		}
		want.Items = append(want.Items, item)
	}
	return want
}

// walk follows the cursors, and joins the pages into one answer.
func walk(t *testing.T, request selection.Request, ask func(page int, request selection.Request) (*selection.Answer, error)) (all selection.Answer) {
	for page := 0; page == 0 || request.Cursor != ""; page++ {
		answer, err := ask(page, request)
		if err != nil {
			t.Fatalf("%s\nsorted by %q, page %d: %v", request.Rule, request.Sort, page, err)
		}
		if page == 0 {
			all.Count, all.Funnel = answer.Count, answer.Funnel
		}
		all.Items = append(all.Items, answer.Items...)
		last := *request.Limit == 0 || uint64(len(all.Items)) >= all.Count
		if answer.Count != all.Count || last != (answer.Next == "") || !last && len(answer.Items) != *request.Limit {
			t.Fatalf("%s\nsorted by %q: page %d from %s has %d items, count %d and next %q, after a count of %d",
				request.Rule, request.Sort, page, answer.Engine, len(answer.Items), answer.Count, answer.Next, all.Count)
		}
		request.Cursor, request.Funnel = answer.Next, false
	}
	return all
}
