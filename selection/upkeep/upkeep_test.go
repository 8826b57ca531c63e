package upkeep

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
)

type (
	object = search.Object
	update = selectiontest.Update
)

// still is a log that takes no more updates.
type still struct{ *selectiontest.Fixture }

func (still) Changed() <-chan struct{} { return nil }

// rig is a shop with live updates, and a Keeper that has not yet run.
type rig struct {
	*selectiontest.Fixture
	keeper     *Keeper
	searchDown atomic.Bool
}

const changes = 6

func newRig(t *testing.T) *rig {
	r := &rig{Fixture: selectiontest.Load(t, selectiontest.Grocer(), "stock", "title", "labels")}
	r.Index(t)
	r.Apply(t, update{Row: 0, Tag: "stock", Value: int64(0)}, update{Row: 1, Tag: "stock", Value: int64(-7)}, update{Row: 2, Tag: "stock"})
	r.Apply(t, update{Row: 1, Tag: "stock", Value: int64(9000)}, update{Row: 5, Tag: "title", Value: "Käse 😀"}, update{Row: 4, Tag: "labels", Value: []string{"new", "a"}})
	r.Deps.LiveTable = chpush.NewLiveTable(r.Deps.DB)
	r.keeper = New(Deps{
		Generations: r.Deps.Generations, Live: still{r.Fixture}, Table: r.Deps.LiveTable, Children: r.Children, Log: slog.New(slog.DiscardHandler),
		Search: func(context.Context, bool) (*search.Client, error) {
			if r.searchDown.Load() {
				return nil, nil
			}
			return r.Search, nil
		},
	})
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// right reports whether an engine sees each of the updates, and no others.
func (r *rig) right(t *testing.T, engine string) bool {
	t.Helper()
	for rule, want := range map[string]string{"stock > 1": "007 c", "title = 'Käse 😀'": "c", "labels has any ('new')": "B"} {
		answer, err := selection.New(r.Deps).Select(t.Context(), selection.Request{Rule: rule, Engine: engine, Columns: []string{"sku"}})
		must(t, err)
		var keys []string
		for _, item := range answer.Items {
			keys = append(keys, item.Key)
		}
		if strings.Join(keys, " ") != want {
			return false
		}
	}
	return true
}

// damaged does some harm, and expects one check to find and undo it.
func (r *rig) damaged(t *testing.T, engine int, name string, harm func()) {
	t.Helper()
	f := r.keeper.followers[engine]
	must(t, f.write(t.Context(), r.Gen))
	must(t, r.keeper.check(t.Context(), f, r.Gen))
	before := r.keeper.Status(t.Context())[engine].Repairs
	harm()
	must(t, r.keeper.check(t.Context(), f, r.Gen))
	must(t, r.keeper.check(t.Context(), f, r.Gen))
	if status := r.keeper.Status(t.Context())[engine]; status.Repairs != before+1 || status.LagUpdates != 0 || !r.right(t, f.name) {
		t.Errorf("%s: after two checks the status is %+v with %d repairs before, and the answers are right: %t", name, status, before, r.right(t, f.name))
	}
}

func TestACheckRepairsClickHouse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	newest := func() (table string) {
		must(t, r.Deps.DB.Row(t.Context(), "SELECT max(name) FROM system.tables WHERE database = currentDatabase() AND name LIKE '%live%'", &table))
		return table
	}
	for name, sql := range map[string]string{
		"rows are deleted":     "ALTER TABLE %s DELETE WHERE code > 0 SETTINGS mutations_sync = 1",
		"a code is altered":    "ALTER TABLE %s UPDATE code = 1 WHERE code > 0 SETTINGS mutations_sync = 1",
		"a list is altered":    "ALTER TABLE %s UPDATE items = ['ne', 'wa'] WHERE notEmpty(items) SETTINGS mutations_sync = 1",
		"a stray row is added": "INSERT INTO %s SELECT tag, 3, code, text, items, 2 FROM %[1]s WHERE text != ''",
		"the table is dropped": "DROP TABLE %s SYNC",
	} {
		r.damaged(t, 0, name, func() {
			if must(t, r.Deps.DB.Exec(t.Context(), fmt.Sprintf(sql, newest()))); !strings.Contains(sql, "DROP") && !strings.Contains(sql, "DELETE") && r.right(t, selection.EngineClickHouse) {
				t.Errorf("%s, and no answer shows it", name)
			}
		})
	}

	for _, sql := range []string{"TRUNCATE TABLE %s", "DROP TABLE %s SYNC"} {
		must(t, r.Deps.LiveTable.Follow(t.Context(), r.Gen))
		if must(t, r.Deps.DB.Exec(t.Context(), fmt.Sprintf(sql, newest()))); !r.right(t, selection.EngineClickHouse) {
			t.Errorf("after %s, answers are wrong until the next check", sql)
		}
	}

	tables := func() (count uint64) {
		must(t, r.Deps.DB.Row(t.Context(), "SELECT count() FROM system.tables WHERE database = currentDatabase() AND name LIKE '%live%'", &count))
		return count
	}
	sweep := func(keepDay bool) {
		must(t, chpush.Sweep(t.Context(), r.Deps.DB, r.Gen.Names.Instance, func(_ int64, role string) bool { return keepDay && role == generation.DayRole }))
	}
	if sweep(true); tables() == 0 {
		t.Error("a sweep that keeps the day table dropped its live table")
	}
	if sweep(false); tables() != 0 {
		t.Error("a live table outlived its day table")
	}
}

// put writes a child of a product, in whichever index has that.
func (r *rig) put(t *testing.T, key, tag string, number uint32, fields object) {
	column := r.Gen.Catalogue.Lookup(tag).Storage.Column
	for _, index := range r.Gen.Indices {
		if r.Search.Do(t.Context(), esapi.ExistsRequest{Index: index, DocumentID: key}, nil) != nil {
			continue
		}
		fields["j"], fields["vg"], fields["vn"], fields["vp"] = object{"name": "live", "parent": key}, column, number, 2
		body := search.Body(object{"index": object{"_id": fmt.Sprint(" ", column, " ", number), "routing": key}}, fields)
		must(t, r.Search.Do(t.Context(), esapi.BulkRequest{Index: index, Body: body, Refresh: "true"}, nil))
	}
}

func TestACheckRepairsTheSearchEngine(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	numbers := r.Numbers(t, r.Shop.Rows...)
	deleteAll := func() {
		body := search.Body(object{"query": object{"term": object{"j": "live"}}})
		must(t, r.Search.Do(t.Context(), esapi.DeleteByQueryRequest{Index: r.Gen.Indices, Body: body, Refresh: new(true)}, nil))
	}
	for name, harm := range map[string]func(){
		"children are deleted":   deleteAll,
		"a code is altered":      func() { r.put(t, "007", "stock", numbers[1], object{"vc": 0}) },
		"a text is altered":      func() { r.put(t, "c", "title", numbers[5], object{"vk": "Käse 😁"}) },
		"a stray child is added": func() { r.put(t, "a", "stock", numbers[3], object{"vc": 5}) },
	} {
		r.damaged(t, 1, name, func() {
			if harm(); r.right(t, selection.EngineSearch) {
				t.Errorf("%s, and no answer shows it", name)
			}
		})
	}

	report, err := espush.New(r.Search, r.Deps.DB).Reconcile(t.Context(), r.Gen, nil)
	if err != nil || len(report.Repairs) > 0 || !r.right(t, selection.EngineSearch) {
		t.Errorf("children upset the reconciling of products: %+v, %v", report, err)
	}
	var parent struct {
		Docs []struct {
			Version int `json:"_version"`
		}
	}
	lookups := []object{{"_index": r.Gen.Indices[0], "_id": "007"}, {"_index": r.Gen.Indices[1], "_id": "007"}}
	must(t, r.Search.Do(t.Context(), esapi.MgetRequest{Body: search.Body(object{"docs": lookups})}, &parent))
	if writes := parent.Docs[0].Version + parent.Docs[1].Version; writes != 1 {
		t.Errorf("a product with live values was written %d times; want once", writes)
	}

	// A process that starts after the harm knows nothing of what was written.
	deleteAll()
	r.Children = espush.NewChildren(r.Deps.DB)
	if !r.right(t, selection.EngineSearch) {
		t.Error("a new process believes children that were deleted")
	}
}

func TestLagIsReportedUntilEachEngineHasCaughtUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, status := range r.keeper.Status(t.Context()) {
		if status.LagUpdates != changes {
			t.Errorf("before any work: %+v; want a lag of %d", status, changes)
		}
	}
	r.searchDown.Store(true)
	ctx, stop := context.WithCancel(t.Context())
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	for _, f := range r.keeper.followers {
		work.Go(func() { r.keeper.follow(ctx, f, 0) })
	}
	await := func(what string, holds func(table, children EngineLag) bool) {
		t.Helper()
		for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
			if all := r.keeper.Status(ctx); holds(all[0], all[1]) {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("%s: %+v", what, all)
			}
		}
	}
	await("ClickHouse should catch up while the search engine is down", func(table, children EngineLag) bool {
		return table.LagUpdates == 0 && table.LagSeconds == 0 && table.Checked != nil &&
			children.Failing && children.LagUpdates == changes && children.LagSeconds > 0
	})
	r.searchDown.Store(false)
	await("the search engine should catch up once it is back", func(_, children EngineLag) bool {
		return !children.Failing && children.LagUpdates == 0 && children.Checked != nil && children.Repairs == 0
	})
}

func TestOldPositionsAreNeverDatedTooLate(t *testing.T) {
	var seen sightings
	const last = 5 * mostSightings
	for position := range int64(last) {
		seen.add(uint64(position+1), time.Unix(position+1, 0))
	}
	for position := range int64(last) {
		if at := seen.when(uint64(position + 1)).Unix(); at > position+1 || position > last-mostSightings/2 && at != position+1 {
			t.Fatalf("position %d is dated %d", position+1, at)
		}
	}
	if len(seen.all) >= mostSightings {
		t.Errorf("%d sightings are kept", len(seen.all))
	}
}
