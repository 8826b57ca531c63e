package selection_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
)

func keysOf(answer *selection.Answer) (keys []string) {
	for _, item := range answer.Items {
		keys = append(keys, item.Key)
	}
	return keys
}

func checkKeys(t *testing.T, service *selection.Service, request selection.Request, want ...string) *selection.Answer {
	t.Helper()
	answer := mustSelect(t, service, request)
	if got := keysOf(answer); !slices.Equal(got, want) {
		t.Errorf("%+v gives %q, want %q", request, got, want)
	}
	return answer
}

func grocerWithPools(t *testing.T) *selectiontest.Fixture {
	f := selectiontest.Load(t, selectiontest.Grocer())
	f.Publish(t, ruletest.Pool{Name: "summer", Keys: []string{"7", "10", "a"}})
	f.Pools.Published["draft"] = nil
	return f
}

func TestAPoolThatCannotAnswerSaysWhy(t *testing.T) {
	service := selection.New(grocerWithPools(t).Deps)
	for request, want := range map[string]string{
		`{"rule": "price > 1 and in pool 'sumer'"}`:        `line 1, column 23: unknown pool "sumer"; did you mean "summer"?`,
		`{"rule": "in pool 'summer' or in pool 'draft'"}`:  `line 1, column 29: pool "draft" is not published`,
		`{"rule": "in pool 'summer' on '2020-01-01'"}`:     `line 1, column 9: no snapshot`,
		`{"rule": "in pool 'summer' on 'x' or prize > 1"}`: `line 1, column 21: "x" is no day`,
		`{"rule": "prize > 1 or in pool 'sumer'"}`:         `line 1, column 1: unknown tag "prize"`,
		`{"pool": "sumer", "day": "2026-03-01"}`:           `pool: unknown pool "sumer"; did you mean "summer"?`,
		`{"pool": "draft"}`:                                `pool: pool "draft" is not published`,
	} {
		_, err := service.Select(t.Context(), parse(t, request))
		checkFault(t, err, fault.ErrInvalid, want)
	}
	_, err := service.Select(t.Context(), selection.Request{Pool: "summer", Day: "2020-01-01"})
	checkFault(t, err, fault.ErrNotFound, "no snapshot")
}

func TestStoredAnswersFollowAPublish(t *testing.T) {
	f := grocerWithPools(t)
	service := selection.New(f.Deps)
	for _, keys := range [][]string{{"10", "7"}, {"10", "c"}, nil} {
		f.Publish(t, ruletest.Pool{Name: "summer", Keys: keys})
		checkKeys(t, service, selection.Request{Pool: "summer"}, keys...)
		checkKeys(t, service, selection.Request{Rule: "IN POOL 'summer'"}, keys...)
		list, err := service.Values(t.Context(), selection.ValuesRequest{Tag: "sku", Rule: "not in pool 'summer'", Text: "7"})
		must(t, err)
		if offered := len(list.Values) == 2; offered == slices.Contains(keys, "7") {
			t.Errorf("outside %q, the values are %v", keys, list.Values)
		}
	}
}

func TestACursorStaysOnItsMembersOrExpires(t *testing.T) {
	for _, request := range []selection.Request{{Pool: "summer"}, {Rule: "in pool 'summer'"}, {Pool: "summer", Day: "2026-03-01"}} {
		f := grocerWithPools(t)
		publish := func(keys ...string) {
			f.Publish(t, ruletest.Pool{Name: "summer", Keys: keys}, ruletest.Pool{Name: "summer", Day: &f.Gen.Day, Keys: keys})
		}
		publish("7", "10", "a")
		service := selection.New(f.Deps)
		request.Limit = new(2)
		request.Cursor = checkKeys(t, service, request, "10", "7").Next
		checkKeys(t, selection.New(f.Deps), request, "a")

		_, err := service.Select(t.Context(), selection.Request{Cursor: request.Cursor})
		checkFault(t, err, fault.ErrInvalid, "belongs to another rule")

		publish("B", "c")
		checkKeys(t, service, request, "a")
		_, err = selection.New(f.Deps).Select(t.Context(), request)
		checkFault(t, err, fault.ErrGone, "pool members that it began on")
	}
}

func TestASnapshotAnswersFromItsArchiveAsOfItsDay(t *testing.T) {
	f := grocerWithPools(t)
	f.Index(t)
	old := *f.Gen
	old.Names.Build, old.Day = 0, f.Gen.Day-1
	archive := old.Archive()
	// That day, the two members had the price that is the least today.
	price := f.Gen.Catalogue.Lookup("price").Storage.Column
	must(t, f.Deps.DB.Exec(t.Context(), fmt.Sprintf("CREATE TABLE %s ENGINE = Memory AS SELECT * REPLACE (toUInt8(1) AS %s) FROM %s WHERE key IN ('007', '7', 'B')",
		archive.Table(), price, f.Gen.Table())))
	f.Publish(t, ruletest.Pool{Name: "summer", Day: &old.Day, Keys: []string{"007", "7"}})
	f.Pools.Generations[old.Day] = archive
	f.Deps.Cache = f.Cache(t, 1<<20)
	service := selection.New(f.Deps)

	request := selection.Request{Pool: "summer", Day: "2026-02-28", Rule: "listed = today", Columns: []string{"price"}, Funnel: true}
	checkJSON(t, mustSelect(t, service, request), `{"count":1,"columns":["price"],"items":[{"key":"007","tags":{"price":0.1}}],`+
		`"funnel":[{"condition":"listed = today","count":1}],"day":"2026-02-28","engine":"clickhouse"}`)
	checkKeys(t, service, selection.Request{Rule: "in pool 'summer' on '2026-02-28' and listed = today and price > 1"}, "7")

	request = selection.Request{Pool: "summer", Day: "2026-02-28", Limit: new(1)}
	request.Cursor = checkKeys(t, service, request, "007").Next
	checkKeys(t, service, request, "7")

	request.Engine = selection.EngineSearch
	_, err := service.Select(t.Context(), request)
	checkFault(t, err, fault.ErrInvalid, "kept in ClickHouse alone")
}

func TestACursorOfTheWholeCatalogueExpiresWhenOnlyAnArchiveIsLeft(t *testing.T) {
	f := grocerWithPools(t)
	request := selection.Request{Limit: new(1)}
	request.Cursor = mustSelect(t, selection.New(f.Deps), request).Next
	f.Deps.Generations = &selectiontest.Served{f.Gen.Archive()}
	_, err := selection.New(f.Deps).Select(t.Context(), request)
	checkFault(t, err, fault.ErrGone, "expired with build 1")
}

func TestAPoolLongerThanOneClauseIsSentToTheSearchEngineWhole(t *testing.T) {
	f := grocerWithPools(t)
	f.Index(t)
	numbers := f.Numbers(t, f.Shop.Rows[0])
	for i := range uint32(70_000) {
		numbers = append(numbers, 1000+i)
	}
	f.Pools.Published["long"] = members.NewList(numbers)
	checkKeys(t, selection.New(f.Deps), selection.Request{Rule: "not in pool 'long' and stock = 5", Engine: selection.EngineSearch}, "c")
}

type unwanted struct{ selection.Snapshots }

func (unwanted) Served(context.Context) (*generation.Generation, selection.Published, error) {
	return nil, nil, fault.Unavailable("the pools were asked for")
}

func TestARequestThatNamesNoPoolNeverLoadsThem(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer())
	f.Deps.Pools = unwanted{}
	checkKeys(t, selection.New(f.Deps), selection.Request{Rule: "title contains 'in pool' or price > 3"}, "a")
}
