package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assort-dev/assort/e2e/internal/model"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
)

// cursorLifetime is short, so that old day tables are really dropped.
const cursorLifetime = time.Second

// week does everything twice: to a server, and to the model.
type week struct {
	t      *testing.T
	shop   *shop
	server *server
	random *rand.Rand

	model     model.Shop
	market    *model.Market
	drafts    map[string]model.Definition
	versions  map[string]int
	consumers []*consumer
	seen      map[string]int // what the checks have met, so that none passes for want of a case
}

// TestWeekOfBuildsAgreesWithAPlainModel takes other data from WEEK_SEED.
func TestWeekOfBuildsAgreesWithAPlainModel(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("WEEK_SEED"), "1"), 10, 64)
	must(t, err)
	w := &week{
		t: t, random: rand.New(rand.NewPCG(seed, 1)), market: model.NewMarket(seed, 150),
		model:  model.Shop{Require: model.Rule{model.Not(model.True("recalled"))}},
		drafts: map[string]model.Definition{}, versions: map[string]int{}, seen: map[string]int{},
	}
	w.shop = newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku", "category": []string{"aisle"}},
		"tags":     object{"colours": object{"type": "list", "separator": "|"}},
		"require":  w.model.Require.String(),
		"builds":   object{"cursor_lifetime": cursorLifetime.String()},
		"search":   object{"enabled": false},
	}, nil)
	w.server = w.shop.serve("serve")
	checkEvents := w.subscribe()

	w.build(w.market.Next("2026-03-01"))
	w.publishFirstPools()
	w.check("the first publishes")

	finish := w.beginReading("best")
	w.build(w.market.Next("2026-03-02").With("recalled", true, w.drafts["best"].Include[0]))
	finish()
	w.check("a build that recalls a pin")

	w.edit("instock", func(d *model.Definition) { d.Rule = model.Rule{model.AtLeast("stock", 2)} })
	w.check("a draft")
	finish = w.beginReading("instock")
	w.publish("instock")
	finish()
	w.check("a publish that other pools depend on")

	w.build(w.market.Next("2026-03-03"))
	w.restart(syscall.SIGTERM)
	w.check("a build and a restart")
	superseded := w.model.Now
	w.build(w.market.Next("2026-03-03"))
	w.check("the same day, built again")

	w.edit("returning", func(d *model.Definition) {
		d.Rule = model.Rule{model.InPoolOn("instock", w.model.Days["2026-03-01"]["instock"]), model.Not(model.InPool("best"))}
	})
	w.publish("returning")
	w.build(w.market.Next("2026-03-04").Without("rating").With("recalled", true, w.model.Now["rated"].Members[0]))
	w.restart(syscall.SIGKILL)
	w.check("a build that lacks a tag, and a kill")

	friday := w.market.Next("2026-03-05")
	w.build(friday)
	w.edit("best", func(d *model.Definition) {
		members := w.model.Now["best"].Members
		d.Limit, d.Sort, d.Exclude = 20, []string{"price", "-stock"}, members[len(members)-2:]
	})
	w.publish("best")
	w.check("the tag's return, and an edit")

	w.build(w.market.Next("2026-03-06"))
	w.check("a build that will be rolled back")
	w.server.call("POST /builds/rollback", nil)
	w.model.Serve(friday)
	w.check("the rollback")

	w.build(w.market.Next("2026-03-06").With("clearance", false))
	w.edit("cheap", func(d *model.Definition) { d.Sort = []string{"-price"} })
	w.publish("cheap")
	w.check("a build that would empty a pool, and a change of order alone")

	w.build(w.market.Next("2026-03-07"))
	w.dropOldTables()
	for _, name := range w.model.Names {
		w.consumers = append(w.consumers, &consumer{pool: name})
	}
	for name, first := range superseded {
		w.checkDiff(name, first, w.model.Days["2026-03-03"][name], "from_revision", "1")
	}
	w.check("the last build, with old days only in archives")
	checkEvents()

	t.Log(w.seen)
	for _, wanted := range []string{"rule", "require", "cap", "limit", "pin", "block", "catalogue", "hold", "flipped", "reordered", "not kept"} {
		if w.seen[wanted] == 0 {
			t.Errorf("the week never met %q", wanted)
		}
	}
}

func (w *week) publishFirstPools() {
	keys := w.market.Keys
	for _, pool := range []struct {
		name string
		model.Definition
	}{
		{"instock", model.Definition{Rule: model.Rule{model.AtLeast("stock", 1)}}},
		{"best", model.Definition{
			Rule: model.Rule{model.InPool("instock"), model.AtLeast("price", 5)}, Sort: []string{"-stock", "price"}, Limit: 16,
			Caps:    []model.Cap{{Per: "brand", Max: 3, Overrides: map[string]int{"Acme": 5, "Dune": 0}}, {Per: "aisle", Max: 8}},
			Include: []string{keys[9], "never-sold", keys[2], keys[31]}, Exclude: keys[40:55],
		}},
		{"cheap", model.Definition{
			Rule: model.Rule{model.Below("price", 25), model.Not(model.Is("brand", "Borg"))}, Require: model.Rule{model.AtLeast("stock", 2)},
			Sort: []string{"price"}, Include: keys[60:66],
		}},
		{"rated", model.Definition{Rule: model.Rule{model.AtLeast("rating", 2)}, Require: model.Rule{model.InPool("instock")}, Sort: []string{"-price"}}},
		{"colourful", model.Definition{
			Rule: model.Rule{model.InPool("rated"), model.Not(model.InPool("best"))}, Caps: []model.Cap{{Per: "colours", Max: 6}},
		}},
		{"clearance", model.Definition{Rule: model.Rule{model.True("clearance"), model.Not(model.Has("colours", "blue"))}, Sort: []string{"-stock"}}},
	} {
		w.edit(pool.name, func(d *model.Definition) { *d = pool.Definition })
		w.publish(pool.name)
		w.consumers = append(w.consumers, &consumer{pool: pool.name}, &consumer{pool: pool.name, lazy: true})
	}
}

func (w *week) build(catalogue model.Catalogue) {
	w.t.Helper()
	w.shop.write(map[string]string{"products.csv": catalogue.CSV()})
	if report := w.server.build(catalogue.Day); report["state"] != "published" {
		w.t.Fatalf("the build of %s: %v", catalogue.Day, report)
	}
	w.model.Serve(catalogue)
}

func (w *week) edit(name string, change func(*model.Definition)) {
	w.t.Helper()
	draft := w.drafts[name]
	change(&draft)
	w.drafts[name] = draft
	w.versions[name]++
	wantFields(w.t, "the draft of "+name, w.server.call("PUT /pools/"+name, draft), fmt.Sprintf("{version: %d}", w.versions[name]))
}

func (w *week) publish(name string) {
	w.t.Helper()
	w.model.Publish(name, w.versions[name], w.drafts[name])
	wantFields(w.t, "publishing "+name, w.server.call("POST /pools/"+name+"/publish", object{}),
		fmt.Sprintf("{version: %d, count: %d}", w.versions[name], len(w.model.Now[name].Members)))
}

func (w *week) restart(signal syscall.Signal) {
	w.server.end(signal)
	w.server = w.shop.serve("serve")
}

// dropOldTables waits until only the served day table and the one before it are left.
func (w *week) dropOldTables() {
	db, err := clickhouse.Open(w.t.Context(), w.shop.clickHouse)
	must(w.t, err)
	defer db.Close()
	time.Sleep(2 * cursorLifetime)
	w.restart(syscall.SIGTERM) // a server sweeps as it starts
	w.server.await("old day tables are dropped", func() bool {
		const builds = 9
		var days []string
		for build := 1; build <= builds; build++ {
			days = append(days, w.shop.tables(db, build)...)
		}
		return len(slices.DeleteFunc(days, func(table string) bool { return !strings.HasSuffix(table, "_"+generation.DayRole) })) == 2
	})
}
